// Reading a run's stored arrays for a picture.
#pragma once

#include <array>

#include "kernels/core/pictures/array_reader.h"
#include "profiling/model/run_folder.h"

namespace ks {

/// Loads each of a run's files at most once. Equal arrays are stored once, so the reference and a kernel
/// usually share their largest. The run and the cases must outlive it, and it must outlive its readers.
class RunArrays {
 public:
  explicit RunArrays(const Run& run) : run_(run) {}

  ArrayReader outputsOf(const Case& row) { return readerOf(row.outputs); }
  ArrayReader pictureOf(const Case& row) { return readerOf(row.view); }

 private:
  ArrayReader readerOf(const ArrayPaths& paths);

  const Run& run_;
  Arrays loadedByPath_;
};

/// Throws InputError unless `same`, which says that the reference's and the kernel's arrays can be compared.
void requireSameSizes(bool same);

using Position = std::array<float, 3>;

/// The rows of an array [N,3].
std::span<const Position> positionsIn(const Array& array);
/// An array [N,3] of the positions that are not NaN.
Array positionArray(std::span<const Position> positions);

}  // namespace ks
