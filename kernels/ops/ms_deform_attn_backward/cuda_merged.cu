// The value's gradient in deformable attention, with atomics merged in shared memory.
//
// With one atomic per corner, atomic throughput would bound the pass. But neighbouring queries sample the
// same pixels. A sample has two pairs of horizontally adjacent corners, and a block sorts the pairs of its
// samples by their left pixel, with a counting sort in shared memory. Sets of lanes then take equal segments
// of the sorted list. They accumulate a left and a right pixel in registers, from one load of the gradient
// for each pair, and issue an atomic only when they move past a pixel. The sort key is the pixel's position
// modulo a window. Pixels that collide on a key merge less well, but the result is still correct.
//
//   block   128 quads of neighbouring queries, for one level, one head and one batch item
//   warp    while sorting, 32 quads; while accumulating, 32 / lanes segments of the sorted pairs
//   lane    while sorting, the 8 pairs of one quad; while accumulating, Width channels of one segment
//
// A quad is up to four consecutive points of a level. The sort overlaps the zeroing of the sums on sm_90 and
// later, by programmatic dependent launch (sums.cuh).
//
// Alignment: the launcher chooses Width = 4 only if the rows of the gradient and of the sums are aligned for
// it, and reads a quad as vectors only if hasQuads allows it. Shared memory is accessed 16 bytes at a time.
#include "kernels/common/dense/sums.cuh"
#include "kernels/ops/ms_deform_attn/quads.cuh"
#include "kernels/ops/ms_deform_attn_backward/cuda_merged.cuh"

namespace ks::ms_deform_attn_backward {
namespace {

using ms_deform_attn::kQuad;
using ms_deform_attn::Quad;
using ms_deform_attn::StagedSample;

// There is one thread for each quad. A block of 256 would merge more atomics, but is slower overall.
constexpr int kThreads = 128;
constexpr int kThreadPairs = 2 * kQuad;
// The window has as many bins as the block has pairs.
constexpr int kWindow = 32;
static_assert(kWindow * kWindow == kThreadPairs * kThreads);
// Each row of the window is rotated by this many bins, so that a column of pixels has no bank conflicts.
constexpr int kSkew = 5;
// The number of loads that a lane has in flight.
constexpr int kInFlight = 4;

struct Plan {
  int lanes;       // that share a segment
  int levelQuads;  // for each query
  int tiles;       // blocks that cover the quads of one level, head and batch item
  bool loadsVectors;
};

// The part of the problem that this block takes.
struct Task {
  int level, head, tile, item;

