// Files of every format, written from the formats' specifications and with none of the readers' code.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "kernels/core/array.h"
#include "kernels/core/random.h"

namespace ks::test {

template <class T>
std::string bytesOf(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// `descr` and `shape` are Python's text: "'<f4'" and "(2, 3)".
std::string npyFile(const std::string& descr, const std::string& shape, const std::string& data,
                    bool columnMajor = false);
/// Of .npy files, by their names without the ending.
std::string npzFile(const std::vector<std::pair<std::string, std::string>>& members, bool deflated);
std::string npzFile(const Arrays& arrays);
std::string safetensorsFile(const Arrays& arrays);

struct Painted {
  std::array<double, 3> position;
  std::array<std::uint8_t, 3> colour;
};

/// A multiple of three of them, on a lattice of eighths round `centre`.
std::vector<Painted> paintedPoints(Random& random, std::int64_t most, double centre = 0);

struct Encoded {
  std::string name;
  std::string bytes;
  bool hasColour = false;
  bool isCounted = true;  ///< a cut can always be told
  bool isWide = false;    ///< it holds coordinates finer than float32
};

std::vector<Encoded> encodeCloud(const std::vector<Painted>& points, double centre = 0);
/// Of [H,W,3] uint8. All are lossless, and give the samples as they are.
std::vector<Encoded> encodeImage(const Array& image);
std::string jpegFile(const Array& image);

}  // namespace ks::test
