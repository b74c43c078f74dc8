// The tuned variant. One kernel gathers as the forward pass does, for the gradients of the locations and
// weights. The value's gradient is bound by its atomics, so a second kernel merges them: a block chains the
// corners of neighbouring queries by pixel, in shared memory, and adds each chain's sum once. Where samples
// are too few to meet, the first kernel adds for itself.
#include "kernels/common/dense/elements.cuh"
#include "kernels/ops/ms_deform_attn_backward/cuda_ordered.cuh"

namespace ks::ms_deform_attn_backward {
namespace {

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

template <int Width, bool Adds, class T>
__global__ void __launch_bounds__(kThreads) gatherSlopes(Args<T> args, int lanes, int tiles, float* sums) {
  const Task task(args, tiles);
  const LevelSpan level = findLevel(args, task.level);
  const int query = (task.tile * kThreads + threadIdx.x) / lanes;
  const bool real = query < args.queries;  // spare lanes stay for the shuffles
  const int row = (task.item * args.queries + min(query, args.queries - 1)) * args.heads + task.head;
  const int lane = threadIdx.x % lanes;
  const int offset = (task.item * args.pixels + level.start) * args.pixelStride() + task.head * args.channels;
#pragma unroll 2
  for (int point = 0; point < args.points; ++point) {
    const int sample = (row * args.levels + task.level) * args.points + point;
    const Corners corners = args.cornersOf(sample, level);
    const float weight = args.weights[sample];
    float dots[4] = {};
#pragma unroll 1
    for (int c = lane * Width; c < args.channels; c += lanes * Width) {
      const auto gradient = loadWidened<Width>(args.gradient + row * args.channels + c);
      Vector<Width> values[4];
#pragma unroll
      for (int i = 0; i < 4; ++i)  // always, so that no branch keeps the loads apart
        values[i] =
            loadWidened<Width>(args.value + offset + max(corners.pixel[i], 0) * args.pixelStride() + c);
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        if (corners.pixel[i] < 0) continue;
        dots[i] = addDot(dots[i], gradient, values[i]);
        if (!Adds || !real) continue;
        Vector<Width> share{};
        addScaled(share, weight * corners.weight[i], gradient);
        addTo(sums + offset + corners.pixel[i] * args.pixelStride() + c, share);
      }
    }
    const Slopes own = slopesOf(corners, dots);
    const Slopes all{sumOverLanes(own.value, lanes), sumOverLanes(own.x, lanes), sumOverLanes(own.y, lanes)};
    if (real && lane == 0) args.store(sample, level, weight, all);
  }
}

constexpr int kLinks = 4 * kThreads;
constexpr int kSlotBits = 11;
constexpr int kSlots = 1 << kSlotBits;
static_assert(kSlots >= 2 * kLinks);

// A corner, in its pixel's chain.
struct alignas(8) Link {
  float share;
  short next;   // or -1
  short query;  // from the block's first
};

// A hash table from pixels to their chains.
struct Chains {
  int pixels[kSlots];
  int heads[kSlots];
  Link links[kLinks];
  short used[kLinks];
  int count;

  __device__ void clear() {
    for (int slot = threadIdx.x; slot < kSlots; slot += kThreads) pixels[slot] = heads[slot] = -1;
    if (threadIdx.x == 0) count = 0;
  }

  __device__ void add(int link, int pixel, float share, int query) {
    unsigned slot = pixel * 2654435761U >> (32 - kSlotBits);
    for (;; slot = (slot + 1) % kSlots) {
      const int owner = atomicCAS(pixels + slot, -1, pixel);
      if (owner < 0) used[atomicAdd(&count, 1)] = slot;
      if (owner < 0 || owner == pixel) break;
    }
    links[link] = {share, static_cast<short>(atomicExch(heads + slot, link)), static_cast<short>(query)};
  }
};

template <int Width, class T>
__global__ void __launch_bounds__(kThreads) addMerged(Args<T> args, int lanes, int tiles, float* sums) {
  __shared__ Chains chains;
  chains.clear();
  const Task task(args, tiles);
  const LevelSpan level = findLevel(args, task.level);
  const int firstQuery = task.tile * kThreads / args.points;
  const int firstRow = (task.item * args.queries + firstQuery) * args.heads + task.head;
  __syncthreads();

  if (const int own = task.tile * kThreads + threadIdx.x; own < args.queries * args.points) {
    const int query = own / args.points - firstQuery;
    const int sample =
        ((firstRow + query * args.heads) * args.levels + task.level) * args.points + own % args.points;
    const Corners corners = args.cornersOf(sample, level);
    const float weight = args.weights[sample];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (corners.pixel[i] >= 0)
        chains.add(i * kThreads + threadIdx.x, corners.pixel[i], weight * corners.weight[i], query);
    }
  }
  __syncthreads();

  sums += (task.item * args.pixels + level.start) * args.pixelStride() + task.head * args.channels;
  for (int chain = threadIdx.x / lanes; chain < chains.count; chain += kThreads / lanes) {
    const int slot = chains.used[chain];
    for (int c = threadIdx.x % lanes * Width; c < args.channels; c += lanes * Width) {
      const T* gradient = args.gradient + firstRow * args.channels + c;
      Vector<Width> sum{};
      for (int at = chains.heads[slot]; at >= 0;) {
        const Link link = chains.links[at];
        addScaled(sum, link.share, loadWidened<Width>(gradient + link.query * args.pixelStride()));
        at = link.next;
      }
      addTo(sums + chains.pixels[slot] * args.pixelStride() + c, sum);
    }
  }
}

template <int Width, class T>
KsStatus run(const Args<T>& args, const KsCall& call) {
  const int lanes = lanesFor(args.channels / Width);
  const auto start = [&](auto kernel, int threadsOfQuery, float* sums) {
    const int tiles = divideUp<std::int64_t>(std::int64_t{args.queries} * threadsOfQuery, kThreads);
    kernel<<<args.batch * tiles * args.heads * args.levels, kThreads, 0, streamOf(call)>>>(args, lanes, tiles,
                                                                                           sums);
    return launchStatus();
  };
  if (isOrdered(call)) {
    KS_TRY(start(gatherSlopes<Width, false, T>, lanes, nullptr));
    return sumInOrder(call);
  }
  return sumInto(args.valueGradient, args.values(), call, [&](float* sums) {
    if (args.queries * args.levels * args.points < args.pixels)
      return start(gatherSlopes<Width, true, T>, lanes, sums);
    KS_TRY(start(addMerged<Width, T>, args.points, sums));
    return start(gatherSlopes<Width, false, T>, lanes, nullptr);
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
