// The location's gradient jumps where a sample crosses a pixel's centre, and float32 may put a sample on
// either side of one that is within rounding of it. The tolerances cover every such reading, and no other.
#include <algorithm>

#include "kernels/ops/ms_deform_attn/footprint.h"
#include "kernels/ops/ms_deform_attn_backward/op.h"

namespace ks::ms_deform_attn_backward {
namespace {

using ms_deform_attn::ExactSample;
using ms_deform_attn::ExactSamples;
using ms_deform_attn::Footprint;
using ms_deform_attn::LevelSpan;

// One level, for one head of one item. No two write the same element.
class Plane {
 public:
  Plane(const ExactSamples& args, const std::vector<Array>& inputs, std::vector<Exact>& answer, int plane)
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
        tolerances[i] = static_cast<float>((driftX_ + driftY_ + worstExtra_) * tolerances[i] +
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
  Reading read(const Footprint& footprint, const float* gradient, double magnitude) {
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
        sizes[c] += static_cast<float>(magnitude * std::abs(gradient[c]));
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
    const ExactSample placed = args_.at(sample, level_);
    const double weight = placed.weight;
    const double driftX = driftX_ + placed.extraX;
    const double driftY = driftY_ + placed.extraY;
    worstExtra_ = std::max(worstExtra_, placed.extraX + placed.extraY + placed.weightError);
    const Footprint footprint(placed, level_);
    const Reading exact = read(footprint, gradient, placed.magnitude);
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
      const Footprint nudged(placed, level_, side % 2 == 0 ? -driftX : driftX, side < 2 ? -driftY : driftY);
      if (nudged.pixels == footprint.pixels) continue;
      const Reading other = read(nudged, gradient, placed.magnitude);
      spread = {0, std::max(spread.x, std::abs(other.x - exact.x)),
                std::max(spread.y, std::abs(other.y - exact.y)), std::max(spread.size, other.size)};
    }
    const double rounding = 2 * spread.size * (driftX + driftY + sumError(args_.channels + 4));
    const auto write = [&](std::size_t port, int element, double value, double tolerance) {
      answer_[port].values.data<double>()[element] = value;
      answer_[port].tolerances.data<float>()[element] = static_cast<float>(tolerance);
    };
    write(1, 2 * sample, weight * level_.width * exact.x,
          placed.magnitude * level_.width * (spread.x + 2 * rounding));
    write(1, 2 * sample + 1, weight * level_.height * exact.y,
          placed.magnitude * level_.height * (spread.y + 2 * rounding));
    write(2, sample, exact.value, rounding);
  }

  const ExactSamples& args_;
  std::vector<Exact>& answer_;
  int item_, head_, index_;
  LevelSpan level_;
  int offset_;
  const float* gradient_;
  const float* value_;
  double driftX_, driftY_;
  double worstExtra_ = 0;  // of the errors that the fused op adds to a sample
  std::vector<int> terms_;
};

}  // namespace

std::vector<Exact> AttentionBackwardOp::solve(const Problem& /*problem*/,
                                              const std::vector<Array>& inputs) const {
  return solveUnfused(ExactSamples(std::span(inputs).subspan(1)), inputs);
}

std::vector<Exact> solveUnfused(const ExactSamples& args, const std::vector<Array>& inputs) {
  std::vector<Exact> answer;
  for (const std::size_t port : {std::size_t{1}, inputs.size() - 2, inputs.size() - 1})
    answer.push_back(
        {Array(DType::Float64, inputs[port].shape()), Array(DType::Float32, inputs[port].shape())});
#pragma omp parallel for schedule(dynamic)
  for (int plane = 0; plane < args.batch * args.heads * args.levels; ++plane)
    Plane(args, inputs, answer, plane).solve();
  return answer;
}

}  // namespace ks::ms_deform_attn_backward
