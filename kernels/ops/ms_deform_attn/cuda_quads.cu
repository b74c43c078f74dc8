// The forward pass of deformable attention, specialised for the shapes that models usually have.
//
// It is the method of tiling.cuh with its sizes fixed at compile time; quads.cuh has the table from threads
// to data. Each lane stages the samples of one quad in shared memory. All lanes of the row then gather the
// four corners of every staged sample.
//
// In float32, L1 bounds the kernel: on an H100 and the `encoder` workload, 84% of sectors hit, and L1's data
// path is busy for 76% of the time. Other block sizes, more vectors per lane and prefetching into L2 do not
// relieve that. In 16 bits, instruction issue does, since each element must be converted. Converting on the
// tensor cores takes fewer instructions, but more time.
#include "kernels/ops/ms_deform_attn/cuda_quads.cuh"

namespace ks::ms_deform_attn {
namespace {

// The shared memory carveout on sm_90. The default reserves 32 KB more than the resident blocks use, and that
// comes out of L1.
constexpr int kCarveoutPercent = 35;

// Stores a vector of the output. For float32 it is a streaming store, which leaves the caches to the value.
template <int Width, class T>
__device__ __forceinline__ void storeOutput(T* output, const Vector<Width>& sums) {
  if constexpr (kIsFloat<T>) {
    storeStreaming(output, sums);
  } else {
    storeNarrowed(output, sums);
  }
}

// Adds one staged sample to a lane's sums.
template <class Thread, int Width, int LaneVectors>
__device__ __forceinline__ void addSample(const Thread& thread, const StagedSample staged, unsigned pitch,
                                          Vector<Width> (&sums)[LaneVectors]) {
  if (!staged.touches()) return;
  typename Thread::Corners corners;
  thread.load(staged.code, pitch, corners);
#pragma unroll
  for (int i = 0; i < 4; ++i) {
#pragma unroll
    for (int part = 0; part < LaneVectors; ++part)
      addScaled(sums[part], staged.cornerWeight(i), widened(corners[i][part]));
  }
}

// @tparam HeadVectors The number of 16-byte vectors in a head's channels: 1, 2, 4, 8 or 16.
// @tparam T The element type: float, Half or BFloat16.
// @tparam S GivenSamples or FusedSamples.
template <int HeadVectors, class T, class S>
__global__ void __launch_bounds__(kQuadThreads,
                                  clampBlocksPerSm(laneVectorsOf(HeadVectors) == 1 ? 5 : 4, kQuadThreads))
    msDeformAttnForwardSpecialisedKernel(Args<T, S> args, int headBits) {
  using Thread = QuadGatherer<HeadVectors, T>;
  constexpr int kLanes = Thread::kLanes;
  constexpr int kWarpRows = kWarp / kLanes;
  __shared__ StagedSample smem[kQuadThreads / kWarp][kQuad][kWarp];
  if (validateLevelsInLastBlock(args)) return;
  const Thread thread(args, args.value, headBits);
  // The entries are swizzled, so that neither the writes nor the reads have bank conflicts.
  const auto entry = [&](int point, int source) -> StagedSample& {
    return smem[warpId()][point]
               [(source * kWarpRows) + ((Thread::slot() + (source * (8 / kLanes))) % kWarpRows)];
  };

  const int levelQuads = args.points / kQuad;
  const int quads = args.levels * levelQuads;
  Vector<Thread::kWidth> sums[Thread::kLaneVectors] = {};
  typename S::Normaliser normaliser;
  for (int first = 0; first < quads; first += kLanes) {
    const int own = min(first + Thread::lane(), quads - 1);
    const Quad quad = Quad::load<true>(args, ((thread.row * quads) + own) * kQuad);
    const int index = levelQuads == 1 ? own : own / levelQuads;
    const LevelSpan level = findLevel(args, index);
    const auto anchor = args.anchorOf(thread.query, index, level);
    if (first == 0) normaliser = quadNormaliser(args, thread.row, Thread::lanes(), quad.scores, own);
    __syncwarp();
#pragma unroll
    for (int point = 0; point < kQuad; ++point)
      entry(point, Thread::lane()) =
          StagedSample::withBorderFolded(quad.sample(point, anchor, normaliser), level);
    __syncwarp();
    // Wide rows are bound by L1. For them the last levels, which are usually the coarse ones, go first, and
    // each warp starts at a different point, which spreads a block's cache misses over time. Both changes
    // make narrow rows slower.
    constexpr bool kStaggers = Thread::kLaneVectors > 1;
    const int steps = min(kLanes, quads - first);
#pragma unroll 1
    for (int step = 0; step < steps; ++step) {
      const int source = kStaggers ? steps - 1 - step : step;
      const unsigned pitch = __shfl_sync(kAllLanes, thread.pitchOf(level), source, kLanes);
#pragma unroll(kStaggers ? 2 : kQuad)
      for (int point = 0; point < kQuad; ++point)
        addSample(thread, entry(kStaggers ? (point + warpId()) % kQuad : point, source), pitch, sums);
    }
  }
  if (!thread.valid) return;
#pragma unroll
  for (int part = 0; part < Thread::kLaneVectors; ++part)
    storeOutput(args.output + thread.channelsOf(part), sums[part]);
}

template <int HeadVectors = kMaxHeadVectors, class T, class S>
KsStatus run(const Args<T, S>& args, cudaStream_t stream) {
  assert(canVectorise<kMaxVectorWidth<T>>(args.channels, args.value, args.output));
  if constexpr (HeadVectors > 1) {
    if (args.channels < HeadVectors * kMaxVectorWidth<T>) return run<HeadVectors / 2>(args, stream);
  }
  const auto kernel = msDeformAttnForwardSpecialisedKernel<HeadVectors, T, S>;
  DeviceLimits limits;
  KS_TRY(deviceLimits(&limits));
  if (limits.capability == 90)
    KS_TRY(status(
        cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, kCarveoutPercent)));
  const QuadGrid grid(args, HeadVectors);
  kernel<<<grid.blocks, kQuadThreads, 0, stream>>>(args, grid.headBits);
  return launchStatus();
}

}  // namespace

template <bool Fused>
KsStatus launchSpecialised(const KsCall& call) {
  return withSamples<Args, Fused>(call, [&](const auto& args) { return run(args, streamOf(call)); });
}

template KsStatus launchSpecialised<false>(const KsCall&);
template KsStatus launchSpecialised<true>(const KsCall&);

}  // namespace ks::ms_deform_attn
