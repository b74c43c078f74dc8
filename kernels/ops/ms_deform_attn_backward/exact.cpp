// The location's gradient jumps where a sample crosses a pixel's centre, and float32 may put a sample on
// either side of one that is within rounding of it. The tolerances cover every such reading, and no other.
#include <algorithm>

#include "kernels/ops/ms_deform_attn/footprint.h"
#include "kernels/ops/ms_deform_attn_backward/op.h"

namespace ks::ms_deform_attn_backward {
namespace {

using ms_deform_attn::Footprint;
using ms_deform_attn::LevelSpan;
using ms_deform_attn::Samples;

// One level, for one head of one item. No two write the same element.
class Plane {
 public:
  Plane(const Samples& args, const std::vector<Array>& inputs, std::vector<Exact>& answer, int plane)
      : args_(args),
        answer_(answer),
        item_(plane / args.levels / args.heads),
        head_(plane / args.levels % args.heads),
        index_(plane % args.levels),
        level_(findLevel(args, index_)),
        offset_((item_ * args.pixels + level_.start) * args.pixelStride() + head_ * args.channels),
        gradient_(inputs[0].data<float>()),
        value_(inputs[1].data<float>()),
        driftX_(ms_deform_attn::driftAlong(level_.width)),
        driftY_(ms_deform_attn::driftAlong(level_.height)),
        terms_(level_.width * level_.height) {}

  void solve() {
    for (int query = 0; query < args_.queries; ++query) {
      const int row = (item_ * args_.queries + query) * args_.heads + head_;
      for (int point = 0; point < args_.points; ++point)
        solveSample((row * args_.levels + index_) * args_.points + point, gradient_ + row * args_.channels);
    }
    auto* tolerances = answer_[0].tolerances.data<float>();
    const auto* sums = answer_[0].values.data<double>();
    for (int pixel = 0; pixel < std::ssize(terms_); ++pixel) {
      for (int i = elementOf(pixel); i < elementOf(pixel) + args_.channels; ++i)
        tolerances[i] = static_cast<float>((driftX_ + driftY_) * tolerances[i] +
                                           longSumError(terms_[pixel], tolerances[i], sums[i]));
    }
  }

 private:
  struct Reading {
    double value, x, y;
    double size;  ///< of the largest corner's products
  };

  int elementOf(int pixel) const { return offset_ + pixel * args_.pixelStride(); }

  // Also adds to the sizes that the value's tolerances are made from.
  Reading read(const Footprint& footprint, const float* gradient, float weight) {
    std::array<double, 4> dots{};
    double largest = 0;
    for (int i = 0; i < 4; ++i) {
      if (footprint.pixels[i] < 0) continue;
      const int first = elementOf(footprint.pixels[i]);
      auto* sizes = answer_[0].tolerances.data<float>() + first;
      double size = 0;
      for (int c = 0; c < args_.channels; ++c) {
        const double product = static_cast<double>(gradient[c]) * value_[first + c];
        dots[i] += product;
        size += std::abs(product);
        sizes[c] += std::abs(weight * gradient[c]);
      }
      largest = std::isnan(size) ? INFINITY : std::max(largest, size);
      ++terms_[footprint.pixels[i]];
    }
    const double upper = std::lerp(dots[0], dots[1], footprint.right);
    const double lower = std::lerp(dots[2], dots[3], footprint.right);
    return {std::lerp(upper, lower, footprint.lower),
            std::lerp(dots[1] - dots[0], dots[3] - dots[2], footprint.lower), lower - upper, largest};
  }

  void solveSample(int sample, const float* gradient) {
    const float* location = args_.locations + 2 * sample;
    const float weight = args_.weights[sample];
    const Footprint footprint(location, level_);
    const Reading exact = read(footprint, gradient, weight);
    for (int i = 0; i < 4; ++i) {
      if (footprint.pixels[i] < 0) continue;
      auto* sums = answer_[0].values.data<double>() + elementOf(footprint.pixels[i]);
      const double share = weight * footprint.share(i);
      for (int c = 0; c < args_.channels; ++c) sums[c] += share * gradient[c];
    }
    const bool finite =
        std::all_of(gradient, gradient + args_.channels, [](float x) { return std::isfinite(x); });
    Reading spread{0, 0, 0, finite ? exact.size : INFINITY};
    for (int side = 0; side < 4; ++side) {
      const Footprint nudged(location, level_, side % 2 == 0 ? -driftX_ : driftX_,
                             side < 2 ? -driftY_ : driftY_);
      if (nudged.pixels == footprint.pixels) continue;
      const Reading other = read(nudged, gradient, weight);
      spread = {0, std::max(spread.x, std::abs(other.x - exact.x)),
                std::max(spread.y, std::abs(other.y - exact.y)), std::max(spread.size, other.size)};
    }
    const double rounding = 2 * spread.size * (driftX_ + driftY_ + sumError(args_.channels + 4));
    const auto write = [&](std::size_t port, int element, double scale, double value, double tolerance) {
      answer_[port].values.data<double>()[element] = scale * value;
      answer_[port].tolerances.data<float>()[element] = static_cast<float>(std::abs(scale) * tolerance);
    };
    write(1, 2 * sample, static_cast<double>(weight) * level_.width, exact.x, spread.x + 2 * rounding);
    write(1, 2 * sample + 1, static_cast<double>(weight) * level_.height, exact.y, spread.y + 2 * rounding);
    write(2, sample, 1, exact.value, rounding);
  }

  const Samples& args_;
  std::vector<Exact>& answer_;
  int item_, head_, index_;
  LevelSpan level_;
  int offset_;
  const float* gradient_;
  const float* value_;
  double driftX_, driftY_;
  std::vector<int> terms_;
};

}  // namespace

std::vector<Exact> AttentionBackwardOp::solve(const Problem& problem,
                                              const std::vector<Array>& inputs) const {
  auto answer = blankAnswer(problem);
  const Samples args = ms_deform_attn::samplesOf(std::span(inputs).subspan(1));
#pragma omp parallel for schedule(dynamic)
  for (int plane = 0; plane < args.batch * args.heads * args.levels; ++plane)
    Plane(args, inputs, answer, plane).solve();
  return answer;
}

}  // namespace ks::ms_deform_attn_backward
