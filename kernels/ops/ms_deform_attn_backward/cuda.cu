// The tuned backward pass of deformable attention.
//
// The gradients of the locations and weights need the same gather as the forward pass (tiling.cuh). A lane
// takes the dot product of the row's gradient with each corner of a sample, over its own channels. Shuffles
// then reduce the sample's three gradients over the row's lanes. The shapes that models usually have go to
// cuda_quads.cu instead.
//
//   block   neighbouring queries of one batch item, by 2^headBits adjacent heads
//   warp    32 >> rowBits() rows, where a row is one (query, head)
//   lane    LaneVectors vectors of Width channels of one row; afterwards, the samples that it staged
//
// The value's gradient is a scatter. With fewer than half as many samples as pixels, samples rarely share a
// pixel, and this kernel scatters with one atomic per corner. Otherwise cuda_merged.cu merges the atomics
// first. For `summation=ordered`, cuda_ordered.cu computes it without atomics.
//
// With few samples, a block could instead list the corners that fall on its own pixels, and write each pixel
// once. That is a quarter faster in 16 bits, but a third slower in float32, and four to five times slower in
// both where the queries crowd onto a few pixels. Zeroing and rounding only the touched pixels' sums would
// save up to a seventh on a large 16-bit value, but finding those pixels costs more than that on a small one.
//
// Alignment: `launch` chooses Width = 4 only if the rows of the gradient, the value and the value's gradient
// are aligned for it. The sums of a 16-bit gradient are in the workspace, whose alignment sumInto checks.
#include "kernels/common/dense/sums.cuh"
#include "kernels/ops/ms_deform_attn/tiling.cuh"
#include "kernels/ops/ms_deform_attn_backward/cuda_chain.cuh"
#include "kernels/ops/ms_deform_attn_backward/cuda_merged.cuh"
#include "kernels/ops/ms_deform_attn_backward/cuda_ordered.cuh"
#include "kernels/ops/ms_deform_attn_backward/cuda_quads.cuh"

