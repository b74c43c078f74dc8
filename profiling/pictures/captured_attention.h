// What a picture of attention on captured tensors shows, as plain values read from a run folder.
#pragma once

#include "kernels/core/pictures/attention_arrays.h"
#include "profiling/pictures/kinds.h"

namespace ks {

extern const PictureKind kCapturedAttentionPicture;

class CapturedAttention {
 public:
  /// A rectangle of pixels, or of queries, whose first is number `start`.
  using Grid = CapturedAttentionArrays::Level;
  struct Sample {
    double x, y;  ///< in the level's pixels
    float weight;
  };

  /// Throws InputError if an array is missing or does not have the shape that it should.
  static CapturedAttention load(const Run& run, const Case& reference, const Case& kernel);

  std::int64_t heads() const { return valueNorms.dim(1); }
  /// An encoder has a query at each pixel, so they are laid out as the level is; any others fill a square.
  Grid queriesAt(std::int64_t level) const;
  /// One head's column of `values` [rows,heads], as an image [height,width]; NaN past the last row.
  static Array mapOf(const Array& values, std::int64_t head, Grid grid);
  /// The nearest query whose samples were stored.
  std::int64_t snap(std::int64_t query) const;
  std::vector<Sample> samplesOf(std::int64_t query, std::int64_t head, std::int64_t level) const;

  std::vector<Grid> levels;
  Array valueNorms, received;                     ///< [pixels,heads]
  Array referenceNorms, kernelNorms, difference;  ///< [queries,heads]
  /// The query and head of each of the largest errors, in the batch's first item.
  std::vector<std::pair<std::int64_t, std::int64_t>> worst;
  bool wrong = false;

 private:
  Array locations_, weights_;
  std::int64_t stride_ = 1;
};

}  // namespace ks
