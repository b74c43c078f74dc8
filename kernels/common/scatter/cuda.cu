// The tuned scatter-add with the channels last.
//
// Atomic throughput bounds it. Neighbouring rows of the gradient often go to the same point: a ball's padding
// repeats one index, and adjacent queries of a scan share neighbours. So a thread takes a strip of
// consecutive rows, sums those with the same target in registers, and issues one atomic for each sum. The
// gradient is read with streaming loads, which leave L2 to the sums. On sm_90 and later the first loads
// overlap the zeroing of the sums (dense/sums.cuh).
//
//   block   256 consecutive (strip, vector) pairs, with the vector varying fastest
//   warp    32 of those pairs, so loads and atomics are coalesced along the channels
//   lane    Width channels of one strip of Rows rows
//
// Alignment: addWithAtomics chooses Width = 4 only if the rows of the gradient and of the sums are aligned
// for it.
#include "kernels/common/scatter/sums.cuh"

namespace ks::scatter {
namespace {

// With fewer elements per SM than this, strips would leave too few threads for good occupancy.
constexpr std::int64_t kMinStripElementsPerSm = 4096;
// With fewer channels than this, the atomics of neighbouring rows share a 32-byte sector, and strips would
// issue them separately.
constexpr int kMinStripChannels = 8;

// @tparam Width The number of elements in one vector access: 4 if the tensors are aligned for it, or else 1.
// @tparam IndicesPerRow The entries for each row of the gradient: 1 for grouping, and 3 for interpolation.
// @tparam Rows The number of rows in a strip.
template <int Width, int IndicesPerRow, int Rows, class T>
struct ScatterBackwardAtomic {
  Args<T> args;
  float* sums;

  __device__ void operator()(int strip, int vector, std::size_t /*element*/) const {
    const int rows = args.entries() / IndicesPerRow;
    Vector<Width> values[Rows];
    int targets[Rows][IndicesPerRow];
    float weights[Rows][IndicesPerRow];
#pragma unroll
    for (int i = 0; i < Rows; ++i) {
      const int row = min((strip * Rows) + i, rows - 1);
      values[i] = widened(loadReadOnly<Width, true>(
          args.gradient + (static_cast<std::size_t>(row) * args.channels) + (vector * Width)));
#pragma unroll
      for (int k = 0; k < IndicesPerRow; ++k) {
        const int target = args.target((row * IndicesPerRow) + k);
        targets[i][k] = row == (strip * Rows) + i ? target : -1;
        weights[i][k] = IndicesPerRow == 1 ? 1 : __ldg(args.weights + (row * IndicesPerRow) + k);
      }
    }
    gridDependencySync();
    addStrip(sums + (vector * Width), args.channels, values, targets, weights);
  }
};

template <int Width, int IndicesPerRow, int Rows, class T>
KsStatus launchStrips(const Args<T>& args, float* sums, cudaStream_t stream) {
  return forEachElement</*IsDependent=*/true>(
      divideUp(args.entries() / IndicesPerRow, Rows), args.channels / Width, stream,
      ScatterBackwardAtomic<Width, IndicesPerRow, Rows, T>{args, sums});
}

template <int IndicesPerRow, class T>
KsStatus addWithAtomics(const Args<T>& args, float* sums, cudaStream_t stream) {
  DeviceLimits limits;
  KS_TRY(deviceLimits(&limits));
  const std::int64_t elements = static_cast<std::int64_t>(args.entries() / IndicesPerRow) * args.channels;
  if (args.channels < kMinStripChannels || elements < kMinStripElementsPerSm * limits.smCount) {
    return launchStrips<1, IndicesPerRow, 1>(args, sums, stream);
  }
  // Vector atomics need sm_90. Without them, a warp's atomics are coalesced only if adjacent lanes have
  // adjacent channels, which means Width = 1.
  if (limits.capability >= 90 && canVectorise<4>(args.channels, args.gradient, sums)) {
    return launchStrips<4, IndicesPerRow, kStripRows<IndicesPerRow>>(args, sums, stream);
  }
  return launchStrips<1, IndicesPerRow, kStripRows<IndicesPerRow>>(args, sums, stream);
}

KsStatus workspaceSize(const KsCall* call, std::size_t* bytes) {
  Entries args;
  KS_TRY(unpack(*call, Layout::ChannelsLast, &args));
  return args.ordered ? orderedWorkspaceSize(args, bytes) : resultWorkspaceSize(call, bytes);
}

KsStatus launch(const KsCall* call) {
  return withArgs(*call, Layout::ChannelsLast, [&](const auto& args) {
    if (args.ordered) return addInOrder(*call, args.layout);
    return sumIntoResult(args, *call, [&](float* sums) {
      return args.indicesPerRow == 1 ? addWithAtomics<1>(args, sums, streamOf(*call))
                                     : addWithAtomics<3>(args, sums, streamOf(*call));
    });
  });
}

}  // namespace

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, workspaceSize, launch};

}  // namespace ks::scatter
