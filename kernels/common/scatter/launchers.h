// The backward pass of a gather, shared by grouping and interpolation in both layouts. Each row of the
// output's gradient is added to the points that the row was gathered from.
//
// The inputs are the gradient, which is [B,...,C] or [B,C,...], the indices, and for interpolation three
// weights per row. An index that is out of range adds nothing. The sums are float32, so a 16-bit result is
// accumulated in the workspace. The CPU variant adds in the order of the indices. On a GPU the order of the
// atomics varies, and so do the last bits of the result, unless `summation` is `ordered`. The tuned variant
// then matches the CPU variant bit for bit, with a workspace of 24 bytes per index, and the textbook variant
// reports the call as unsupported.
#pragma once

#include "kernels/common/clouds.h"
#include "kernels/common/dense/elements.h"
#include "kernels/common/index_array.h"

namespace ks::scatter {

extern const KsKernel kReferenceKernel;
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaBasicKernel;
extern const KsKernel kCudaKernel;

namespace channels_first {
extern const KsKernel kReferenceKernel;
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaBasicKernel;
extern const KsKernel kCudaKernel;
}  // namespace channels_first

enum Summation : std::uint8_t { kAtomic, kOrdered };
enum class Layout : std::uint8_t { ChannelsLast, ChannelsFirst };

/// The arguments of a call that do not depend on its element type. An entry is one index together with its
/// weight. Rows and points are numbered over the whole batch.
struct Entries {
  IndexArray indices;
  const float* weights;  ///< null if every weight is 1
  int indicesPerRow;     ///< 1 for grouping, and 3 for interpolation
  int count;             ///< points in a cloud
  int channels;
  int entriesPerCloud;
  int batch;
  bool ordered;
  Layout layout;

  KS_HOST_DEVICE int entries() const { return batch * entriesPerCloud; }
  KS_HOST_DEVICE int rowsPerCloud() const { return entriesPerCloud / indicesPerRow; }
  KS_HOST_DEVICE int targets() const { return batch * count; }
  /// The point that an entry adds to, or -1 if its index is out of range.
  KS_HOST_DEVICE int target(int entry) const {
    const int index = indices.load(entry, count);
    return index < 0 ? -1 : ((entry / entriesPerCloud) * count) + index;
  }
  KS_HOST_DEVICE float weight(int entry) const { return weights == nullptr ? 1 : weights[entry]; }

  KS_HOST_DEVICE std::size_t gradientOffset(int row, int channel) const {
    return offset(row, rowsPerCloud(), channel);
  }
  KS_HOST_DEVICE std::size_t resultOffset(int point, int channel) const {
    return offset(point, count, channel);
  }
  std::size_t resultElements() const { return static_cast<std::size_t>(targets()) * channels; }

 private:
  KS_HOST_DEVICE std::size_t offset(int row, int perCloud, int channel) const {
    if (layout == Layout::ChannelsLast) return (static_cast<std::size_t>(row) * channels) + channel;
    return (((static_cast<std::size_t>(row / perCloud) * channels) + channel) * perCloud) + (row % perCloud);
  }
};

/// @tparam T The element type: float, Half or BFloat16.
template <class T>
struct Args : Entries {
  const T* gradient;
  T* result;
};

inline KsStatus unpack(const KsCall& call, Layout layout, Entries* args) {
  const std::int64_t* indices = call.inputs[1].shape;
  const KsTensor& result = call.outputs[0];
  const std::int64_t batch = result.shape[0];
  const std::int64_t count = result.shape[layout == Layout::ChannelsLast ? 1 : 2];
  const std::int64_t channels = result.shape[layout == Layout::ChannelsLast ? 2 : 1];
  const bool weighted = call.input_count > 2;
  const std::int64_t entries = indices[0] * indices[1] * indices[2];
  if (entries < 1 || count < 1 || channels < 1) return {KS_FAILED, "the gradient or the cloud is empty"};
  if (batch != indices[0]) return {KS_FAILED, "the indices and the result differ in batch"};
  if (weighted && indices[2] != 3) return {KS_FAILED, "interpolation needs three indices a query"};
  if (entries > kMaxRows || batch * count > kMaxRows ||
      (layout == Layout::ChannelsLast ? channels : batch * channels) > kMaxRows) {
    return {KS_UNSUPPORTED, "more than 2^30 points, indices or channels"};
  }
  *args = {IndexArray::of(call.inputs[1]),
           weighted ? inputOf<float>(call, 2) : nullptr,
           weighted ? 3 : 1,
           static_cast<int>(count),
           static_cast<int>(channels),
           static_cast<int>(indices[1] * indices[2]),
           static_cast<int>(batch),
           call.params[0].integer == kOrdered,
           layout};
  return kOk;
}

/// Checks the sizes, and calls `body` with the call's Args.
template <class Body>
KsStatus withArgs(const KsCall& call, Layout layout, Body body) {
  Entries entries{};
  KS_TRY(unpack(call, layout, &entries));
  return withElementType(call.outputs[0], [&](auto element) {
    using T = decltype(element);
    return body(Args<T>{entries, inputOf<T>(call, 0), outputOf<T>(call, 0)});
  });
}

/// A `workspace_size` function for a variant that accumulates a 16-bit result in the result's own layout.
inline KsStatus resultWorkspaceSize(const KsCall* call, std::size_t* bytes) {
  *bytes = call->outputs[0].type_bits == 32 ? 0 : sizeof(float) * ks_elements(&call->outputs[0]);
  return kOk;
}

}  // namespace ks::scatter
