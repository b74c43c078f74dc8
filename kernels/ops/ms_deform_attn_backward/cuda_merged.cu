// One atomic for each corner would bound the pass. So a block sorts the corners of neighbouring samples by
// pixel, in shared memory; sets of lanes take equal stretches of them, and add a sum when the pixel changes.
// The sort's key is the place in a window that wraps round. Pixels that share a key merge less, and no more.
#include "kernels/common/dense/sums.cuh"
#include "kernels/ops/ms_deform_attn/staging.cuh"
#include "kernels/ops/ms_deform_attn_backward/cuda_merged.cuh"

namespace ks::ms_deform_attn_backward {
namespace {

using ms_deform_attn::StagedSample;

// One for each sample. With 512 there are fewer atomics, but the whole is slower.
constexpr int kThreads = 256;

// A block works on one level, for one head of one item of the batch.
struct Task {
  int level, head, tile, item;

  __device__ Task(const ms_deform_attn::Samples& args, int tiles)
      : level(blockIdx.x % args.levels),
        head(blockIdx.x / args.levels % args.heads),
        tile(blockIdx.x / args.levels / args.heads % tiles),
        item(blockIdx.x / args.levels / args.heads / tiles) {}
};

constexpr int kWindow = 32;
constexpr int kBins = kWindow * kWindow;
constexpr int kBinsPerThread = kBins / kThreads;
// Each row of the window is turned by this many banks.
constexpr int kSkew = 5;
// Loads under way in a lane. Eight cost more in registers than they gain.
constexpr int kInFlight = 4;

struct alignas(16) Term {
  int pixel, row;
  float weight;
};

// Turns counts into where each slot's terms begin, and returns their sum.
__device__ int scanBins(int* bins) {
  __shared__ int warpTotals[kThreads / kWarp];
  auto& threadBins = reinterpret_cast<Vector<kBinsPerThread, int>*>(bins)[threadIdx.x];
  const Vector<kBinsPerThread, int> counts = threadBins;
  int sum = 0;
#pragma unroll
  for (const int count : counts.data) sum += count;
  int begin = warpInclusiveSum(sum);
  if (laneId() == kWarp - 1) warpTotals[warpId()] = begin;
  __syncthreads();
  begin -= sum;
  int total = 0;
#pragma unroll
  for (int warp = 0; warp < kThreads / kWarp; ++warp) {
    if (warp == warpId()) begin += total;
    total += warpTotals[warp];
  }
  Vector<kBinsPerThread, int> begins;
#pragma unroll
  for (int i = 0; i < kBinsPerThread; begin += counts.data[i++]) begins.data[i] = begin;
  threadBins = begins;
  __syncthreads();
  return total;
}

template <int Width, class T>
__global__ void __launch_bounds__(kThreads)
    msDeformAttnBackwardValueKernel(Args<T> args, int lanes, int tiles, float* sums) {
  __shared__ alignas(16) int bins[kBins];
  __shared__ Term terms[4 * kThreads];
  reinterpret_cast<Vector<kBinsPerThread, int>*>(bins)[threadIdx.x] = {};
  const Task task(args, tiles);
  const LevelSpan level = findLevel(args, task.level);
  const int rank = task.tile * kThreads + threadIdx.x;
  const int query = ms_deform_attn::queryAt(args, min(rank / args.points, args.queries - 1));
  const int row = (task.item * args.queries + query) * args.heads + task.head;
  const int sample = (row * args.levels + task.level) * args.points + rank % args.points;
  const StagedSample staged =
      StagedSample::at(__ldg(args.locations + 2 * sample), __ldg(args.locations + 2 * sample + 1),
                       __ldg(args.weights + sample), level);
  const int first = staged.pixel(0, level.width) - level.start;
  const int y = first / level.width, x = first - y * level.width;
  __syncthreads();

  int binOf[4], rankInBin[4];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const int down = i >= 2 && staged.is(StagedSample::kStepsDown),
              across = i % 2 == 1 && staged.is(StagedSample::kStepsRight);
    binOf[i] = unsigned(y + down) % kWindow * kWindow + unsigned(x + across + kSkew * (y + down)) % kWindow;
    rankInBin[i] = rank < args.queries * args.points && staged.touches() && staged.has(i)
                       ? atomicAdd(bins + binOf[i], 1)
                       : -1;
  }
  __syncthreads();
  const int count = scanBins(bins);
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if (rankInBin[i] >= 0)
      terms[bins[binOf[i]] + rankInBin[i]] = {staged.pixel(i, level.width), row, staged.cornerWeight(i)};
  }
  __syncthreads();
  gridDependencySync();

  const int length = divideUp(count * lanes, kThreads);
  const int begin = threadIdx.x / lanes * length, end = min(begin + length, count);
  if (begin >= end) return;
  sums += task.item * args.pixels * args.pixelStride() + task.head * args.channels;
  for (int c = threadIdx.x % lanes * Width; c < args.channels; c += lanes * Width) {
    const StridedVectors<Width, T> gradients{args.gradient + c, args.channels};
    Vector<Width> sum{};
    int pixel = terms[begin].pixel;
    for (int at = begin; at < end; at += kInFlight) {
      Term batch[kInFlight];
      Vector<Width, T> loaded[kInFlight];
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) {
        batch[i] = terms[min(at + i, end - 1)];
        loaded[i] = gradients.at(batch[i].row);
      }
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) {
        if (batch[i].pixel != pixel) {
          atomicAddVector(sums + (pixel * args.pixelStride() + c), sum);
          sum = {};
          pixel = batch[i].pixel;
        }
        if (at + i < end) addScaled(sum, batch[i].weight, widened(loaded[i]));
      }
    }
    atomicAddVector(sums + (pixel * args.pixelStride() + c), sum);
  }
}

}  // namespace

KsStatus accumulateValueGradient(const KsCall& call, float* sums) {
  return withArgs<Args>(call, [&](const auto& args) {
    using T = std::remove_pointer_t<decltype(args.valueGradient)>;
    const bool wide = canVectorise<4>(args.channels, args.gradient, sums);
    const int tiles = divideUp(args.queries * args.points, kThreads);
    return launchProgrammaticDependent(
        wide ? msDeformAttnBackwardValueKernel<4, T> : msDeformAttnBackwardValueKernel<1, T>,
        {args.batch * tiles * args.heads * args.levels, kThreads}, streamOf(call), args,
        lanesFor(args.channels / (wide ? 4 : 1)), tiles, sums);
  });
}

}  // namespace ks::ms_deform_attn_backward
