// What a picture of attention shows, as plain values read from a run folder. Loading throws InputError if an
// array is missing or does not have the shape that it should.
#pragma once

#include <optional>
#include <vector>

#include "profiling/pictures/kinds.h"

namespace ks {

extern const PictureKind kAttentionPicture;

/// An image that holds every `stride`-th pixel of the pair.
struct Layer {
  Array pixels;
  std::int64_t stride = 1;

  /// The index of the stored pixel that is nearest to a pixel of the full-size pair.
  std::int64_t indexAt(std::int64_t x, std::int64_t y) const;
};

struct Attention {
  /// A place in the right image that a left pixel attends to.
  struct Match {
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
  Layer received;     ///< [h,w] float32: the sum of the weights on each right pixel
  Layer groundTruth;  ///< [h,w] float32 disparities; may be empty
  Output reference, kernel;
  Layer colourDifference, disparityDifference;  ///< [h,w] float32, absolute; infinite where only one is NaN
  std::vector<Pixel> worst;                     ///< of a wrong kernel
  std::optional<Pixel> worstOfAll;              ///< of any kernel that is not exact
  int levels = 1;

  static Attention load(const Run& run, const Case& reference, const Case& kernel);
  ColourMap disparityColours() const;
  /// The nearest left pixel whose matches were stored.
  Pixel snap(double x, double y) const;
  /// In falling order of weight.
  std::vector<Match> matchesOf(Pixel pixel) const;
  /// The fraction of a match's weight that is on this level.
  float weightFractionAt(int level) const;
  /// The right image at this level of the value's pyramid: the mean of each `stride` x `stride` square.
  Layer rightAt(int level) const;

 private:
  Layer matches_, weights_;
};

}  // namespace ks