  __device__ Task(const ms_deform_attn::Layout& args, int tiles)
      : level(blockIdx.x % args.levels),
        head((blockIdx.x / args.levels) % args.heads),
        tile((blockIdx.x / args.levels / args.heads) % tiles),
        item(blockIdx.x / args.levels / args.heads / tiles) {}
};

// Two adjacent corners of one sample. It adds `left` times the gradient of a row to `pixel`, and `right`
// times that to the next pixel. At a level's edge, the one corner that is inside counts as the left one.
struct alignas(16) Pair {
  unsigned pixel;  // as an offset in the sums of one batch item and head
  unsigned code;   // (2 * the row's offset in the gradient) + whether there is a right corner
  float left, right;
};

// The bins are dead once every pair knows its place, so the pairs overwrite them.
union Shared {
  Vector<kThreadPairs, int> bins[kThreads];
  Pair pairs[kThreadPairs * kThreads];
};

// Replaces the bins' counts by their exclusive prefix sum, and returns the total.
__device__ int scanBins(Shared& shared) {
  __shared__ int warpTotals[kThreads / kWarp];
  const Vector<kThreadPairs, int> counts = shared.bins[threadIdx.x];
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
  Vector<kThreadPairs, int> begins;
#pragma unroll
  for (int i = 0; i < kThreadPairs; begin += counts.data[i++]) begins.data[i] = begin;
  shared.bins[threadIdx.x] = begins;
  __syncthreads();
  return total;
}

// Reads the samples of a row's level from point `first` on. Those past the level's last point lie outside.
template <class S>
__device__ void readQuad(const S& args, bool loadsVectors, int query, int row, int index, LevelSpan level,
                         int first, Sample (&samples)[kQuad]) {
  const int sample = (((row * args.levels) + index) * args.points) + first;
  const auto anchor = args.anchorOf(query, index, level);
  if (loadsVectors) {
    const Quad quad = Quad::load<false>(args, sample);
    const auto normaliser =
        quadNormaliser(args, row, {}, quad.scores, ((index * args.points) + first) / kQuad);
#pragma unroll
    for (int i = 0; i < kQuad; ++i) samples[i] = quad.sample(i, anchor, normaliser);
    return;
  }
  const auto normaliser = args.normaliserOf(row);
#pragma unroll
  for (int i = 0; i < kQuad; ++i)
    samples[i] = first + i < args.points ? sampleAt(args, sample + i, anchor, normaliser) : Sample{NAN};
}

// Fills shared.pairs with the pairs of all threads' samples, and returns their number.
__device__ int sortPairs(Shared& shared, const Sample (&samples)[kQuad], bool valid, unsigned rowOffset,
                         unsigned pixelStride, LevelSpan level) {
  int* const bins = shared.bins[0].data;
  shared.bins[threadIdx.x] = {};
  __syncthreads();
  StagedSample staged[kQuad];
  int binOf[kThreadPairs], places[kThreadPairs];
#pragma unroll
  for (int i = 0; i < kThreadPairs; ++i) {
    const StagedSample& sample = staged[i / 2] = StagedSample::at(samples[i / 2], level);
    const unsigned x = max(__float2int_rd((samples[i / 2].u * level.width) - 0.5F), 0);
    const unsigned y =
        static_cast<unsigned>(__float2int_rd((samples[i / 2].v * level.height) - 0.5F)) + (i % 2);
    binOf[i] = ((y % kWindow) * kWindow) + ((x + (kSkew * y)) % kWindow);
    const bool inside =
        sample.is(StagedSample::kStepsDown) || sample.is(StagedSample::kUpperOutside) == (i % 2 == 1);
    places[i] = valid && sample.touches() && inside ? atomicAdd(bins + binOf[i], 1) : -1;
  }
  __syncthreads();
  const int count = scanBins(shared);
#pragma unroll
  for (int i = 0; i < kThreadPairs; ++i) {
    if (places[i] >= 0) places[i] += bins[binOf[i]];
  }
  __syncthreads();
#pragma unroll
  for (int i = 0; i < kThreadPairs; ++i) {
    const StagedSample& sample = staged[i / 2];
    const int corner = 2 * (i % 2);
    const float right = sample.cornerWeight(corner + 1);
    if (places[i] >= 0)
      shared.pairs[places[i]] = {sample.pixel(corner, level.width) * pixelStride,
                                 (2 * rowOffset) + sample.is(StagedSample::kStepsRight),
                                 sample.is(StagedSample::kLeftOutside) ? right : sample.cornerWeight(corner),
                                 right};
  }
  __syncthreads();
  return count;
}

// The sums of two adjacent pixels, which slide along a segment.
template <int Width>
struct SlidingSums {
  float* sums;
  unsigned pixelStride, pixel;
  Vector<Width> left{}, right{};
  unsigned hasRight = 0;  // in its lowest bit

  // Adds the sums that `next` leaves behind to global memory.
  __device__ __forceinline__ void moveTo(unsigned next) {
    const bool slides = next == pixel + pixelStride;
    atomicAddVector(sums + pixel, left);
    if (!slides && hasRight % 2 != 0) atomicAddVector(sums + (pixel + pixelStride), right);
#pragma unroll
    for (int i = 0; i < Width; ++i) {
      left.data[i] = slides ? right.data[i] : 0;
      right.data[i] = 0;
    }
    hasRight = 0;
    pixel = next;
  }

