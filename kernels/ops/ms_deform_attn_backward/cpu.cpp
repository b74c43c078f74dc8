// A task owns a band of image rows in one level, for one head of one batch item. It visits all samples of
// that level, and adds only to its own pixels. So there are no atomics, and each pixel's sum is in the order
// of the samples for any number of threads.
//
// In 16 bits, a task keeps its band's float32 sums side by side, and rounds them while they are in the cache.
// Only levels that overlap need sums of the whole value, which a last pass rounds.
#include <omp.h>

#include <algorithm>
#include <array>
#include <utility>

#include "kernels/common/dense/simd.h"
#include "kernels/ops/ms_deform_attn_backward/chain_rule.h"

namespace ks::ms_deform_attn_backward {
namespace {

constexpr int kElementsPerTask = 16384;

struct Band {
  int item, head, level;
  int part, parts;
};

// @tparam T The element type: float, Half or BFloat16.
// @tparam S GivenSamples or FusedSamples.
// @param overlap Whether any levels overlap. The caller then zeroes and rounds the sums.
template <class Simd, class T, class S>
void backwardBand(Simd simd, const Args<T, S>& args, const Band& band, float* allSums, bool overlap) {
  const bool isWhole = kIsFloat<T> || overlap;  // `allSums` then has the layout of the value
  const LevelSpan level = findLevel(args, band.level);
  const auto boundary = [&](std::int64_t part) {
    return static_cast<int>((level.height * part) / band.parts) * level.width;
  };
  const int begin = boundary(band.part);
  const int end = boundary(band.part + 1);
  const int channels = args.channels;
  const int stride = args.pixelStride();
  const int offset = (((band.item * args.pixels) + level.start) * stride) + (band.head * channels);
  // There is room for every head. If the threads are no more than those, each reuses the room of one.
  const int room = omp_get_num_threads() <= args.batch * args.heads ? omp_get_thread_num()
                                                                    : (band.item * args.heads) + band.head;
  float* sums = allSums + (isWhole ? offset : ((room * args.pixels) + level.start) * channels);
  const int sumStride = isWhole ? stride : channels;
  if (!isWhole) {
    std::fill(sums + (begin * channels), sums + (end * channels), 0.0F);
  } else if (!overlap) {
    for (int pixel = begin; pixel < end; ++pixel) std::fill_n(sums + (pixel * stride), channels, 0.0F);
  }

  for (int query = 0; query < args.queries && begin < end; ++query) {
    const int row = (((band.item * args.queries) + query) * args.heads) + band.head;
    const T* gradient = args.gradient + (row * channels);
    const auto normaliser = args.template normaliserOf<Simd>(row);
    const auto anchor = args.anchorOf(args.queryOf(row), band.level, level);
    for (int point = 0; point < args.points; ++point) {
      const int sample = (((row * args.levels) + band.level) * args.points) + point;
      const Sample placed = sampleAt<Simd>(args, sample, anchor, normaliser);
      const Corners corners = unweightedCorners(placed, level);
      const float weight = placed.weight;
      const int first = std::max(firstInside(corners), 0);
      const bool owns = first >= begin && first < end;
      std::array<float, 4> dots{};
      for (int i = 0; i < 4; ++i) {
        const int pixel = corners.pixel[i];
        if (owns && pixel >= 0)
          dots[i] = simd.dot(gradient, args.value + offset + (pixel * stride), channels);
        if (pixel < begin || pixel >= end) continue;
        simd.addScaled(sums + (pixel * sumStride), weight * corners.weight[i], gradient, channels);
      }
      if (owns) args.store(sample, level, weight, bilinearGradientOf(corners, dots.data()));
    }
  }
  for (int pixel = begin; pixel < end && !isWhole; ++pixel)
    simd.convert(sums + (pixel * channels), args.valueGradient + offset + (pixel * stride), channels);
}

bool levelsOverlap(const ms_deform_attn::Layout& args) {
  for (int i = 1; args.starts != nullptr && i < args.levels; ++i) {
    const LevelSpan level = findLevel(args, i);
    for (int j = 0; j < i; ++j) {
      const LevelSpan other = findLevel(args, j);
      if (std::cmp_less(std::max(level.start, other.start), std::min(level.end(), other.end()))) return true;
    }
  }
  return false;
}

std::int64_t areaOfLevels(const ms_deform_attn::Layout& args) {
  std::int64_t area = 0;
  for (std::ptrdiff_t i = 0; i < args.levels; ++i) area += args.shapes[2 * i] * args.shapes[(2 * i) + 1];
  return area;
}

template <class T, class S>
void backwardLevels(const Args<T, S>& args, int first, int levels, float* sums, bool overlap) {
  const int planes = args.batch * args.heads * levels;
  const int parts = divideUp(2 * omp_get_max_threads(), planes);
#pragma omp parallel for schedule(dynamic)
  for (int task = 0; task < planes * parts; ++task) {
    const int plane = task / parts;
    const Band band{plane / levels / args.heads, (plane / levels) % args.heads, first + (plane % levels),
                    task % parts, parts};
    withSimd([=](auto simd) { backwardBand(simd, args, band, sums, overlap); });
  }
}

template <class T, class S>
KsStatus run(const Args<T, S>& args, const KsCall& call) {
  if (const char* error = ms_deform_attn::levelsError(args)) return {KS_UNSUPPORTED, error};
  KS_TRY(checkWorkspace(call, args.accumulatorsBytes()));
  float* sums = nullptr;
  KS_TRY(sumsFor(args.valueGradient, args.values(), call, &sums));
  const int count = args.values();
  const bool overlap = levelsOverlap(args);
  const auto zero = [count](auto* elements) {
#pragma omp parallel for simd
    for (int i = 0; i < count; ++i) elements[i] = {};
  };
  if (overlap) {
    zero(sums);
  } else if (areaOfLevels(args) < args.pixels) {
    // No band writes the pixels between the levels.
    zero(args.valueGradient);
  }
  // Levels that overlap would race on their shared pixels, so they are processed one at a time.
  const int together = overlap ? 1 : args.levels;
  for (int first = 0; first < args.levels; first += together)
    backwardLevels(args, first, together, sums, overlap);
  if constexpr (S::kFused) {
#pragma omp parallel for
    for (int row = 0; row < args.rows(); ++row) chainRow(args, row);
#pragma omp parallel for
    for (int i = 0; i < args.referenceElements(); ++i) args.referenceGradient[i] = chainReference(args, i);
  }
  if (!kIsFloat<T> && overlap) {
#pragma omp parallel for
    for (int i = 0; i < count; i += kElementsPerTask) {
      withSimd([=](auto simd) {
        simd.convert(sums + i, args.valueGradient + i, std::min(kElementsPerTask, count - i));
      });
    }
  }
  return kOk;
}

template <bool Fused>
KsStatus launch(const KsCall* call) {
  return withSamples<Args, Fused>(*call, [&](const auto& args) { return run(args, *call); });
}

}  // namespace

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, accumulatorsSize<false>, launch<false>};

}  // namespace ks::ms_deform_attn_backward

const KsKernel ks::fused_deform_attn_backward::kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU,
                                                          ms_deform_attn_backward::accumulatorsSize<true>,
                                                          ms_deform_attn_backward::launch<true>};
