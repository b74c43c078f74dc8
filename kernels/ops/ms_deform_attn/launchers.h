// Multi-scale deformable attention, forward: the launchers, and what they share.
//
// A sample lies at pixel = location * size - 0.5, in (x, y) order, and is bilinear, with zeros outside the
// level. A location that is not finite counts as outside. No variant needs a workspace, and each is bitwise
// repeatable. The levels' areas must add up to the value's length, which a GPU launcher cannot check.
#pragma once

#include <cmath>

#include "kernels/common/launcher.h"

namespace ks::ms_deform_attn {

extern const KsKernel kReferenceKernel;
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaBasicKernel;
extern const KsKernel kCudaKernel;

/// A call, unpacked.
struct Args {
  const float* value;          ///< [batch, pixels, heads, channels]
  const std::int64_t* shapes;  ///< [levels, 2]: height, width
  const float* locations;      ///< [batch, queries, heads, levels, points, 2]
  const float* weights;        ///< [batch, queries, heads, levels, points]
  float* output;               ///< [batch, queries, heads * channels]
  int batch, pixels, heads, channels, queries, levels, points;

  /// The (batch, query, head) triples: each has levels * points samples and one row of output.
  KS_HOST_DEVICE int rows() const { return batch * queries * heads; }
  KS_HOST_DEVICE int pixelStride() const { return heads * channels; }
  /// Where the first pixel of a row's batch and head lies in the value.
  KS_HOST_DEVICE int valueOffset(int row) const {
    return row / (queries * heads) * pixels * pixelStride() + row % heads * channels;
  }
};

inline KsStatus unpack(const KsCall& call, Args* args) {
  for (const KsTensor* tensor : {&call.inputs[0], &call.inputs[2], &call.outputs[0]}) {
    std::int64_t elements = 1;
    for (int axis = 0; axis < tensor->ndim; ++axis) elements *= tensor->shape[axis];
    if (elements == 0) return {KS_FAILED, "a tensor is empty"};
    // Half of int's range, so that a corner just past the last pixel cannot overflow either.
    if (elements > (1 << 30)) return {KS_UNSUPPORTED, "a tensor has more than 2^30 elements"};
  }
  const auto value = [&](int axis) { return static_cast<int>(call.inputs[0].shape[axis]); };
  const auto weights = [&](int axis) { return static_cast<int>(call.inputs[3].shape[axis]); };
  *args = {static_cast<const float*>(call.inputs[0].data),
           static_cast<const std::int64_t*>(call.inputs[1].data),
           static_cast<const float*>(call.inputs[2].data),
           static_cast<const float*>(call.inputs[3].data),
           static_cast<float*>(call.outputs[0].data),
           value(0),
           value(1),
           value(2),
           value(3),
           weights(1),
           weights(3),
           weights(4)};
  return kOk;
}

/// A sample's four pixels within its level, and what each adds to the output. A pixel outside is -1.
struct Corners {
  int pixel[4];     // NOLINT(modernize-avoid-c-arrays): std::array has no device functions
  float weight[4];  // NOLINT(modernize-avoid-c-arrays)
};

KS_HOST_DEVICE inline Corners cornersAt(float u, float v, float weight, int width, int height) {
  const float x = u * static_cast<float>(width) - 0.5F;
  const float y = v * static_cast<float>(height) - 0.5F;
  const bool touches = x > -1 && y > -1 && x < static_cast<float>(width) && y < static_cast<float>(height);
  if (!touches) return {{-1, -1, -1, -1}, {}};
  const float floorX = floorf(x);
  const float floorY = floorf(y);
  const float right = x - floorX;
  const float lower = (y - floorY) * weight;
  const float upper = weight - lower;
  const int column = static_cast<int>(floorX);
  const int row = static_cast<int>(floorY);
  const bool hasLeft = column >= 0;
  const bool hasRight = column + 1 < width;
  const bool hasUpper = row >= 0;
  const bool hasLower = row + 1 < height;
  const int pixel = row * width + column;
  return {{hasUpper && hasLeft ? pixel : -1, hasUpper && hasRight ? pixel + 1 : -1,
           hasLower && hasLeft ? pixel + width : -1, hasLower && hasRight ? pixel + width + 1 : -1},
          {upper * (1 - right), upper * right, lower * (1 - right), lower * right}};
}

}  // namespace ks::ms_deform_attn
