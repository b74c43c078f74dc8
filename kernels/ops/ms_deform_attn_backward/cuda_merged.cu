// The value's gradient in deformable attention, with atomics merged in shared memory.
//
// With one atomic per corner, atomic throughput would bound the pass. But neighbouring queries sample the
// same pixels. So a block sorts the corners of 256 neighbouring samples by pixel, with a counting sort in
// shared memory. Sets of lanes then take equal segments of the sorted list, accumulate in registers, and
// issue an atomic only when the pixel changes. The sort key is the pixel's position modulo a 32x32 window.
// Pixels that collide on a key merge less well, but the result is still correct.
//
//   block   256 samples of neighbouring queries, for one level, one head and one batch item
//   warp    while sorting, 32 samples; while accumulating, 32 / lanes segments of the sorted corners
//   lane    while sorting, the 4 corners of one sample; while accumulating, Width channels of one segment
//
// The sort overlaps the zeroing of the sums on sm_90 and later, by programmatic dependent launch (sums.cuh).
//
// Alignment: the launcher chooses Width = 4 only if the rows of the gradient and of the sums are aligned for
// it. The bins and the terms in shared memory are accessed 16 bytes at a time.
#include "kernels/common/dense/sums.cuh"
#include "kernels/ops/ms_deform_attn/staging.cuh"
#include "kernels/ops/ms_deform_attn_backward/cuda_merged.cuh"

namespace ks::ms_deform_attn_backward {
namespace {

using ms_deform_attn::StagedSample;

// There is one thread for each sample. A block of 512 would merge more atomics, but is slower overall.
constexpr int kThreads = 256;

// The part of the problem that this block takes.
struct Task {
  int level, head, tile, item;

  __device__ Task(const ms_deform_attn::Samples& args, int tiles)
      : level(blockIdx.x % args.levels),
        head((blockIdx.x / args.levels) % args.heads),
        tile((blockIdx.x / args.levels / args.heads) % tiles),
        item(blockIdx.x / args.levels / args.heads / tiles) {}
};

constexpr int kWindow = 32;
constexpr int kBins = kWindow * kWindow;
constexpr int kBinsPerThread = kBins / kThreads;
// Each row of the window is rotated by this many bins, so that a column of pixels has no bank conflicts.
constexpr int kSkew = 5;
// The number of loads that a lane has in flight. Eight cost more in registers than they gain.
constexpr int kInFlight = 4;

// One corner of one sample. It adds `weight` times the gradient of `row` to `pixel`.
struct alignas(16) Term {
  int pixel, row;
  float weight;
};
static_assert(sizeof(Term) == 16 && sizeof(Vector<kBinsPerThread, int>) == 16,
              "a term, and a thread's bins, are each one 16-byte access");

// Replaces the bins' counts by their exclusive prefix sum, and returns the total.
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

// `lanes` lanes share a segment, and `tiles` blocks cover the samples of one level, head and batch item.
// @tparam Width The number of elements in one vector access: 4 if the tensors are aligned for it, or else 1.
// @tparam T The element type: float, Half or BFloat16.
template <int Width, class T>
__global__ void __launch_bounds__(kThreads)
    msDeformAttnBackwardValueKernel(Args<T> args, int lanes, int tiles, float* sums) {
  __shared__ alignas(16) int bins[kBins];
  __shared__ Term terms[4 * kThreads];
  reinterpret_cast<Vector<kBinsPerThread, int>*>(bins)[threadIdx.x] = {};
  const Task task(args, tiles);
  const LevelSpan level = findLevel(args, task.level);
  const int rank = (task.tile * kThreads) + threadIdx.x;
  const int query = ms_deform_attn::queryAt(args, min(rank / args.points, args.queries - 1));
  const int row = (((task.item * args.queries) + query) * args.heads) + task.head;
  const int sample = (((row * args.levels) + task.level) * args.points) + (rank % args.points);
  const StagedSample staged =
      StagedSample::at(__ldg(args.locations + (2 * sample)), __ldg(args.locations + (2 * sample) + 1),
                       __ldg(args.weights + sample), level);
  const int first = staged.pixel(0, level.width) - level.start;
  const int y = first / level.width, x = first - (y * level.width);
  __syncthreads();

  int binOf[4], rankInBin[4];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const int down = i >= 2 && staged.is(StagedSample::kStepsDown),
              across = i % 2 == 1 && staged.is(StagedSample::kStepsRight);
    binOf[i] =
        ((unsigned(y + down) % kWindow) * kWindow) + (unsigned(x + across + (kSkew * (y + down))) % kWindow);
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
  const int begin = (threadIdx.x / lanes) * length, end = min(begin + length, count);
  if (begin >= end) return;
  sums += (task.item * args.pixels * args.pixelStride()) + (task.head * args.channels);
  for (int c = (threadIdx.x % lanes) * Width; c < args.channels; c += lanes * Width) {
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
          atomicAddVector(sums + ((pixel * args.pixelStride()) + c), sum);
          sum = {};
          pixel = batch[i].pixel;
        }
        if (at + i < end) addScaled(sum, batch[i].weight, widened(loaded[i]));
      }
    }
    atomicAddVector(sums + ((pixel * args.pixelStride()) + c), sum);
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
