// A picture's arrays go from the worker into the run folder, and from there to the window and the reports.
// The other files of this folder each hold them as a struct, whose `encode` and `decode` are the only code
// that knows their stored names and layouts. Both belong to the run folder's format, and must not change.
#pragma once

#include <functional>

#include "kernels/core/array.h"

namespace ks {

/// The path of each of a case's stored arrays, by the array's name.
using ArrayPaths = std::map<std::string, std::string>;

/// In an expected shape, it matches any length above zero.
inline constexpr std::int64_t kAnyLength = -1;

/// Loads a case's stored arrays by name, and checks their types and shapes.
class ArrayReader {
 public:
  using Load = std::function<Array(const std::string& path)>;

  /// `paths` must outlive the reader.
  ArrayReader(const ArrayPaths& paths, Load load) : paths_(paths), load_(std::move(load)) {}

  const ArrayPaths& paths() const { return paths_; }
  bool contains(const std::string& name) const { return paths_.contains(name); }
  /// Throws InputError if the array is missing, or has another type or shape.
  Array required(const std::string& name, DType dtype, const Shape& shape) const;
  /// The same, except that a missing array gives an empty Array.
  Array optional(const std::string& name, DType dtype, const Shape& shape) const {
    return contains(name) ? required(name, dtype, shape) : Array();
  }

 private:
  const ArrayPaths& paths_;
  Load load_;
};

/// Throws InputError, saying that the named array is damaged, unless `valid`.
void requireValidArray(bool valid, const std::string& name);

/// Whether a stored number can be a length or a stride. The product of two such numbers cannot overflow.
inline bool isValidLength(std::int64_t length) { return length >= 1 && length <= (1 << 30); }

/// The length of an axis of which only every `stride`-th entry was stored.
inline std::int64_t thinnedSize(std::int64_t size, std::int64_t stride) {
  return (size + stride - 1) / stride;
}

/// The index from 0 to `size - 1` that is nearest to `position`, rounding down. NaN gives 0.
std::int64_t clampedIndex(double position, std::int64_t size);

/// For `encode`: leaves out the optional arrays that are empty.
Arrays withoutAbsent(Arrays arrays);

}  // namespace ks
