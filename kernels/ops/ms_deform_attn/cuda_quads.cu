// The method of tiling.cuh with its sizes fixed at compile time, which saves a quarter of the instructions. A
// lane stages four samples of its own row, from three loads.
#include "kernels/ops/ms_deform_attn/cuda_quads.cuh"
#include "kernels/ops/ms_deform_attn/tiling.cuh"

namespace ks::ms_deform_attn {
namespace {

constexpr int kThreads = 256;
constexpr int kMaxVectors = 16;
constexpr int kVectorBytes = 16;
// Left to itself, the driver gives shared memory 32 KB more of Hopper's L1 than the blocks use.
constexpr int kSharedPercent = 35;
// Reading a staged sample takes L1's time too, so where a row fills a line, half as many lanes share it.
template <int Vectors>
constexpr int kPartsOf = Vectors * kVectorBytes >= kLineBytes ? 2 : 1;

template <int Vectors, class T>
__global__ void __launch_bounds__(kThreads, blocksUpTo(kPartsOf<Vectors> == 1 ? 5 : 4, kThreads))
    attendQuads(Args<T> args, int headBits, unsigned tiles) {
  constexpr int kWidth = kWidest<T>;
  constexpr int kParts = kPartsOf<Vectors>;
  constexpr int kLanes = Vectors / kParts;
  constexpr int kWarpRows = kWarp / kLanes;
  __shared__ Staged room[kThreads / kWarp][4][kWarp];
  if (checksLevels(args)) return;

  // One item after another, so that L2 holds its values.
  const unsigned groups = args.heads >> headBits;
  const int item = blockIdx.x / groups / tiles;
  const int slot = threadIdx.x / kLanes;
  const int lane = threadIdx.x % kLanes;
  const int head = (blockIdx.x % groups << headBits) + (slot & ((1 << headBits) - 1));
  const int rank = blockIdx.x / groups % tiles * (kThreads / kLanes >> headBits) + (slot >> headBits);
  const int row = (item * args.queries + queryAt(args, min(rank, args.queries - 1))) * args.heads + head;
  // Neighbouring rows take the parts in different orders, and so from different banks.
  const int vector = lane + slot % kParts * kLanes;
  // Offsets are in bytes, so that an address is one addition.
  const unsigned stride = args.heads * Vectors * kVectorBytes;
  const unsigned origin = item * args.pixels * stride + (head * Vectors + vector) * kVectorBytes;
  const auto load = [&](unsigned offset, int part) {
    const char* bytes = reinterpret_cast<const char*>(args.value) + (offset ^ part * kLanes * kVectorBytes);
    return loadReadOnly<kWidth>(reinterpret_cast<const T*>(bytes));
  };
  // Rotated, so that neither the writes nor the reads conflict.
  const auto placeOf = [&](int source) {
    return source * kWarpRows + (slot + source * (8 / kLanes)) % kWarpRows;
  };

  const int levelQuads = args.points / 4;
  const int quads = args.levels * levelQuads;
  Vector<kWidth> sums[kParts] = {};
  for (int first = 0; first < quads; first += kLanes) {
    const int quad = min(first + lane, quads - 1);
    const float4* locations = reinterpret_cast<const float4*>(args.locations) + 2 * (row * quads + quad);
    const float4 a = __ldcs(locations), b = __ldcs(locations + 1);
    const float4 weights = __ldcs(reinterpret_cast<const float4*>(args.weights) + (row * quads + quad));
    const LevelSpan level = findLevel(args, levelQuads == 1 ? quad : quad / levelQuads);
    __syncwarp();
    room[warpId()][0][placeOf(lane)] = Staged::at(a.x, a.y, weights.x, level).folded();
    room[warpId()][1][placeOf(lane)] = Staged::at(a.z, a.w, weights.y, level).folded();
    room[warpId()][2][placeOf(lane)] = Staged::at(b.x, b.y, weights.z, level).folded();
    room[warpId()][3][placeOf(lane)] = Staged::at(b.z, b.w, weights.w, level).folded();
    __syncwarp();
    // Where L1 bounds the kernel, the last levels, which are mostly the coarse ones, go first, and each warp
    // starts on another point, so that a block's misses are spread out. Narrow rows lose by both.
    constexpr bool kStaggers = kParts > 1;
    const int turns = min(kLanes, quads - first);
#pragma unroll 1
    for (int turn = 0; turn < turns; ++turn) {
      const int source = kStaggers ? turns - 1 - turn : turn;
      const unsigned lineStride = __shfl_sync(kAllLanes, level.width * stride, source, kLanes);
#pragma unroll 2
      for (int point = 0; point < 4; ++point) {
        const Staged staged = room[warpId()][kStaggers ? (point + warpId()) % 4 : point][placeOf(source)];
        if (!staged.touches()) continue;
        const unsigned upper = origin + staged.pixel(0, 0) * stride;
        const unsigned lower = staged.is(Staged::kStepsDown) ? upper + lineStride : upper;
        const unsigned right = staged.is(Staged::kStepsRight) ? stride : 0;
        const unsigned offsets[4] = {upper, upper + right, lower, lower + right};
        Vector<kWidth, T> corners[4][kParts];
#pragma unroll
        for (int i = 0; i < 4; ++i) {
#pragma unroll
          for (int part = 0; part < kParts; ++part) corners[i][part] = load(offsets[i], part);
        }
#pragma unroll
        for (int i = 0; i < 4; ++i) {
#pragma unroll
          for (int part = 0; part < kParts; ++part)
            addScaled(sums[part], staged.share(i), widened(corners[i][part]));
        }
      }
    }
  }
  if (rank >= args.queries) return;
#pragma unroll
  for (int part = 0; part < kParts; ++part) {
    T* output = args.output + (row * Vectors + (vector ^ part * kLanes)) * kWidth;
    if constexpr (kIsFloat<T>) {
      storeStreaming(output, sums[part]);
    } else {
      storeNarrowed(output, sums[part]);
    }
  }
}

template <int Vectors = kMaxVectors, class T>
KsStatus run(const Args<T>& args, cudaStream_t stream) {
  if constexpr (Vectors > 1) {
    if (args.channels < Vectors * kWidest<T>) return run<Vectors / 2>(args, stream);
  }
  DeviceLimits limits;
  KS_TRY(deviceLimits(&limits));
  if (limits.capability == 90)
    KS_TRY(status(cudaFuncSetAttribute(attendQuads<Vectors, T>,
                                       cudaFuncAttributePreferredSharedMemoryCarveout, kSharedPercent)));
  const int headBits = headBitsFor(args.heads, Vectors * kVectorBytes);
  const int tiles = divideUp(args.queries, kThreads * kPartsOf<Vectors> / Vectors >> headBits);
  const int blocks = args.batch * tiles * (args.heads >> headBits) + kCheckingBlocks;
  attendQuads<Vectors><<<blocks, kThreads, 0, stream>>>(args, headBits, tiles);
  return launchStatus();
}

}  // namespace

bool fitsQuads(const Samples& args, int vectors) {
  return vectors <= kMaxVectors && kMaxVectors % vectors == 0 &&
         holdsVectors<4>(args.points, args.locations, args.weights);
}

KsStatus attendByQuads(const KsCall& call) {
  return withArgs<Args>(call, [&](const auto& args) { return run(args, streamOf(call)); });
}

}  // namespace ks::ms_deform_attn
