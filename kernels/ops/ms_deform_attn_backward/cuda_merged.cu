// One atomic for each corner would bound the pass. So a block sorts the corners of neighbouring samples by
// pixel, in shared memory; sets of lanes take equal stretches of them, and add a sum when the pixel changes.
// The sort's key is the place in a window that wraps round. Pixels that share a key merge less, and no more.
#include "kernels/common/dense/sums.cuh"
#include "kernels/ops/ms_deform_attn/staging.cuh"
#include "kernels/ops/ms_deform_attn_backward/cuda_merged.cuh"

namespace ks::ms_deform_attn_backward {
namespace {

using ms_deform_attn::Staged;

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
constexpr int kSlots = kWindow * kWindow;
constexpr int kOwnSlots = kSlots / kThreads;
// Each row of the window is turned by this many banks.
constexpr int kSkew = 5;
// Loads under way in a lane. Eight cost more in registers than they gain.
constexpr int kAhead = 4;

struct alignas(16) Term {
  int pixel, row;
  float share;
};

// Turns counts into where each slot's terms begin, and returns their sum.
__device__ int placeSlots(int* slots) {
  __shared__ int warpTotals[kThreads / kWarp];
  auto& own = reinterpret_cast<Vector<kOwnSlots, int>*>(slots)[threadIdx.x];
  const Vector<kOwnSlots, int> counts = own;
  int sum = 0;
#pragma unroll
  for (const int count : counts.lane) sum += count;
  int begin = warpRunningSum(sum);
  if (laneId() == kWarp - 1) warpTotals[warpId()] = begin;
  __syncthreads();
  begin -= sum;
  int total = 0;
#pragma unroll
  for (int warp = 0; warp < kThreads / kWarp; ++warp) {
    if (warp == warpId()) begin += total;
    total += warpTotals[warp];
  }
  Vector<kOwnSlots, int> begins;
#pragma unroll
  for (int i = 0; i < kOwnSlots; begin += counts.lane[i++]) begins.lane[i] = begin;
  own = begins;
  __syncthreads();
  return total;
}

template <int Width, class T>
__global__ void __launch_bounds__(kThreads) mergeAndAdd(Args<T> args, int lanes, int tiles, float* sums) {
  __shared__ alignas(16) int slots[kSlots];
  __shared__ Term terms[4 * kThreads];
  reinterpret_cast<Vector<kOwnSlots, int>*>(slots)[threadIdx.x] = {};
  const Task task(args, tiles);
  const LevelSpan level = findLevel(args, task.level);
  const int own = task.tile * kThreads + threadIdx.x;
  const int query = ms_deform_attn::queryAt(args, min(own / args.points, args.queries - 1));
  const int row = (task.item * args.queries + query) * args.heads + task.head;
  const int sample = (row * args.levels + task.level) * args.points + own % args.points;
  const Staged staged = Staged::at(__ldg(args.locations + 2 * sample), __ldg(args.locations + 2 * sample + 1),
                                   __ldg(args.weights + sample), level);
  const int first = staged.pixel(0, level.width) - level.start;
  const int y = first / level.width, x = first - y * level.width;
  __syncthreads();

  int slotOf[4], place[4];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const int down = i >= 2 && staged.is(Staged::kStepsDown),
              across = i % 2 == 1 && staged.is(Staged::kStepsRight);
    slotOf[i] = unsigned(y + down) % kWindow * kWindow + unsigned(x + across + kSkew * (y + down)) % kWindow;
    place[i] = own < args.queries * args.points && staged.touches() && staged.has(i)
                   ? atomicAdd(slots + slotOf[i], 1)
                   : -1;
  }
  __syncthreads();
  const int count = placeSlots(slots);
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if (place[i] >= 0)
      terms[slots[slotOf[i]] + place[i]] = {staged.pixel(i, level.width), row, staged.share(i)};
  }
  __syncthreads();
  awaitClearing();

  const int length = divideUp(count * lanes, kThreads);
  const int begin = threadIdx.x / lanes * length, end = min(begin + length, count);
  if (begin >= end) return;
  sums += task.item * args.pixels * args.pixelStride() + task.head * args.channels;
  for (int c = threadIdx.x % lanes * Width; c < args.channels; c += lanes * Width) {
    const Column<Width, T> gradients{args.gradient + c, args.channels};
    Vector<Width> sum{};
    int pixel = terms[begin].pixel;
    for (int at = begin; at < end; at += kAhead) {
      Term batch[kAhead];
      Vector<Width, T> loaded[kAhead];
#pragma unroll
      for (int i = 0; i < kAhead; ++i) {
        batch[i] = terms[min(at + i, end - 1)];
        loaded[i] = gradients.at(batch[i].row);
      }
#pragma unroll
      for (int i = 0; i < kAhead; ++i) {
        if (batch[i].pixel != pixel) {
          addTo(sums + (pixel * args.pixelStride() + c), sum);
          sum = {};
          pixel = batch[i].pixel;
        }
        if (at + i < end) addScaled(sum, batch[i].share, widened(loaded[i]));
      }
    }
    addTo(sums + (pixel * args.pixelStride() + c), sum);
  }
}

}  // namespace

KsStatus addMerged(const KsCall& call, float* sums) {
  return withArgs<Args>(call, [&](const auto& args) {
    using T = std::remove_pointer_t<decltype(args.valueGradient)>;
    const bool wide = holdsVectors<4>(args.channels, args.gradient, sums);
    const int tiles = divideUp(args.queries * args.points, kThreads);
    return launchBesideClearing(wide ? mergeAndAdd<4, T> : mergeAndAdd<1, T>,
                                {args.batch * tiles * args.heads * args.levels, kThreads}, streamOf(call),
                                args, lanesFor(args.channels / (wide ? 4 : 1)), tiles, sums);
  });
}

}  // namespace ks::ms_deform_attn_backward
