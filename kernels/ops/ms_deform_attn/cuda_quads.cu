// The forward pass of deformable attention, specialised for the shapes that models usually have.
//
// It is the method of tiling.cuh with its sizes fixed at compile time, which saves a quarter of the
// instructions. A quad is four consecutive samples of one level. A lane reads the locations and weights of
// one quad with three 16-byte loads, and stages its samples in shared memory. All lanes of the row then
// gather the four corners of every staged sample.
//
//   block   256 / kLanes rows of one batch item: 2^headBits adjacent heads of neighbouring queries
//   warp    32 / kLanes of those rows, with kLanes = HeadVectors / kLaneVectors lanes for each
//   lane    while staging, one quad of its row; while gathering, kLaneVectors 16-byte vectors of its channels
//
// L1 bounds the kernel: on an H100 and the `encoder` workload, 84% of sectors hit, and L1's data path is busy
// for 76% of the time. Other block sizes, more vectors per lane and prefetching into L2 do not relieve that.
//
// Alignment: the value, the output, the locations and the weights are all accessed 16 bytes at a time. The
// caller checks the first two, and hasSpecialisation the others.
#include "kernels/ops/ms_deform_attn/cuda_quads.cuh"
#include "kernels/ops/ms_deform_attn/tiling.cuh"

