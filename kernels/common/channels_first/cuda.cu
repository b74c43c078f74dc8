// The tuned gather with the channels first.
//
// In this layout a point's channels are far apart, so a warp's gather from global memory touches up to 32
// cache lines for 32 values. A block therefore first copies a few whole planes into shared memory,
// interleaved by point. One shared load then fetches all of those channels of a point, and each index is read
// once for all of them. Where not even one plane fits, or the result is much smaller than the features, the
// same loop reads global memory.
//
//   block   a slice of the columns, for up to kMaxPacks packs of `Planes` consecutive channels of one cloud
//   warp    32 consecutive columns at a time, so its loads of indices and its stores are coalesced
//   lane    every 256th column of the slice, with kInFlight columns' indices loaded together
//
// Every global access is of one element, so the tensors need no further alignment.
#include <algorithm>

#include "kernels/common/channels_first/launchers.h"
#include "kernels/common/device.cuh"
#include "kernels/common/vector.cuh"

namespace ks::channels_first {
namespace {

constexpr int kThreads = 256;
constexpr int kInFlight = 4;
constexpr int kColumnsPerStep = kThreads * kInFlight;
constexpr int kMaxPlanes = 4;
constexpr int kMaxPacks = 4;
// The columns are sliced until each SM has this many blocks.
constexpr int kBlocksPerSm = 8;
// A gather from global memory reads a whole 32-byte sector, so staging a plane pays once there is a gather
// for every 8 of its points.
constexpr int kMaxPointsPerGather = 8;

struct Slices {
  int count;
  int columns;  ///< in each
  int packs;    ///< of `Planes` channels, in each block
};

// @tparam Planes The number of channels that are interleaved, as one pack: 1, 2 or 4.
// @tparam Staged Whether it copies their planes into shared memory.
template <int Planes, bool Staged, class T, int Taps>
__global__ void __launch_bounds__(kThreads) gatherChannelsFirstKernel(Args<T, Taps> args, Slices slices) {
  extern __shared__ float4 smem[];
  auto* staged = reinterpret_cast<Vector<Planes, T>*>(smem);

  const int groups = divideUp(args.channels, Planes * slices.packs);
  const int group = blockIdx.x / slices.count;
  const int cloud = group / groups;
  const int firstChannel = (group % groups) * Planes * slices.packs;
  const int planes = min(Planes * slices.packs, args.channels - firstChannel);
  const T* features = args.featuresOf(cloud, firstChannel);
  // A cloud's last pack may be short. It then reads its last plane again, and does not store the copies.
  const auto loadPoint = [&](int firstPlane, int point) {
    Vector<Planes, T> channels;
#pragma unroll
    for (int c = 0; c < Planes; ++c) {
      const T* plane = features + (static_cast<std::size_t>(min(firstPlane + c, planes - 1)) * args.count);
      channels.data[c] = loadReadOnly<1>(plane + point).data[0];
    }
    return channels;
  };
  if constexpr (Staged) {
    for (int first = 0; first < planes; first += Planes) {
#pragma unroll 4
      for (int point = threadIdx.x; point < args.count; point += kThreads)
        staged[(first / Planes * args.count) + point] = loadPoint(first, point);
    }
    __syncthreads();
  }

  T* result = args.resultOf(cloud, firstChannel);
  const int begin = (blockIdx.x % slices.count) * slices.columns;
  const int end = begin + min(slices.columns, args.columns - begin);
  for (int base = begin + threadIdx.x; base < end; base += kColumnsPerStep) {
    Column<Taps> columns[kInFlight];
#pragma unroll
    for (int i = 0; i < kInFlight; ++i)
      columns[i] = args.columnOf(cloud, min(base + (i * kThreads), end - 1));
    for (int first = 0; first < planes; first += Planes) {
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) {
        Vector<Planes, T> points[Taps];
#pragma unroll
        for (int tap = 0; tap < Taps; ++tap) {
          const int point = max(columns[i].point[tap], 0);
          points[tap] = Staged ? staged[(first / Planes * args.count) + point] : loadPoint(first, point);
        }
        const int place = base + (i * kThreads);
#pragma unroll
        for (int c = 0; c < Planes; ++c) {
          const Vector<1, T> value{
              columns[i].template combine<T>([&](int tap) { return points[tap].data[c]; })};
          if (first + c < planes && place < end)
            storeStreaming(result + (static_cast<std::size_t>(first + c) * args.columns) + place, value);
        }
      }
    }
  }
}

template <int Planes, bool Staged, class T, int Taps>
KsStatus launchPlanes(const Args<T, Taps>& args, const DeviceLimits& limits, cudaStream_t stream) {
  const std::size_t packBytes = Staged ? sizeof(Vector<Planes, T>) * args.count : 0;
  const int packs = Staged ? std::clamp<int>(limits.sharedBytes / packBytes, 1, kMaxPacks) : 1;
  const int groups = args.batch * divideUp(args.channels, Planes * packs);
  // Each slice stages its planes anew, so it should write at least as much as that reads.
  const int minColumns = Staged ? args.count : 1;
  const int wanted =
      std::max(divideUp(args.columns, divideUp(kBlocksPerSm * limits.smCount, groups)), minColumns);
  const int columns = divideUp(wanted, kColumnsPerStep) * kColumnsPerStep;
  const Slices slices{divideUp(args.columns, columns), columns, packs};
  gatherChannelsFirstKernel<Planes, Staged>
      <<<groups * slices.count, kThreads, packs * packBytes, stream>>>(args, slices);
  return launchStatus();
}

template <class T, int Taps>
KsStatus launchGather(const Args<T, Taps>& args, cudaStream_t stream) {
  DeviceLimits limits;
  KS_TRY(deviceLimits(&limits));
  const std::size_t planesThatFit = limits.sharedBytes / (sizeof(T) * args.count);
  if (planesThatFit == 0 || args.columns * Taps < args.count / kMaxPointsPerGather)
    return launchPlanes<kMaxPlanes, false>(args, limits, stream);
  if (planesThatFit >= kMaxPlanes) return launchPlanes<kMaxPlanes, true>(args, limits, stream);
  return planesThatFit >= 2 ? launchPlanes<2, true>(args, limits, stream)
                            : launchPlanes<1, true>(args, limits, stream);
}

KsStatus launch(const KsCall* call) {
  return withArgs(*call, [&](const auto& args) { return launchGather(args, streamOf(*call)); });
}

}  // namespace

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::channels_first
