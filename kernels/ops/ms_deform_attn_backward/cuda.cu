// The tuned variant. A kernel gathers as the forward pass does, for the gradients of the locations and
// weights. Where samples are too few to meet, it also adds to the value's gradient; otherwise cuda_merged.cu
// does.
#include "kernels/common/dense/sums.cuh"
#include "kernels/ops/ms_deform_attn/tiling.cuh"
#include "kernels/ops/ms_deform_attn_backward/cuda_merged.cuh"
#include "kernels/ops/ms_deform_attn_backward/cuda_ordered.cuh"

namespace ks::ms_deform_attn_backward {
namespace {

using ms_deform_attn::Staged;
using ms_deform_attn::Tiling;

// From the row's gradient dotted with each corner, over a set of lanes. The whole warp must call it.
__device__ __forceinline__ Slopes sumSlopes(const Staged& staged, const float (&dots)[4], int lanes) {
  const float upper = dots[1] - dots[0];
  const float above = fmaf(staged.right, upper, dots[0]);
  const float down = fmaf(staged.right, dots[3] - dots[2], dots[2]) - above;
  Slopes slopes{fmaf(staged.lower, down, above), fmaf(staged.lower, dots[3] - dots[2] - upper, upper), down};
#pragma unroll
  for (int step = 1; step < kWarp; step *= 2) {
    if (step >= lanes) break;
    slopes.value += __shfl_xor_sync(kAllLanes, slopes.value, step);
    slopes.x += __shfl_xor_sync(kAllLanes, slopes.x, step);
    slopes.y += __shfl_xor_sync(kAllLanes, slopes.y, step);
  }
  return slopes;
}

template <int Width, int Parts, bool Adds, class T>
__global__ void __launch_bounds__(ms_deform_attn::kTileThreads,
                                  blocksUpTo(Adds ? 5 : 4, ms_deform_attn::kTileThreads))
    gatherSlopes(Args<T> args, Tiling tiling, float* sums) {
  static_assert(Parts == 1 || !Adds);
  if (ms_deform_attn::checksLevels(args)) {
    if (Adds) awaitClearing();
    return;
  }
  const ms_deform_attn::Gatherer<Width, Parts> thread(args, tiling);
  for (int slice = 0; slice < args.channels; slice += thread.sliceChannels()) {
    // Samples that seldom meet leave L2 to the sums.
    Column<Width, T, Adds> values[Parts];
    Vector<Width> gradients[Parts];
    const bool hasChannels = thread.channelOf(slice, 0) < args.channels;
#pragma unroll
    for (int part = 0; part < Parts; ++part) {
      const int channel = min(thread.channelOf(slice, part), args.channels - Width);
      values[part] = {args.value + thread.valueOffset + channel, args.pixelStride()};
      gradients[part] = loadWidened<Width>(args.gradient + thread.row * args.channels + channel);
    }
    const auto add = [&](const Staged staged, int width) {
      awaitClearing();
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        if (!staged.has(i)) continue;
        Vector<Width> share{};
        addScaled(share, staged.share(i), gradients[0]);
        addTo(sums + (thread.valueOffset + thread.channelOf(slice, 0) +
                      staged.pixel(i, width) * args.pixelStride()),
              share);
      }
    };
    // The three gradients take the sample's place in shared memory, so that they are stored side by side.
    const auto gather = [&](Staged& shared, int width) {
      const Staged staged = shared;
      float dots[4] = {};
      if (staged.touches() && hasChannels) {
#pragma unroll
        for (int i = 0; i < 4; ++i) {
#pragma unroll
          for (int part = 0; part < Parts; ++part)
            dots[i] = addDot(dots[i], gradients[part], widened(values[part].at(staged.pixel(i, width))));
        }
        if constexpr (Adds) add(staged, width);
        if (!staged.is(Staged::kStepsRight) || !staged.is(Staged::kStepsDown)) {
#pragma unroll
          for (int i = 0; i < 4; ++i) dots[i] = staged.has(i) ? dots[i] : 0;
        }
      }
      const Slopes slopes = sumSlopes(staged, dots, thread.lanes());
      __syncwarp();
      if (thread.lane() == 0)
        shared = staged.touches()
                     ? Staged{0, staged.weight * slopes.x, staged.weight * slopes.y, slopes.value}
                     : Staged{};
    };
    thread.template walk<false>(gather, [&](const Staged found, int sample, LevelSpan level) {
      const auto put = [&](float* address, float term) { *address = slice == 0 ? term : *address + term; };
      put(args.locationGradient + 2 * sample, found.right * level.width);
      put(args.locationGradient + 2 * sample + 1, found.lower * level.height);
      put(args.weightGradient + sample, found.weight);
    });
  }
  if (Adds) awaitClearing();
}

template <int Width, class T>
KsStatus run(const Args<T>& args, const KsCall& call) {
  const cudaStream_t stream = streamOf(call);
  const int vectors = args.channels / Width;
  Tiling whole{}, halved{};
  KS_TRY(whole.plan(args, vectors, args.channels * sizeof(T)));
  KS_TRY(halved.plan(args, vectors / 2, args.channels * sizeof(T)));
  const auto start = [&](auto kernel, const Tiling& tiling) {
    const LaunchShape shape = tiling.shape(args);
    kernel<<<shape.blocks, shape.threads, shape.sharedBytes, stream>>>(args, tiling, nullptr);
    return launchStatus();
  };
  const auto findSlopes = [&] {
    if constexpr (Width > 1) {
      // Two vectors to a lane halve the shuffles.
      if (vectors % (2 << halved.laneBits) == 0 && halved.splitBits == 0)
        return start(gatherSlopes<Width, 2, false, T>, halved);
    }
    return start(gatherSlopes<Width, 1, false, T>, whole);
  };
  if (isOrdered(call)) {
    KS_TRY(findSlopes());
    return sumInOrder(call);
  }
  return sumInto(args.valueGradient, args.values(), call, [&](float* sums) {
    if (2 * args.queries * args.levels * args.points < args.pixels)
      return launchBesideClearing(gatherSlopes<Width, 1, true, T>, whole.shape(args), stream, args, whole,
                                  sums);
    KS_TRY(addMerged(call, sums));
    return findSlopes();
  });
}

KsStatus workspaceSize(const KsCall* call, std::size_t* bytes) {
  return isOrdered(*call) ? roomForOrder(*call, bytes) : roomForSums<0>(call, bytes);
}

KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [&](const auto& args) {
    return holdsVectors<4>(args.channels, args.gradient, args.value, args.valueGradient)
               ? run<4>(args, *call)
               : run<1>(args, *call);
  });
}

}  // namespace

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, workspaceSize, launch};

}  // namespace ks::ms_deform_attn_backward