namespace ks::ms_deform_attn_backward {
namespace {

using ms_deform_attn::StagedSample;
using ms_deform_attn::Tiling;

// Computes a sample's BilinearGradient, and sums it over a set of `lanes` lanes. `dots` are this lane's dot
// products of the row's gradient with the four corners. The whole warp must call it.
__device__ __forceinline__ BilinearGradient reduceBilinearGradient(const StagedSample& staged,
                                                                   const float (&dots)[4], int lanes) {
  BilinearGradient partial = bilinearGradientOf(staged.right, staged.lower, dots);
#pragma unroll
  for (int step = 1; step < kWarp; step *= 2) {
    if (step >= lanes) break;
    partial.value += __shfl_xor_sync(kAllLanes, partial.value, step);
    partial.x += __shfl_xor_sync(kAllLanes, partial.x, step);
    partial.y += __shfl_xor_sync(kAllLanes, partial.y, step);
  }
  return partial;
}

// @tparam Width The number of elements in one vector access: 4 if the tensors are aligned for it, or else 1.
// @tparam LaneVectors The number of vectors that a lane loads from each corner: 1 or 2.
// @tparam Scatters Whether the kernel also adds the value's gradient to `sums`. It is then a programmatic
//     dependent launch after the kernel that zeroes them.
// @tparam T The element type: float, Half or BFloat16.
// @tparam S GivenSamples or FusedSamples.
template <int Width, int LaneVectors, bool Scatters, class T, class S>
__global__ void __launch_bounds__(ms_deform_attn::kTileThreads,
                                  clampBlocksPerSm(Scatters ? 5 : 4, ms_deform_attn::kTileThreads))
    msDeformAttnBackwardGatherKernel(Args<T, S> args, Tiling tiling, float* sums) {
  static_assert(LaneVectors == 1 || !Scatters);
  if (ms_deform_attn::validateLevelsInLastBlock(args)) {
    if (Scatters) gridDependencySync();
    return;
  }
  const ms_deform_attn::Gatherer<Width, LaneVectors, S> thread(args, tiling);
  for (int slice = 0; slice < args.channels; slice += thread.sliceChannels()) {
    // When this kernel scatters, pixels are rarely read twice, so streaming loads leave L2 to the sums.
    StridedVectors<Width, T, Scatters> values[LaneVectors];
    Vector<Width> gradients[LaneVectors];
    const bool hasChannels = thread.channelOf(slice, 0) < args.channels;
#pragma unroll
    for (int part = 0; part < LaneVectors; ++part) {
      const int channel = min(thread.channelOf(slice, part), args.channels - Width);
      values[part] = {args.value + thread.valueOffset + channel, args.pixelStride()};
      gradients[part] = loadWidened<Width>(args.gradient + (thread.row * args.channels) + channel);
    }
    const auto scatter = [&](const StagedSample staged, int width) {
      gridDependencySync();
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        if (!staged.has(i)) continue;
        Vector<Width> term{};
        addScaled(term, staged.cornerWeight(i), gradients[0]);
        atomicAddVector(sums + (thread.valueOffset + thread.channelOf(slice, 0) +
                                (staged.pixel(i, width) * args.pixelStride())),
                        term);
      }
    };
    // The three gradients overwrite the sample in shared memory, so that their global stores are coalesced.
    const auto gather = [&](StagedSample& entry, int width) {
      const StagedSample staged = entry;
      float dots[4] = {};
      if (staged.touches() && hasChannels) {
#pragma unroll
        for (int i = 0; i < 4; ++i) {
#pragma unroll
          for (int part = 0; part < LaneVectors; ++part)
            dots[i] = addDot(dots[i], gradients[part], widened(values[part].at(staged.pixel(i, width))));
        }
        if constexpr (Scatters) scatter(staged, width);
        if (!staged.is(StagedSample::kStepsRight) || !staged.is(StagedSample::kStepsDown)) {
#pragma unroll
          for (int i = 0; i < 4; ++i) dots[i] = staged.has(i) ? dots[i] : 0;
        }
      }
      const BilinearGradient partial = reduceBilinearGradient(staged, dots, thread.lanes());
      __syncwarp();
      if (thread.lane() == 0)
        entry = staged.touches()
                    ? StagedSample{0, staged.weight * partial.x, staged.weight * partial.y, partial.value}
                    : StagedSample{};
    };
    thread.template forEachSample<false>(gather, [&](const StagedSample result, int sample, LevelSpan level) {
      const auto put = [&](float* address, float term) { *address = slice == 0 ? term : *address + term; };
      put(args.locationGradient + (2 * sample), result.right * level.width);
      put(args.locationGradient + (2 * sample) + 1, result.lower * level.height);
      put(args.weightGradient + sample, result.weight);
    });
  }
  if (Scatters) gridDependencySync();
}

template <int Width, class T, class S>
KsStatus run(const Args<T, S>& args, const KsCall& call) {
  const cudaStream_t stream = streamOf(call);
  const int vectors = args.channels / Width;
  Tiling oneVector{}, twoVectors{};
  KS_TRY(oneVector.plan(args, vectors, args.channels * sizeof(T)));
  KS_TRY(twoVectors.plan(args, vectors / 2, args.channels * sizeof(T)));
  const auto chainRule = [&] { return S::kFused ? applyChainRule(call) : kOk; };
  const auto start = [&](auto kernel, const Tiling& tiling) {
    const LaunchShape shape = tiling.shape(args);
    kernel<<<shape.blocks, shape.threads, shape.sharedBytes, stream>>>(args, tiling, nullptr);
    KS_TRY(launchStatus());
    return chainRule();
  };
  const auto launchGather = [&] {
    if constexpr (Width > 1) {
      if (oneVector.splitBits == 0 && hasSpecialisation(args)) return launchSpecialised<S::kFused>(call);
      // Two vectors per lane halve the number of shuffles.
      if (vectors % (2 << twoVectors.laneBits) == 0 && twoVectors.splitBits == 0)
        return start(msDeformAttnBackwardGatherKernel<Width, 2, false, T, S>, twoVectors);
    }
    return start(msDeformAttnBackwardGatherKernel<Width, 1, false, T, S>, oneVector);
  };
  if (isOrdered(call)) {
    KS_TRY(launchGather());
    return orderedValueGradient<S::kFused>(call);
  }
  return sumInto(args.valueGradient, args.values(), call, [&](float* sums) {
    if (2 * args.queries * args.levels * args.points < args.pixels) {
      KS_TRY(launchProgrammaticDependent(msDeformAttnBackwardGatherKernel<Width, 1, true, T, S>,
                                         oneVector.shape(args), stream, args, oneVector, sums));
      return chainRule();
    }
    KS_TRY(accumulateValueGradient<S::kFused>(call, sums));
    return launchGather();
  });
}

// For ordered sums, the sort reuses the workspace after the fused op's chain rule has read it.
template <bool Fused>
KsStatus workspaceSize(const KsCall* call, std::size_t* bytes) {
  KS_TRY(accumulatorsSize<Fused>(call, bytes));
  if (!isOrdered(*call)) return kOk;
  const std::size_t accumulators = Fused ? *bytes : 0;
  KS_TRY(orderedWorkspaceSize(*call, bytes));
  *bytes = std::max(*bytes, accumulators);
  return kOk;
}

template <bool Fused>
KsStatus launch(const KsCall* call) {
  return withSamples<Args, Fused>(*call, [&](const auto& args) {
    if (Fused) KS_TRY(checkWorkspace(*call, args.accumulatorsBytes()));
    return canVectorise<4>(args.channels, args.gradient, args.value, args.valueGradient)
               ? run<4>(args, *call)
               : run<1>(args, *call);
  });
}

}  // namespace

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, workspaceSize<false>, launch<false>};

}  // namespace ks::ms_deform_attn_backward

const KsKernel ks::fused_deform_attn_backward::kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA,
                                                           ms_deform_attn_backward::workspaceSize<true>,
                                                           ms_deform_attn_backward::launch<true>};
