// The tuned variant. The op is bound by gathers from L1, so a block takes neighbouring queries of one head,
// whose samples overlap; it works out each sample's corners once, in shared memory, and gathers 16 bytes a
// lane where the channel count allows. A few channels that allow no such loads get a kernel of their own.
#include <algorithm>

#include "kernels/common/dense/elements.cuh"
#include "kernels/ops/ms_deform_attn/launchers.h"

namespace ks::ms_deform_attn {
namespace {

// Faster than 256 or 512 on both standard workloads.
constexpr int kThreads = 128;
// Samples staged at once, over all of a block's queries. At 32 bytes each, most of L1 stays a cache.
constexpr int kStagedSamples = kThreads * 2;

struct Tiling {
  int vectors;  ///< in a row of channels
  int lanes;    ///< threads to a query
  int queries;  ///< to a block
  int samples;  ///< of each query, staged at once
};

template <int Width, class T>
__global__ void __launch_bounds__(kThreads) attendTiled(Args<T> args, Tiling tiling) {
  // One spare entry a query puts the queries of a warp in different banks.
  __shared__ int4 offsets[kStagedSamples + kThreads / 4];
  __shared__ float4 weights[kStagedSamples + kThreads / 4];

  const int tiles = divideUp(args.queries, tiling.queries);
  const int head = blockIdx.x % args.heads;
  const int firstQuery = blockIdx.x / args.heads % tiles * tiling.queries;
  const int batch = blockIdx.x / args.heads / tiles;
  const int queries = min(tiling.queries, args.queries - firstQuery);
  const int firstRow = (batch * args.queries + firstQuery) * args.heads + head;
  const int samples = args.levels * args.points;
  const int pitch = tiling.samples + 1;

  const int query = threadIdx.x / tiling.lanes;
  const int vector = blockIdx.y * tiling.lanes + threadIdx.x % tiling.lanes;
  const bool gathers = query < queries && vector < tiling.vectors;
  const T* value =
      args.value + batch * args.pixels * args.pixelStride() + head * args.channels + vector * Width;

  Vector<Width> sum{};
  for (int first = 0; first < samples; first += tiling.samples) {
    const int staged = min(tiling.samples, samples - first);
    if (first != 0) __syncthreads();
    // A thread keeps one sample number, and so one level, over all the queries that it stages.
    const int column = threadIdx.x % staged;
    const int rowsAtOnce = kThreads / staged;
    if (threadIdx.x < rowsAtOnce * staged) {
      const LevelSpan level = findLevel(args, (first + column) / args.points);
      const auto offset = [&](int pixel) {
        return pixel < 0 ? -1 : (level.start + pixel) * args.pixelStride();
      };
#pragma unroll 2
      for (int row = threadIdx.x / staged; row < queries; row += rowsAtOnce) {
        const int sample = (firstRow + row * args.heads) * samples + first + column;
        const Corners corners =
            cornersAt(__ldcs(args.locations + 2 * sample), __ldcs(args.locations + 2 * sample + 1),
                      __ldcs(args.weights + sample), level.width, level.height);
        offsets[row * pitch + column] = make_int4(offset(corners.pixel[0]), offset(corners.pixel[1]),
                                                  offset(corners.pixel[2]), offset(corners.pixel[3]));
        weights[row * pitch + column] =
            make_float4(corners.weight[0], corners.weight[1], corners.weight[2], corners.weight[3]);
      }
    }
    __syncthreads();
    if (!gathers) continue;

#pragma unroll 4
    for (int i = query * pitch; i < query * pitch + staged; ++i) {
      const int4 at = offsets[i];
      const float4 weight = weights[i];
      const auto load = [&](int offset) {
        return offset < 0 ? Vector<Width>{} : loadWidened<Width>(value + offset);
      };
      const Vector<Width> a = load(at.x), b = load(at.y), c = load(at.z), d = load(at.w);
#pragma unroll
      for (int j = 0; j < Width; ++j) {
        sum.lane[j] = fmaf(
            weight.w, d.lane[j],
            fmaf(weight.z, c.lane[j], fmaf(weight.y, b.lane[j], fmaf(weight.x, a.lane[j], sum.lane[j]))));
      }
    }
  }
  if (gathers) {
    T* row = args.output + (firstRow + query * args.heads) * args.channels;
    storeNarrowed(reinterpret_cast<Vector<Width, T>*>(row)[vector].lane, sum);
  }
}

// With so few channels, the corners cost more than the gathers, and staging them does not pay. The lanes of
// a row share its points instead, and each keeps every channel's sum in registers.
constexpr int kMostNarrowChannels = 7;
constexpr int kNarrowLanes = 2;

template <class T>
__device__ __forceinline__ float readOnly(const T* element) {
  if constexpr (kIsFloat<T>) {
    return __ldg(element);
  } else {
    return widen(T{__ldg(&element->bits)});
  }
}

template <int Channels, class T>
__global__ void __launch_bounds__(kThreads) attendNarrow(Args<T> args) {
  const int wanted = blockIdx.x * (kThreads / kNarrowLanes) + threadIdx.x / kNarrowLanes;
  const int row = min(wanted, args.rows() - 1);  // spare lanes stay for the shuffles
  const int lane = threadIdx.x % kNarrowLanes;
  const T* value = args.value + args.valueOffset(row);
  float sum[Channels] = {};
  for (int level = 0; level < args.levels; ++level) {
    const int height = __ldg(args.shapes + 2 * level);
    const int width = __ldg(args.shapes + 2 * level + 1);
    for (int point = lane; point < args.points; point += kNarrowLanes) {
      const int sample = (row * args.levels + level) * args.points + point;
      const Corners corners =
          cornersAt(__ldg(args.locations + 2 * sample), __ldg(args.locations + 2 * sample + 1),
                    __ldg(args.weights + sample), width, height);
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const T* pixel = value + max(corners.pixel[i], 0) * args.pixelStride();
#pragma unroll
        for (int c = 0; c < Channels; ++c) {
          const float loaded = readOnly(pixel + c);  // always, so that no branch keeps the loads apart
          if (corners.pixel[i] >= 0) sum[c] = fmaf(corners.weight[i], loaded, sum[c]);
        }
      }
    }
    value += height * width * args.pixelStride();
  }
#pragma unroll
  for (int c = 0; c < Channels; ++c) {
    for (int step = kNarrowLanes / 2; step > 0; step /= 2) sum[c] += __shfl_xor_sync(kAllLanes, sum[c], step);
    if (row == wanted && c % kNarrowLanes == lane) args.output[row * Channels + c] = narrow<T>(sum[c]);
  }
}

template <int Channels = kMostNarrowChannels, class T>
KsStatus launchNarrow(const Args<T>& args, cudaStream_t stream) {
  if constexpr (Channels > 1) {
    if (args.channels < Channels) return launchNarrow<Channels - 1>(args, stream);
  }
  attendNarrow<Channels><<<divideUp(args.rows(), kThreads / kNarrowLanes), kThreads, 0, stream>>>(args);
  return launchStatus();
}

template <int Width, class T>
KsStatus launchTiled(const Args<T>& args, cudaStream_t stream) {
  Tiling tiling;
  tiling.vectors = args.channels / Width;
  tiling.lanes = std::min(tiling.vectors, kThreads);
  tiling.queries = std::min(kThreads / tiling.lanes, kThreads / 4);
  tiling.samples = std::min({args.levels * args.points, kStagedSamples / tiling.queries, kThreads});
  const dim3 grid(args.batch * divideUp(args.queries, tiling.queries) * args.heads,
                  divideUp(tiling.vectors, tiling.lanes));
  attendTiled<Width><<<grid, kThreads, 0, stream>>>(args, tiling);
  return launchStatus();
}

template <class T>
KsStatus run(const Args<T>& args, cudaStream_t stream) {
  if (holdsVectors<kWidest<T>>(args.channels, args.value, args.output))
    return launchTiled<kWidest<T>>(args, stream);
  if (args.channels <= kMostNarrowChannels) return launchNarrow(args, stream);
  if (holdsVectors<2>(args.channels, args.value, args.output)) return launchTiled<2>(args, stream);
  return launchTiled<1>(args, stream);
}

KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [&](const auto& args) { return run(args, streamOf(*call)); });
}

}  // namespace

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::ms_deform_attn
