// What is stored of an op that samples points from a cloud.
#pragma once

#include "kernels/core/pictures/background.h"

namespace ks {

/// For the picture, which shows the first cloud of the batch.
struct PickArrays {
  static constexpr const char* kSpecView = "picks";

  BackgroundCloud cloud;
  Array picks;  ///< [S,3] float32, in the order picked; NaN past the end of a short cloud

  Arrays encode() const;
  static PickArrays decode(const ArrayReader& stored);
};

/// For `kernelscope export`: the picks of every cloud of the batch, with what the input file says of them.
struct SampledPoints {
  Array positions;    ///< [B,S,3] float32; NaN past the end of a short cloud
  Array colours{};    ///< [B*S,3] uint8; may be empty
  Array intensity{};  ///< [B*S] float32; may be empty
  Array fileRows{};   ///< [B*S] int32, each point's row in the input file; may be empty

  Arrays encode() const;
  static bool isIn(const ArrayPaths& paths);
  static SampledPoints decode(const ArrayReader& stored);
};

}  // namespace ks
