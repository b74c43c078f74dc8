// The tuned forward pass of deformable attention. A row is one (batch item, query, head), and its output is a
// weighted sum of bilinear samples. The launcher chooses among three kernels:
//
//   Specialised   the shapes that models usually have, with sizes fixed at compile time (cuda_quads.cu)
//   Tiled         any other shape; tiling.cuh gives its idea, and its table from threads to data
//   FewChannels   up to 7 channels that do not allow 16-byte loads
//
// With so few channels, computing a sample's corners costs more than gathering them, and staging samples in
// shared memory does not pay. So the last kernel divides a row's samples among its lanes instead:
//
//   block   64 consecutive rows
//   warp    16 consecutive rows, with 2 lanes for each
//   lane    every second point of each level, with the sums of all channels in registers
//
// Alignment: `run` chooses the widest vector for which the rows of the value and of the output are aligned.
// The kernel for few channels uses only scalar accesses.
#include "kernels/ops/ms_deform_attn/cuda_quads.cuh"
#include "kernels/ops/ms_deform_attn/tiling.cuh"

namespace ks::ms_deform_attn {
namespace {

// @tparam Width The number of channels in one vector access: 16 bytes' worth, 2 or 1.
// @tparam T The element type: float, Half or BFloat16.
// @tparam S GivenSamples or FusedSamples.
template <int Width, class T, class S>
__global__ void __launch_bounds__(kTileThreads, 4)
    msDeformAttnForwardTiledKernel(Args<T, S> args, Tiling tiling) {
  if (validateLevelsInLastBlock(args)) return;
  const Gatherer<Width, 1, S> thread(args, tiling);
  for (int slice = 0; slice < args.channels; slice += thread.sliceChannels()) {
    const int channel = thread.channelOf(slice, 0);
    const StridedVectors<Width, T> values{
        args.value + thread.valueOffset + min(channel, args.channels - Width), args.pixelStride()};
    Vector<Width> sums{};
    thread.template forEachSample<true>(
        [&](const StagedSample staged, int width) {
          if (!staged.touches()) return;
#pragma unroll
          for (int i = 0; i < 4; ++i)
            addScaled(sums, staged.cornerWeight(i), widened(values.at(staged.pixel(i, width))));
        },
        [](const StagedSample&, int, LevelSpan) {});
    for (int step = thread.lanes(); step < (1 << tiling.rowBits()); step *= 2) {
#pragma unroll
      for (float& sum : sums.data) sum += __shfl_xor_sync(kAllLanes, sum, step);
    }
    if (thread.valid && thread.split() == 0 && channel < args.channels)
      storeNarrowed(args.output + (thread.row * args.channels) + channel, sums);
  }
}

constexpr int kMaxFewChannels = 7;
constexpr int kLanesPerRow = 2;
constexpr int kThreads = 128;
// Up to five channels fit in 32 registers, which gives full occupancy on the architectures that hold 2048
// threads per SM. Zero leaves the number of registers to the compiler.
constexpr int kFullOccupancyBlocks = kMaxThreadsPerSm == 2048 ? kMaxThreadsPerSm / kThreads : 0;

// @tparam Channels The number of channels in a head, from 1 to 7.
// @tparam T The element type: float, Half or BFloat16.
// @tparam S GivenSamples or FusedSamples.
template <int Channels, class T, class S>
__global__ void __launch_bounds__(kThreads, Channels <= 5 && !S::kFused ? kFullOccupancyBlocks : 0)
    msDeformAttnForwardFewChannelsKernel(Args<T, S> args) {
  if (validateLevelsInLastBlock(args)) return;
  const int unclampedRow = (blockIdx.x * (kThreads / kLanesPerRow)) + (threadIdx.x / kLanesPerRow);
  const int row = min(unclampedRow, args.rows() - 1);  // Lanes past the end stay active for the shuffles.
  const int lane = threadIdx.x % kLanesPerRow;
  const T* value = args.value + args.valueOffset(row);
  const auto normaliser = args.normaliserOf(row, {lane, kLanesPerRow});
  float sum[Channels] = {};
  LevelSpan level{};
  for (int index = 0; index < args.levels; ++index) {
    level = levelAfter(args, index, level);
    const auto anchor = args.anchorOf(args.queryOf(row), index, level);
    for (int point = lane; point < args.points; point += kLanesPerRow) {
      const int sample = (((row * args.levels) + index) * args.points) + point;
      const Corners corners = cornersAt(sampleAt(args, sample, anchor, normaliser), level);
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const T* pixel = value + ((level.start + max(corners.pixel[i], 0)) * args.pixelStride());
#pragma unroll
        for (int c = 0; c < Channels; ++c) {
          // The load is unconditional, because a branch would stop the compiler from batching the loads.
          const float loaded = widen(loadReadOnly<1>(pixel + c).data[0]);
          if (corners.pixel[i] >= 0) sum[c] = fmaf(corners.weight[i], loaded, sum[c]);
        }
      }
    }
  }
#pragma unroll
  for (int c = 0; c < Channels; ++c) {
    for (int step = kLanesPerRow / 2; step > 0; step /= 2) sum[c] += __shfl_xor_sync(kAllLanes, sum[c], step);
    if (row == unclampedRow && c % kLanesPerRow == lane)
      args.output[(row * Channels) + c] = narrow<T>(sum[c]);
  }
}

template <int Channels = kMaxFewChannels, class T, class S>
KsStatus launchFewChannels(const Args<T, S>& args, cudaStream_t stream) {
  if constexpr (Channels > 1) {
    if (args.channels < Channels) return launchFewChannels<Channels - 1>(args, stream);
  }
  const int blocks = divideUp(args.rows(), kThreads / kLanesPerRow) + kValidationBlocks;
  msDeformAttnForwardFewChannelsKernel<Channels><<<blocks, kThreads, 0, stream>>>(args);
  return launchStatus();
}

template <int Width, class T, class S>
KsStatus launchTiled(const Args<T, S>& args, const KsCall& call) {
  Tiling tiling{};
  KS_TRY(tiling.plan(args, args.channels / Width, args.channels * sizeof(T)));
  if (Width == kMaxVectorWidth<T> && tiling.splitBits == 0 && hasSpecialisation(args, args.channels / Width))
    return launchSpecialised<S::kFused>(call);
  const LaunchShape shape = tiling.shape(args);
  msDeformAttnForwardTiledKernel<Width>
      <<<shape.blocks, shape.threads, shape.sharedBytes, streamOf(call)>>>(args, tiling);
  return launchStatus();
}

template <class T, class S>
KsStatus run(const Args<T, S>& args, const KsCall& call) {
  if (canVectorise<kMaxVectorWidth<T>>(args.channels, args.value, args.output))
    return launchTiled<kMaxVectorWidth<T>>(args, call);
  if (args.channels <= kMaxFewChannels) return launchFewChannels(args, streamOf(call));
  if (canVectorise<2>(args.channels, args.value, args.output)) return launchTiled<2>(args, call);
  return launchTiled<1>(args, call);
}

template <bool Fused>
KsStatus launch(const KsCall* call) {
  return withSamples<Args, Fused>(*call, [&](const auto& args) { return run(args, *call); });
}

}  // namespace

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch<false>};

}  // namespace ks::ms_deform_attn

const KsKernel ks::fused_deform_attn::kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr,
                                                  ms_deform_attn::launch<true>};