  __device__ __forceinline__ void add(const Pair& pair, const Vector<Width>& gradient) {
    if (pair.pixel != pixel) moveTo(pair.pixel);
    addScaled(left, pair.left, gradient);
    if (pair.code % 2 != 0) addScaled(right, pair.right, gradient);
    hasRight |= pair.code;
  }
};

// Accumulates `Width` channels of a segment. `gradient` and `sums` point to those channels.
template <int Width, class T>
__device__ void addSegment(const Pair* pair, const Pair* end, const T* gradient, float* sums,
                           unsigned pixelStride) {
  const auto load = [&](const Pair& of) { return loadReadOnly<Width>(gradient + (of.code / 2)); };
  SlidingSums<Width> sliding{sums, pixelStride, pair->pixel};
#pragma unroll 1
  for (; end - pair >= kInFlight; pair += kInFlight) {
    Pair batch[kInFlight];
    Vector<Width, T> loaded[kInFlight];
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) loaded[i] = load(batch[i] = pair[i]);
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) sliding.add(batch[i], widened(loaded[i]));
  }
#pragma unroll 1
  for (; pair < end; ++pair) {
    const Pair last = *pair;
    sliding.add(last, widened(load(last)));
  }
  sliding.moveTo(sliding.pixel);
}

// @tparam Width The number of elements in one vector access: 4 if the tensors are aligned for it, or else 1.
// @tparam T The element type: float, Half or BFloat16.
// @tparam S GivenSamples or FusedSamples.
template <int Width, class T, class S>
__global__ void __launch_bounds__(kThreads, 8)
    msDeformAttnBackwardValueKernel(Args<T, S> args, Plan plan, float* sums) {
  __shared__ Shared shared;
  const Task task(args, plan.tiles);
  const LevelSpan level = findLevel(args, task.level);
  const int quad = (task.tile * kThreads) + threadIdx.x;
  const int rank = plan.levelQuads == 1 ? quad : quad / plan.levelQuads;
  const int query = (task.item * args.queries) + ms_deform_attn::queryAt(args, min(rank, args.queries - 1));
  const int row = (query * args.heads) + task.head;
  Sample samples[kQuad];
  readQuad(args, plan.loadsVectors, query, row, task.level, level, (quad - (rank * plan.levelQuads)) * kQuad,
           samples);
  const unsigned pixelStride = args.pixelStride();
  const int count = sortPairs(shared, samples, rank < args.queries, row * args.channels, pixelStride, level);
  gridDependencySync();

  // An odd length puts the segments of a warp in different banks.
  const int length = divideUp(count * plan.lanes, kThreads) | 1;
  const int begin = (threadIdx.x / plan.lanes) * length, end = min(begin + length, count);
  if (begin >= end) return;
  sums += (task.item * args.pixels * args.pixelStride()) + (task.head * args.channels);
  for (int c = (threadIdx.x % plan.lanes) * Width; c < args.channels; c += plan.lanes * Width)
    addSegment<Width>(shared.pairs + begin, shared.pairs + end, args.gradient + c, sums + c, pixelStride);
}

template <class T, class S>
KsStatus run(const Args<T, S>& args, float* sums, cudaStream_t stream) {
  const bool wide = canVectorise<4>(args.channels, args.gradient, sums);
  const int levelQuads = divideUp(args.points, kQuad);
  const Plan plan{lanesFor(args.channels / (wide ? 4 : 1)), levelQuads,
                  divideUp(args.queries * levelQuads, kThreads), hasQuads(args)};
  return launchProgrammaticDependent(
      wide ? msDeformAttnBackwardValueKernel<4, T, S> : msDeformAttnBackwardValueKernel<1, T, S>,
      {args.batch * plan.tiles * args.heads * args.levels, kThreads}, stream, args, plan, sums);
}

}  // namespace

template <bool Fused>
KsStatus accumulateValueGradient(const KsCall& call, float* sums) {
  return withSamples<Args, Fused>(call, [&](const auto& args) { return run(args, sums, streamOf(call)); });
}

template KsStatus accumulateValueGradient<false>(const KsCall&, float*);
template KsStatus accumulateValueGradient<true>(const KsCall&, float*);

}  // namespace ks::ms_deform_attn_backward
