// The tuned backward pass of group_points and three_interpolate, which is a scatter-add.
//
// Atomic throughput bounds it. Neighbouring rows of the gradient often go to the same point: a ball's padding
// repeats one index, and adjacent queries of a scan share neighbours. So a thread takes a strip of
// consecutive rows, sums those with the same target in registers, and issues one atomic for each sum.
//
//   block   256 consecutive (strip, vector) pairs, with the vector varying fastest
//   warp    32 of those pairs, so loads and atomics are coalesced along the channels
//   lane    Width channels of one strip of Rows rows
//
// Ordered summation uses no atomics. A stable radix sort orders the entries by target point, and one thread
// for each output element finds that point's entries by binary search and adds them in order.
//
// Alignment: addWithAtomics chooses Width = 4 only if the rows of the gradient and of the sums are 16-byte
// aligned.
#include "kernels/common/each_element.cuh"
#include "kernels/common/pair_sort.cuh"
#include "kernels/common/scatter/launchers.h"
#include "kernels/common/vector.cuh"

namespace ks::scatter {
namespace {

// Longer strips merge more atomics, but are no faster on scans, and are slower when a few points receive all
// of the sums.
constexpr int kStripRows = 4;
// With fewer elements per SM than this, strips would leave too few threads for good occupancy.
constexpr std::int64_t kMinStripElementsPerSm = 4096;
// With fewer channels than this, the atomics of neighbouring rows share a 32-byte sector, and strips would
// issue them separately.
constexpr int kMinStripChannels = 8;

// @tparam Width The number of elements in one vector access: 4 if the tensors are aligned for it, or else 1.
// @tparam IndicesPerRow The entries for each row of the gradient: 1 for grouping, and 3 for interpolation.
// @tparam Rows The number of rows in a strip.
template <int Width, int IndicesPerRow, int Rows>
struct ScatterBackwardAtomic {
  Args args;

  __device__ void operator()(int strip, int vector, std::size_t /*element*/) const {
    const int rows = args.entries() / IndicesPerRow;
    Vector<Width> values[Rows];
    int targets[Rows][IndicesPerRow];
    float weights[Rows][IndicesPerRow];
#pragma unroll
    for (int i = 0; i < Rows; ++i) {
      const int row = min((strip * Rows) + i, rows - 1);
      values[i] = loadReadOnly<Width>(args.gradient + (static_cast<std::size_t>(row) * args.channels) +
                                      (vector * Width));
#pragma unroll
      for (int k = 0; k < IndicesPerRow; ++k) {
        const int target = args.target((row * IndicesPerRow) + k);
        targets[i][k] = row == (strip * Rows) + i ? target : -1;
        weights[i][k] = IndicesPerRow == 1 ? 1 : __ldg(args.weights + (row * IndicesPerRow) + k);
      }
    }
#pragma unroll
    for (int k = 0; k < IndicesPerRow; ++k) {
      Vector<Width> sum{};
#pragma unroll
      for (int i = 0; i < Rows; ++i) {
#pragma unroll
        for (int j = 0; j < Width; ++j) sum.data[j] += weights[i][k] * values[i].data[j];
        if (i + 1 < Rows && targets[i + 1 < Rows ? i + 1 : i][k] == targets[i][k]) continue;
        if (targets[i][k] >= 0) atomicAddVector(args.sumsOf(targets[i][k]) + (vector * Width), sum);
        sum = {};
      }
    }
  }
};

template <int Width, int Rows>
KsStatus launchStrips(const Args& args, cudaStream_t stream) {
  const int strips = divideUp(args.entries() / args.indicesPerRow, Rows);
  if (args.indicesPerRow == 1)
    return forEachElement(strips, args.channels / Width, stream, ScatterBackwardAtomic<Width, 1, Rows>{args});
  return forEachElement(strips, args.channels / Width, stream, ScatterBackwardAtomic<Width, 3, Rows>{args});
}

KsStatus addWithAtomics(const Args& args, cudaStream_t stream) {
  DeviceLimits limits;
  KS_TRY(deviceLimits(&limits));
  KS_TRY(status(cudaMemsetAsync(args.sums, 0, args.sumBytes(), stream)));
  const std::int64_t elements =
      static_cast<std::int64_t>(args.entries() / args.indicesPerRow) * args.channels;
  if (args.channels < kMinStripChannels || elements < kMinStripElementsPerSm * limits.smCount) {
    return launchStrips<1, 1>(args, stream);
  }
  // Vector atomics need sm_90. Without them, a warp's atomics are coalesced only if adjacent lanes have
  // adjacent channels, which means Width = 1.
  if (limits.capability >= 90 && canVectorise<4>(args.channels, args.gradient, args.sums)) {
    return launchStrips<4, kStripRows>(args, stream);
  }
  return launchStrips<1, kStripRows>(args, stream);
}

// The sort key of an entry. An invalid index sorts after the last point.
__device__ unsigned sortedTarget(const Args& args, int entry) {
  return min(static_cast<unsigned>(args.target(entry)), static_cast<unsigned>(args.targets()));
}

struct ScatterBackwardSortKeys {
  Args args;
  PairSort sort;

  __device__ void operator()(int entry, int /*channel*/, std::size_t /*element*/) const {
    sort.keys[0][entry] = sortedTarget(args, entry);
    sort.values[0][entry] = entry;
  }
};

struct ScatterBackwardOrdered {
  Args args;
  const int* entries;

  __device__ void operator()(int target, int channel, std::size_t element) const {
    int first = 0;
    for (int end = args.entries(); first < end;) {
      const int middle = (first + end) / 2;
      if (sortedTarget(args, entries[middle]) < static_cast<unsigned>(target)) {
        first = middle + 1;
      } else {
        end = middle;
      }
    }
    float sum = 0;
    for (int i = first; i < args.entries() && args.target(entries[i]) == target; ++i) {
      sum += roundedProduct(args.weight(entries[i]), args.rowOf(entries[i])[channel]);
    }
    args.sums[element] = sum;
  }
};

KsStatus addInOrder(const Args& args, const KsCall& call) {
  const cudaStream_t stream = streamOf(call);
  WorkspaceAllocator allocator(call.workspace);
  PairSort sort;
  KS_TRY(sort.allocate(allocator, args.entries()));
  KS_TRY(allocator.fits(call));
  KS_TRY(forEachElement(args.entries(), 1, stream, ScatterBackwardSortKeys{args, sort}));
  const int* entries = nullptr;
  KS_TRY(sort.run(bitsFor(args.targets() + 1), stream, &entries));
  return forEachElement(args.targets(), args.channels, stream, ScatterBackwardOrdered{args, entries});
}

KsStatus workspaceSize(const KsCall* call, std::size_t* bytes) {
  Args args;
  KS_TRY(unpack(*call, &args));
  WorkspaceAllocator allocator(nullptr);
  if (args.ordered) KS_TRY(PairSort().allocate(allocator, args.entries()));
  *bytes = allocator.used();
  return kOk;
}

KsStatus launch(const KsCall* call) {
  Args args;
  KS_TRY(unpack(*call, &args));
  return args.ordered ? addInOrder(args, *call) : addWithAtomics(args, streamOf(*call));
}

}  // namespace

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, workspaceSize, launch};

}  // namespace ks::scatter
