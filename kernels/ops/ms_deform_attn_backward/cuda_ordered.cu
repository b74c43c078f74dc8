// The value's gradient in deformable attention, computed deterministically by turning the scatter into a
// gather.
//
// A stable radix sort lists the samples by their first corner. The samples that touch a pixel are then in two
// short ranges of that list: one for the pixel's own image row, and one for the row above. The thread that
// owns an element finds both by binary search, and adds them in the list's order.
//
//           writing the keys             summing
//   block   256 consecutive samples      256 consecutive vectors of the value's gradient
//   warp    32 consecutive samples       32 consecutive vectors, so its stores are coalesced
//   lane    one sample                   Width channels of one head of one pixel
//
// Alignment: `run` chooses Width = 4 only if the rows of both gradients are aligned for it.
#include "kernels/common/dense/elements.cuh"
#include "kernels/common/pair_sort.cuh"
#include "kernels/ops/ms_deform_attn_backward/cuda_ordered.cuh"

namespace ks::ms_deform_attn_backward {
namespace {

using Key = unsigned long long;

// Writes each sample's sort key, which is its first corner's index in [batch, heads, pixels]. A sample that
// is entirely outside its level sorts last.
// @tparam T The element type: float, Half or BFloat16.
// @tparam S GivenSamples or FusedSamples.
template <class T, class S>
struct MsDeformAttnBackwardSortKeys {
  Args<T, S> args;
  Key* keys;
  int* samples;

  __device__ void operator()(int row, int within, std::size_t sample) const {
    const int index = within / args.points;
    const LevelSpan level = findLevel(args, index);
    const Sample placed =
        sampleAt(args, sample, args.anchorOf(args.queryOf(row), index, level), typename S::Normaliser{});
    const int pixel = firstInside(unweightedCorners(placed, level));
    const int plane = ((row / (args.queries * args.heads)) * args.heads) + (row % args.heads);
    keys[sample] =
        pixel < 0 ? args.batch * args.heads * args.pixels : (plane * args.pixels) + level.start + pixel;
    samples[sample] = sample;
  }
};

// @tparam Width The number of elements in one vector access: 4 if the tensors are aligned for it, or else 1.
// @tparam T The element type: float, Half or BFloat16.
// @tparam S GivenSamples or FusedSamples.
template <int Width, class T, class S>
struct MsDeformAttnBackwardValueOrdered {
  Args<T, S> args;
  const Key* keys;
  const int* samples;
  int count;

  // A binary search for the first position from `low` on whose key is at least `key`.
  __device__ int lowerBound(Key key, int low) const {
    for (int high = count; low < high;) {
      const int middle = low + ((high - low) / 2);
      if (keys[middle] < key) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  // `row` indexes the value's [batch, pixels, heads]. With `starts`, a pixel may be in no level, or in
  // several.
  __device__ void operator()(int row, int vector, std::size_t element) const {
    const int valuePixel = (row / args.heads) % args.pixels;
    const int plane = ((row / args.heads / args.pixels) * args.heads) + (row % args.heads);
    Vector<Width> sum{};
    LevelSpan level{};
    for (int index = 0; index < args.levels; ++index) {
      level = levelAfter(args, index, level);
      if (valuePixel >= level.start && valuePixel < level.end())
        addLevel(sum, index, level, (plane * args.pixels) + level.start, valuePixel - level.start, vector);
    }
    storeNarrowed(args.valueGradient + (element * Width), sum);
  }

  // `origin` is the key of the level's first pixel.
  __device__ void addLevel(Vector<Width>& sum, int index, LevelSpan level, int origin, int pixel,
                           int vector) const {
    int at = 0;
    for (int last = pixel >= level.width ? pixel - level.width : pixel; last <= pixel; last += level.width) {
      for (at = lowerBound(origin + max(last - 1, 0), at);
           at < count && keys[at] <= static_cast<Key>(origin + last); ++at) {
        const int sample = samples[at];
        if (args.starts != nullptr && (sample / args.points) % args.levels != index) continue;
        const int row = sample / args.rowSamples();
        const Sample placed =
            sampleAt(args, sample, args.anchorOf(args.queryOf(row), index, level), args.normaliserOf(row));
        const Corners corners = unweightedCorners(placed, level);
        const T* gradient = args.gradient + (row * args.channels) + (vector * Width);
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          if (corners.pixel[i] == pixel)
            addScaled(sum, placed.weight * corners.weight[i], loadWidened<Width>(gradient));
        }
      }
    }
  }
};

template <class T, class S>
KsStatus run(const Args<T, S>& args, const KsCall& call) {
  const cudaStream_t stream = streamOf(call);
  WorkspaceAllocator allocator(call.workspace);
  PairSort sort;
  KS_TRY(sort.allocate(allocator, args.rows() * args.levels * args.points));
  KS_TRY(allocator.fits(call));
  KS_TRY(forEachElement(args.rows(), args.levels * args.points, stream,
                        MsDeformAttnBackwardSortKeys<T, S>{args, sort.keys[0], sort.values[0]}));
  const int rows = args.batch * args.pixels * args.heads;
  const int* sorted = nullptr;
  KS_TRY(sort.run(bitsFor(rows + 1), stream, &sorted));
  const Key* keys = sort.keys[sorted == sort.values[0] ? 0 : 1];
  if (canVectorise<4>(args.channels, args.gradient, args.valueGradient))
    return forEachElement(rows, args.channels / 4, stream,
                          MsDeformAttnBackwardValueOrdered<4, T, S>{args, keys, sorted, sort.count});
  return forEachElement(rows, args.channels, stream,
                        MsDeformAttnBackwardValueOrdered<1, T, S>{args, keys, sorted, sort.count});
}

}  // namespace

KsStatus orderedWorkspaceSize(const KsCall& call, std::size_t* bytes) {
  KS_TRY(checkSizes(call));
  const ms_deform_attn::Layout args(call.inputs + 1);
  WorkspaceAllocator allocator(nullptr);
  KS_TRY(PairSort().allocate(allocator, args.rows() * args.levels * args.points));
  *bytes = allocator.used();
  return kOk;
}

template <bool Fused>
KsStatus orderedValueGradient(const KsCall& call) {
  return withSamples<Args, Fused>(call, [&](const auto& args) { return run(args, call); });
}

template KsStatus orderedValueGradient<false>(const KsCall&);
template KsStatus orderedValueGradient<true>(const KsCall&);

}  // namespace ks::ms_deform_attn_backward
