// The part of the input that a picture draws behind an op's results: a cloud, or a stereo pair's left image.
#pragma once

#include "kernels/core/pictures/array_reader.h"

namespace ks {

/// The first cloud of the batch. A large one is stored as every n-th point.
struct BackgroundCloud {
  Array points;       ///< [N,3] float32
  Array colours{};    ///< [N,3] uint8; empty unless the file had them
  Array intensity{};  ///< [N] float32; empty unless the file had it

  Arrays encode() const;
  static BackgroundCloud decode(const ArrayReader& stored);
};

struct BackgroundImage {
  std::int64_t height = 0;  ///< of the full-size image, as is `width`
  std::int64_t width = 0;
  std::int64_t stride = 1;  ///< `pixels` holds every stride-th row and column
  Array pixels;             ///< [h,w,3] uint8

  /// [h,w] followed by `channels`: the shape of any array that is thinned as the image is.
  Shape thinnedShape(const Shape& channels = {}) const;

  Arrays encode() const;
  static bool isIn(const ArrayPaths& paths);
  static BackgroundImage decode(const ArrayReader& stored);
};

}  // namespace ks
