// The correlation of unit vectors. Its problems and its picture are correlation's, and its kernels are in
// that op's folder.
#include "kernels/ops/normalized_correlation/op.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/harness/variants.h"
#include "kernels/ops/correlation/exact.h"
#include "kernels/ops/correlation/launchers.h"
#include "kernels/ops/correlation/norms.h"
#include "kernels/ops/correlation/op.h"

namespace ks::normalized_correlation {
namespace {

// Each pixel's features are noise times one of `lengths`.
Problem ofMixedLengths(const Shape& shape, std::int64_t groups, DType dtype,
                       const std::vector<float>& lengths) {
  Random random(3);
  const auto features = [&] {
    Array values = normalArray(shape, random);
    const auto area = shape[2] * shape[3];
    for (std::int64_t pixel = 0; pixel < area; ++pixel) {
      const float length = lengths[random.integer(0, std::ssize(lengths) - 1)];
      for (auto i = pixel; i < values.size(); i += area) values.data<float>()[i] *= length;
    }
    return values;
  };
  const Array left = features();
  return correlation::problemOf(left, features(), 19, groups, dtype);
}

class NormalizedCorrelationOp : public correlation::CorrelationOp {
 public:
  std::vector<TestCase> edgeCases() const override {
    auto cases = CorrelationOp::edgeCases();
    std::erase_if(cases, [](const TestCase& plain) { return !plain.known.empty(); });
    const Array left = Array::of<float>({1, 4, 1, 3}, {1, 0, 0, 1, 0, 4, 1, 0, 0, 1, 0, 0});
    const Array right = Array::of<float>({1, 4, 1, 3}, {2, 1, 0, 0, -1, -8, 0, 1, 0, 0, 1, 0});
    cases.insert(cases.begin(), {"three_pixels",
                                 correlation::problemOf(left, right, 2, 1, DType::Float32),
                                 {Array::of<float>({1, 1, 2, 1, 3}, {0.5, 0, -1, 0, 0, -0.5})}});
    const auto add = [&](const char* name, const Shape& shape, std::int64_t groups, DType dtype,
                         const std::vector<float>& lengths) {
      cases.push_back({name, ofMixedLengths(shape, groups, dtype, lengths), {}});
    };
    add("zero_vectors", {1, 10, 3, 27}, 2, DType::Float32, {0, 1});
    add("only_zero_vectors", {1, 4, 2, 9}, 1, DType::Float32, {0});
    add("zero_vectors_half", {1, 56, 4, 26}, 2, DType::Float16, {0, 1});
    add("norms_near_the_clamp", {1, 12, 4, 25}, 2, DType::Float32, {1e-20F, 1e-14F, 4e-13F, 1e-11F, 1});
    add("long_and_short_vectors", {1, 40, 4, 26}, 1, DType::BFloat16, {1e-9F, 1, 1e9F, 1e17F});
    add("squares_beyond_half", {1, 32, 4, 26}, 1, DType::Float16, {1e-4F, 1, 1e4F});
    return cases;
  }

  // A vector of one channel normalises to its sign, whose gradient is zero, so such a case would test little.
  Problem randomCase(std::uint64_t seed) const override {
    constexpr std::uint64_t kStepToSameDtype = 3000;
    for (;; seed += kStepToSameDtype) {
      Problem problem = CorrelationOp::randomCase(seed);
      if (problem.inputs[0].dim(1) > problem.outputs[0].shape[1]) return problem;
    }
  }

 protected:
  std::vector<Exact> solve(const Problem& problem, const std::vector<Array>& inputs) const override {
    const UnitVectors left(inputs[0], problem.outputs[0].shape[1]);
    const UnitVectors right(inputs[1], problem.outputs[0].shape[1]);
    auto answer = correlation::exactVolume<double>(problem, left.units, right.units, 1,
                                                   sumError(left.channels) + (2 * normError(left.channels)));
    // A kernel may divide last, and the products of two very short vectors then underflow.
    const float underflow =
        static_cast<float>(left.channels) * std::numeric_limits<float>::min() / correlation::kMinSquares;
    Array& tolerances = answer[0].tolerances;
    for (float& tolerance : std::span(tolerances.data<float>(), tolerances.size())) tolerance += underflow;
    return answer;
  }
};

}  // namespace

UnitVectors::UnitVectors(const Array& features, std::int64_t groups)
    : channels(features.dim(1) / groups),
      area(features.dim(2) * features.dim(3)),
      units(DType::Float64, features.shape()),
      norms(DType::Float64, {features.dim(0), groups, features.dim(2), features.dim(3)}) {
  auto* allUnits = units.data<double>();
  auto* allNorms = norms.data<double>();
#pragma omp parallel for
  for (std::int64_t pixel = 0; pixel < norms.size(); ++pixel) {
    const auto* values = features.data<float>() + firstOf(pixel);
    double squares = 0;
    for (std::int64_t c = 0; c < channels; ++c) squares += double{values[c * area]} * values[c * area];
    allNorms[pixel] = squares < std::numeric_limits<float>::max() / 2 ? std::sqrt(squares) : NAN;
    const double divisor = std::max(allNorms[pixel], correlation::kMinNorm);
    for (std::int64_t c = 0; c < channels; ++c)
      allUnits[firstOf(pixel) + c * area] = values[c * area] / divisor;
  }
}

std::unique_ptr<Op> makeOp() {
  auto op = std::make_unique<NormalizedCorrelationOp>();
  op->kernels = KS_VARIANTS_OF(normalized_correlation);
  return op;
}

}  // namespace ks::normalized_correlation
