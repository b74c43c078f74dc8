// What is stored for the two pictures of deformable attention: on a stereo pair, and on captured tensors.
#pragma once

#include "kernels/core/pictures/background.h"

namespace ks {

/// Each left pixel is a query that samples its K best matches in the right image. Every array is thinned as
/// `left` is.
struct StereoAttentionArrays {
  static constexpr const char* kSpecView = "attention";

  BackgroundImage left;
  Array right;             ///< [h,w,3] uint8
  Array groundTruth;       ///< [h,w] float32 disparities; may be empty
  Array matchDisparities;  ///< [h,w,K] uint16, in falling order of weight
  Array matchWeights;      ///< [h,w,K] uint8, where 255 stands for 1
  Array receivedWeights;   ///< [h,w] float32, stored in steps of 1/64: the sum on each right pixel

  Arrays encode() const;
  static bool isIn(const ArrayPaths& paths);
  static StereoAttentionArrays decode(const ArrayReader& stored);
};

/// Of the first item of the batch. The value has P pixels over all L levels, and there are Q queries.
struct CapturedAttentionArrays {
  /// A level's rectangle of pixels, the first of which is row `start` of the value.
  struct Level {
    std::int64_t start, width, height;
  };

  std::vector<Level> levels;
  Array valueNorms;              ///< [P,heads] float32
  Array receivedWeights;         ///< [P,heads] float32: the sum of the attention weights on each pixel
  Array outputNorms;             ///< [Q,heads] float32
  std::int64_t queryStride = 1;  ///< the next two hold every queryStride-th query
  Array locations;               ///< [q,heads,L,K,2] float32: x and y, from 0 to 1
  Array weights;                 ///< [q,heads,L,K] float32

  Arrays encode() const;
  static bool isIn(const ArrayPaths& paths);
  static CapturedAttentionArrays decode(const ArrayReader& stored);
};

}  // namespace ks
