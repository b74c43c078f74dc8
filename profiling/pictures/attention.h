// What a picture of attention shows, as plain values read from a run folder. Loading throws InputError if an
// array is missing or does not have the shape that it should.
#pragma once

#include <optional>
#include <vector>

#include "profiling/model/run_folder.h"
#include "profiling/pictures/colour_map.h"

namespace ks {

/// An image that holds every `stride`-th pixel of the pair.
struct Layer {
  Array pixels;
  std::int64_t stride = 1;

  /// Of the stored pixel nearest to one of the pair's.
  std::int64_t indexAt(std::int64_t x, std::int64_t y) const;
};

struct Attention {
  struct Look {
    std::int64_t x;  ///< in the right image, on the same row
    float weight;
  };
  struct Pixel {
    std::int64_t x, y;
  };
  struct Output {
    Layer colour;     ///< [h,w,3] uint8
    Layer disparity;  ///< [h,w] float32
    Array raw;
  };

  std::int64_t width = 0;
  std::int64_t height = 0;
  Layer left, right;
  Layer received;  ///< [h,w] float32: the sum of the weights on each right pixel
  Layer truth;     ///< may be absent
  Output reference, kernel;
  Layer colourDifference, disparityDifference;  ///< [h,w] float32, absolute; infinite where only one is NaN
  std::vector<Pixel> worst;                     ///< of a wrong kernel
  std::optional<Pixel> worstOfAll;              ///< of any kernel that is not exact
  int levels = 1;

  static Attention load(const Run& run, const Case& reference, const Case& kernel);
  ColourMap disparityColours() const;
  /// The nearest left pixel whose matches were stored.
  Pixel snap(double x, double y) const;
  /// The heaviest first.
  std::vector<Look> looksFrom(Pixel pixel) const;
  /// Of a look's weight, the part that is on this level.
  float shareOf(int level) const;
  /// The right image as this level of the value has it: a mean for each square of a side of `stride`.
  Layer rightAt(int level) const;

 private:
  Layer matches_, weights_;
};

}  // namespace ks
