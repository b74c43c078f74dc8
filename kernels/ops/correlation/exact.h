// The sums of products in float64, forward and backward, for both correlations. A sum's tolerance is
// `relative` times the sum of its terms' magnitudes.
#pragma once

#include <cmath>

#include "kernels/harness/dense/dense_op.h"

namespace ks::correlation {

/// @tparam T The features' element type: float or double.
template <class T>
std::vector<Exact> exactVolume(const Problem& problem, const Array& leftFeatures, const Array& rightFeatures,
                               double scale, double relative) {
  auto answer = blankAnswer(problem);
  const Shape& shape = problem.outputs[0].shape;
  const auto channels = leftFeatures.dim(1) / shape[1];
  const auto disparities = shape[2];
  const auto height = shape[3];
  const auto width = shape[4];
#pragma omp parallel for
  for (std::int64_t task = 0; task < shape[0] * shape[1] * height; ++task) {
    const auto group = task / height;
    for (std::int64_t d = 0; d < disparities; ++d) {
      const auto row = ((group * disparities + d) * height + task % height) * width;
      auto* values = answer[0].values.data<double>() + row;
      auto* tolerances = answer[0].tolerances.data<float>() + row;
      for (std::int64_t c = 0; c < channels; ++c) {
        const auto start = ((group * channels + c) * height + task % height) * width;
        const auto* left = leftFeatures.data<T>() + start;
        const auto* right = rightFeatures.data<T>() + start;
        for (auto x = d; x < width; ++x) {
          const double term = scale * left[x] * right[x - d];
          values[x] += term;
          tolerances[x] += static_cast<float>(relative * std::abs(term));
        }
      }
    }
  }
  return answer;
}

/// @tparam T The features' element type: float or double.
template <class T>
std::vector<Exact> exactGradients(const Problem& problem, const Array& gradients, const Array& left,
                                  const Array& right, double scale, double relative) {
  auto answer = blankAnswer(problem);
  const auto channels = left.dim(1) / gradients.dim(1);
  const auto disparities = gradients.dim(2);
  const auto height = gradients.dim(3);
  const auto width = gradients.dim(4);
#pragma omp parallel for
  for (std::int64_t row = 0; row < left.size() / width; ++row) {
    for (std::size_t side = 0; side < 2; ++side) {
      auto* values = answer[side].values.data<double>() + row * width;
      auto* tolerances = answer[side].tolerances.data<float>() + row * width;
      const auto* other = (side == 0 ? right : left).data<T>() + row * width;
      for (std::int64_t d = 0; d < disparities; ++d) {
        const auto* gradient = gradients.data<float>() +
                               ((row / height / channels * disparities + d) * height + row % height) * width;
        const auto shift = side == 0 ? 0 : d;
        for (auto x = d; x < width; ++x) {
          const double term = scale * gradient[x] * other[x - d + shift];
          values[x - shift] += term;
          tolerances[x - shift] += static_cast<float>(relative * std::abs(term));
        }
      }
    }
  }
  return answer;
}

}  // namespace ks::correlation
