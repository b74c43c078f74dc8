// The backward pass of a gather, shared by group_points and three_interpolate. Each row of the output's
// gradient is added to the points that the row was gathered from.
//
// The inputs are the gradient [B,...,C], the indices, and for interpolation three weights per row. An index
// that is out of range adds nothing. The CPU variant adds in the order of the indices. On a GPU the order of
// the atomics varies, and so do the last bits of the result, unless `summation` is `ordered`. The tuned
// variant then matches the CPU variant bit for bit, with a workspace of 24 bytes per index, and the textbook
// variant reports the call as unsupported.
#pragma once

#include "kernels/common/clouds.h"
#include "kernels/common/index_array.h"

namespace ks::scatter {

extern const KsKernel kReferenceKernel;
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaBasicKernel;
extern const KsKernel kCudaKernel;

enum Summation : std::uint8_t { kAtomic, kOrdered };

/// The arguments of a call. An entry is one index together with its weight.
struct Args {
  const float* gradient;
  IndexArray indices;
  const float* weights;  ///< null if every weight is 1
  float* sums;
  int indicesPerRow;  ///< 1 for grouping, and 3 for interpolation
  int count;          ///< points in a cloud
  int channels;
  int entriesPerCloud;
  int batch;
  bool ordered;

  KS_HOST_DEVICE int entries() const { return batch * entriesPerCloud; }
  KS_HOST_DEVICE int targets() const { return batch * count; }
  /// The point that an entry adds to, numbered over the whole batch, or -1 if its index is out of range.
  KS_HOST_DEVICE int target(int entry) const {
    const int index = indices.load(entry, count);
    return index < 0 ? -1 : ((entry / entriesPerCloud) * count) + index;
  }
  KS_HOST_DEVICE float weight(int entry) const { return weights == nullptr ? 1 : weights[entry]; }
  KS_HOST_DEVICE const float* rowOf(int entry) const {
    return gradient + (static_cast<std::size_t>(entry / indicesPerRow) * channels);
  }
  KS_HOST_DEVICE float* sumsOf(int point) const {
    return sums + (static_cast<std::size_t>(point) * channels);
  }
  std::size_t sumBytes() const { return sizeof(float) * targets() * channels; }
};

inline KsStatus unpack(const KsCall& call, Args* args) {
  const std::int64_t* indices = call.inputs[1].shape;
  const std::int64_t* sums = call.outputs[0].shape;
  const bool weighted = call.input_count > 2;
  const std::int64_t entries = indices[0] * indices[1] * indices[2];
  if (entries < 1 || sums[1] < 1 || sums[2] < 1) return {KS_FAILED, "the gradient or the cloud is empty"};
  if (sums[0] != indices[0]) return {KS_FAILED, "the indices and the result differ in batch"};
  if (weighted && indices[2] != 3) return {KS_FAILED, "interpolation needs three indices a query"};
  if (entries > kMaxRows || sums[0] * sums[1] > kMaxRows || sums[2] > kMaxRows) {
    return {KS_UNSUPPORTED, "more than 2^30 points, indices or channels"};
  }
  *args = {static_cast<const float*>(call.inputs[0].data),
           IndexArray::of(call.inputs[1]),
           weighted ? static_cast<const float*>(call.inputs[2].data) : nullptr,
           static_cast<float*>(call.outputs[0].data),
           weighted ? 3 : 1,
           static_cast<int>(sums[1]),
           static_cast<int>(sums[2]),
           static_cast<int>(indices[1] * indices[2]),
           static_cast<int>(sums[0]),
           call.params[0].integer == kOrdered};
  return kOk;
}

}  // namespace ks::scatter