namespace ks::ms_deform_attn {
namespace {

constexpr int kThreads = 256;
constexpr int kMaxVectors = 16;
constexpr int kVectorBytes = 16;
// The shared memory carveout on sm_90. The default reserves 32 KB more than the resident blocks use, and that
// comes out of L1.
constexpr int kCarveoutPercent = 35;
// The number of vectors that a lane loads from each corner. Reading a staged sample uses L1 bandwidth too, so
// if a head's channels fill a cache line, half as many lanes each take two vectors.
template <int HeadVectors>
constexpr int kLaneVectorsOf = HeadVectors * kVectorBytes >= kLineBytes ? 2 : 1;

// Adds one sample to a lane's sums. It issues all calls of load(offset, part) before it uses any result.
template <class T, int Width, int LaneVectors, class Load>
__device__ __forceinline__ void addCorners(const StagedSample& staged, const unsigned (&offsets)[4],
                                           const Load& load, Vector<Width> (&sums)[LaneVectors]) {
  Vector<Width, T> corners[4][LaneVectors];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
#pragma unroll
    for (int part = 0; part < LaneVectors; ++part) corners[i][part] = load(offsets[i], part);
  }
#pragma unroll
  for (int i = 0; i < 4; ++i) {
#pragma unroll
    for (int part = 0; part < LaneVectors; ++part)
      addScaled(sums[part], staged.cornerWeight(i), widened(corners[i][part]));
  }
}

// Stores a vector of the output. For float32 it is a streaming store, which leaves the caches to the value.
template <int Width, class T>
__device__ __forceinline__ void storeOutput(T* output, const Vector<Width>& sums) {
  if constexpr (kIsFloat<T>) {
    storeStreaming(output, sums);
  } else {
    storeNarrowed(output, sums);
  }
}

// `tiles` is the number of blocks that cover the queries of one batch item and one group of heads.
// @tparam HeadVectors The number of 16-byte vectors in a head's channels: 1, 2, 4, 8 or 16.
// @tparam T The element type: float, Half or BFloat16.
template <int HeadVectors, class T>
__global__ void __launch_bounds__(kThreads,
                                  clampBlocksPerSm(kLaneVectorsOf<HeadVectors> == 1 ? 5 : 4, kThreads))
    msDeformAttnForwardSpecialisedKernel(Args<T> args, int headBits, unsigned tiles) {
  constexpr int kWidth = kMaxVectorWidth<T>;
  constexpr int kLaneVectors = kLaneVectorsOf<HeadVectors>;
  constexpr int kLanes = HeadVectors / kLaneVectors;
  constexpr int kWarpRows = kWarp / kLanes;
  static_assert(sizeof(Vector<kWidth, T>) == kVectorBytes);
  static_assert((HeadVectors & (HeadVectors - 1)) == 0,
                "a lane finds its second vector by an XOR of the offset");
  __shared__ StagedSample smem[kThreads / kWarp][4][kWarp];
  if (validateLevelsInLastBlock(args)) return;

  // The batch item varies slowest over the grid, so that its value stays in L2.
  const unsigned headGroups = args.heads >> headBits;
  const int item = blockIdx.x / headGroups / tiles;
  const int slot = threadIdx.x / kLanes;
  const int lane = threadIdx.x % kLanes;
  const int head = ((blockIdx.x % headGroups) << headBits) + (slot & ((1 << headBits) - 1));
  const int rank =
      (((blockIdx.x / headGroups) % tiles) * ((kThreads / kLanes) >> headBits)) + (slot >> headBits);
  const int row = (((item * args.queries) + queryAt(args, min(rank, args.queries - 1))) * args.heads) + head;
  // Adjacent rows load their two vectors in opposite orders, which avoids bank conflicts in L1.
  const int vector = lane + ((slot % kLaneVectors) * kLanes);
  // Offsets are in bytes, so that an address takes one addition.
  const unsigned stride = args.heads * HeadVectors * kVectorBytes;
  const unsigned origin = (item * args.pixels * stride) + (((head * HeadVectors) + vector) * kVectorBytes);
  const auto load = [&](unsigned offset, int part) {
    const char* bytes = reinterpret_cast<const char*>(args.value) + (offset ^ (part * kLanes * kVectorBytes));
    return loadReadOnly<kWidth>(reinterpret_cast<const T*>(bytes));
  };
  // The entries are swizzled, so that neither the writes nor the reads have bank conflicts.
  const auto swizzle = [&](int source) {
    return (source * kWarpRows) + ((slot + (source * (8 / kLanes))) % kWarpRows);
  };

  const int levelQuads = args.points / 4;
  const int quads = args.levels * levelQuads;
  Vector<kWidth> sums[kLaneVectors] = {};
  for (int first = 0; first < quads; first += kLanes) {
    const int quad = min(first + lane, quads - 1);
    const float4* locations = reinterpret_cast<const float4*>(args.locations) + (2 * ((row * quads) + quad));
    const float4 a = __ldcs(locations), b = __ldcs(locations + 1);
    const float4 weights = __ldcs(reinterpret_cast<const float4*>(args.weights) + ((row * quads) + quad));
    const LevelSpan level = findLevel(args, levelQuads == 1 ? quad : quad / levelQuads);
    __syncwarp();
    smem[warpId()][0][swizzle(lane)] = StagedSample::at(a.x, a.y, weights.x, level).withBorderFolded();
    smem[warpId()][1][swizzle(lane)] = StagedSample::at(a.z, a.w, weights.y, level).withBorderFolded();
    smem[warpId()][2][swizzle(lane)] = StagedSample::at(b.x, b.y, weights.z, level).withBorderFolded();
    smem[warpId()][3][swizzle(lane)] = StagedSample::at(b.z, b.w, weights.w, level).withBorderFolded();
    __syncwarp();
    // Wide rows are bound by L1. For them the last levels, which are usually the coarse ones, go first, and
    // each warp starts at a different point, which spreads a block's cache misses over time. Both changes
    // make narrow rows slower.
    constexpr bool kStaggers = kLaneVectors > 1;
    const int steps = min(kLanes, quads - first);
#pragma unroll 1
    for (int step = 0; step < steps; ++step) {
      const int source = kStaggers ? steps - 1 - step : step;
      const unsigned imageRowStride = __shfl_sync(kAllLanes, level.width * stride, source, kLanes);
#pragma unroll 2
      for (int point = 0; point < 4; ++point) {
        const StagedSample staged =
            smem[warpId()][kStaggers ? (point + warpId()) % 4 : point][swizzle(source)];
        if (!staged.touches()) continue;
        const unsigned upper = origin + (staged.pixel(0, 0) * stride);
        const unsigned lower = staged.is(StagedSample::kStepsDown) ? upper + imageRowStride : upper;
        const unsigned right = staged.is(StagedSample::kStepsRight) ? stride : 0;
        const unsigned offsets[4] = {upper, upper + right, lower, lower + right};
        addCorners<T>(staged, offsets, load, sums);
      }
    }
  }
  if (rank >= args.queries) return;
#pragma unroll
  for (int part = 0; part < kLaneVectors; ++part) {
    T* output = args.output + (((row * HeadVectors) + (vector ^ (part * kLanes))) * kWidth);
    storeOutput(output, sums[part]);
  }
}

template <int HeadVectors = kMaxVectors, class T>
KsStatus run(const Args<T>& args, cudaStream_t stream) {
  assert(canVectorise<kMaxVectorWidth<T>>(args.channels, args.value, args.output));
  if constexpr (HeadVectors > 1) {
    if (args.channels < HeadVectors * kMaxVectorWidth<T>) return run<HeadVectors / 2>(args, stream);
  }
  DeviceLimits limits;
  KS_TRY(deviceLimits(&limits));
  if (limits.capability == 90)
    KS_TRY(status(cudaFuncSetAttribute(msDeformAttnForwardSpecialisedKernel<HeadVectors, T>,
                                       cudaFuncAttributePreferredSharedMemoryCarveout, kCarveoutPercent)));
  const int headBits = headBitsFor(args.heads, HeadVectors * kVectorBytes);
  const int tiles =
      divideUp(args.queries, ((kThreads * kLaneVectorsOf<HeadVectors>) / HeadVectors) >> headBits);
  const int blocks = (args.batch * tiles * (args.heads >> headBits)) + kValidationBlocks;
  msDeformAttnForwardSpecialisedKernel<HeadVectors><<<blocks, kThreads, 0, stream>>>(args, headBits, tiles);
  return launchStatus();
}

}  // namespace

bool hasSpecialisation(const Samples& args, int vectors) {
  return vectors <= kMaxVectors && kMaxVectors % vectors == 0 &&
         canVectorise<4>(args.points, args.locations, args.weights);
}

KsStatus launchSpecialised(const KsCall& call) {
  return withArgs<Args>(call, [&](const auto& args) { return run(args, streamOf(call)); });
}

}  // namespace ks::ms_deform_attn
