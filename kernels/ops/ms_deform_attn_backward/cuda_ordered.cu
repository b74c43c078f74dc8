// A stable sort lists the samples by their first pixel. A pixel's samples are then in two runs of that list,
// one for its own row and one for the row above, and the thread that owns an element adds them up in the
// list's order.
#include "kernels/common/dense/elements.cuh"
#include "kernels/common/pair_sort.cuh"
#include "kernels/ops/ms_deform_attn_backward/cuda_ordered.cuh"

namespace ks::ms_deform_attn_backward {
namespace {

using Key = unsigned long long;

// A key counts pixels through each head of each item in turn. Samples that touch none come last.
template <class T>
struct MsDeformAttnBackwardSortKeys {
  Args<T> args;
  Key* keys;
  int* samples;

  __device__ void operator()(int row, int within, std::size_t sample) const {
    const LevelSpan level = findLevel(args, within / args.points);
    const int pixel = firstInside(args.cornersOf(sample, level));
    const int plane = row / (args.queries * args.heads) * args.heads + row % args.heads;
    keys[sample] =
        pixel < 0 ? args.batch * args.heads * args.pixels : plane * args.pixels + level.start + pixel;
    samples[sample] = sample;
  }
};

template <int Width, class T>
struct MsDeformAttnBackwardValueOrdered {
  Args<T> args;
  const Key* keys;
  const int* samples;
  int count;

  __device__ int lowerBound(Key key, int low) const {
    for (int high = count; low < high;) {
      const int middle = low + (high - low) / 2;
      if (keys[middle] < key) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  // `row` counts the value's rows of channels. Padding lies in no level, and a pixel may lie in several.
  __device__ void operator()(int row, int vector, std::size_t element) const {
    const int valuePixel = row / args.heads % args.pixels;
    const int plane = row / args.heads / args.pixels * args.heads + row % args.heads;
    Vector<Width> sum{};
    LevelSpan level{};
    for (int index = 0; index < args.levels; ++index) {
      level = levelAfter(args, index, level);
      if (valuePixel >= level.start && valuePixel < level.end())
        addLevel(sum, index, level, plane * args.pixels + level.start, valuePixel - level.start, vector);
    }
    storeNarrowed(args.valueGradient + element * Width, sum);
  }

  // `origin` is the key of the level's first pixel.
  __device__ void addLevel(Vector<Width>& sum, int index, LevelSpan level, int origin, int pixel,
                           int vector) const {
    int at = 0;
    for (int last = pixel >= level.width ? pixel - level.width : pixel; last <= pixel; last += level.width) {
      for (at = lowerBound(origin + max(last - 1, 0), at);
           at < count && keys[at] <= static_cast<Key>(origin + last); ++at) {
        const int sample = samples[at];
        if (args.starts != nullptr && sample / args.points % args.levels != index) continue;
        const Corners corners = args.cornersOf(sample, level);
        const T* gradient =
            args.gradient + sample / (args.levels * args.points) * args.channels + vector * Width;
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          if (corners.pixel[i] == pixel)
            addScaled(sum, args.weights[sample] * corners.weight[i], loadWidened<Width>(gradient));
        }
      }
    }
  }
};

template <class T>
KsStatus run(const Args<T>& args, const KsCall& call) {
  const cudaStream_t stream = streamOf(call);
  WorkspaceAllocator allocator(call.workspace);
  PairSort sort;
  KS_TRY(sort.allocate(allocator, args.rows() * args.levels * args.points));
  KS_TRY(allocator.fits(call));
  KS_TRY(forEachElement(args.rows(), args.levels * args.points, stream,
                        MsDeformAttnBackwardSortKeys<T>{args, sort.keys[0], sort.values[0]}));
  const int rows = args.batch * args.pixels * args.heads;
  const int* sorted = nullptr;
  KS_TRY(sort.run(bitsFor(rows + 1), stream, &sorted));
  const Key* keys = sort.keys[sorted == sort.values[0] ? 0 : 1];
  if (canVectorise<4>(args.channels, args.gradient, args.valueGradient))
    return forEachElement(rows, args.channels / 4, stream,
                          MsDeformAttnBackwardValueOrdered<4, T>{args, keys, sorted, sort.count});
  return forEachElement(rows, args.channels, stream,
                        MsDeformAttnBackwardValueOrdered<1, T>{args, keys, sorted, sort.count});
}

}  // namespace

KsStatus orderedWorkspaceSize(const KsCall& call, std::size_t* bytes) {
  KS_TRY(checkSizes(call));
  const ms_deform_attn::Samples args(call.inputs + 1);
  WorkspaceAllocator allocator(nullptr);
  KS_TRY(PairSort().allocate(allocator, args.rows() * args.levels * args.points));
  *bytes = allocator.used();
  return kOk;
}

KsStatus orderedValueGradient(const KsCall& call) {
  return withArgs<Args>(call, [&](const auto& args) { return run(args, call); });
}

}  // namespace ks::ms_deform_attn_backward
