// Interpolation from the three nearest known points: the launchers, and what they share.
//
// A neighbour's weight is 1 / (distance + 1e-8), over the sum of the three. A neighbour that a short cloud
// lacks has the index -1 and the weight 0, so a query with none gets zeros. Every step is rounded as eager
// libtorch rounds it in float32, and every variant gives the same bits on every run.
#pragma once

#include <cfloat>

#include "kernels/common/dense/elements.h"
#include "kernels/ops/knn/launchers.h"

namespace ks::three_interpolate {

extern const KsKernel kReferenceKernel;
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaBasicKernel;
extern const KsKernel kCudaKernel;

enum Input : std::uint8_t { kKnown, kQueries, kLengths, kQueryLengths, kFeatures };
enum Output : std::uint8_t { kInterpolated, kIndices, kWeights };

/// The epsilon that is added to a distance, so that a query on a known point has a finite weight.
inline constexpr float kNearest = 1e-8F;

/// One query's three neighbours, numbered over the whole batch, and their weights.
struct Blend {
  int source[3];    // NOLINT(*-avoid-c-arrays): std::array is not for device code
  float weight[3];  // NOLINT(*-avoid-c-arrays)

  KS_HOST_DEVICE float of(float a, float b, float c) const {
    return (roundedProduct(weight[0], choose(source[0] < 0, 0, a)) +
            roundedProduct(weight[1], choose(source[1] < 0, 0, b))) +
           roundedProduct(weight[2], choose(source[2] < 0, 0, c));
  }
};

/// The arguments of a call. The search writes squared distances to the weights' tensor, and `weigh` converts
/// them in place.
/// @tparam T The element type of the features: float, Half or BFloat16.
template <class T>
struct Args {
  knn::Args search;
  const T* features;
  T* interpolated;
  int channels;

  KS_HOST_DEVICE float* weightsOf(int row) const { return search.distances + search.place(row, 0); }

  /// Turns one row's squared distances into its weights.
  KS_HOST_DEVICE void weigh(int row) const {
    float* weights = weightsOf(row);
    const float a = 1 / (sqrtf(weights[0]) + kNearest);
    const float b = 1 / (sqrtf(weights[1]) + kNearest);
    const float c = 1 / (sqrtf(weights[2]) + kNearest);
    const float sum = fmaxf((a + b) + c, FLT_MIN);
    weights[0] = a / sum;
    weights[1] = b / sum;
    weights[2] = c / sum;
  }

  /// Reads a row's neighbours and weights. `weigh` must have been called for that row.
  KS_HOST_DEVICE Blend blend(int row) const {
    Blend blend{};
    for (int i = 0; i < 3; ++i) {
      const int index = search.indices.load(search.place(row, i), search.points.count);
      blend.source[i] = index < 0 ? -1 : (search.cloudOf(row) * search.points.count) + index;
      blend.weight[i] = weightsOf(row)[i];
    }
    return blend;
  }

  /// A source of -1 gives the features of point 0, which Blend::of ignores, so that the loads need no branch.
  KS_HOST_DEVICE const T* featuresOf(int source) const {
    return features + (static_cast<std::size_t>(source < 0 ? 0 : source) * channels);
  }
};

/// Checks the sizes, and calls `body` with the call's Args.
template <class Body>
KsStatus withArgs(const KsCall& call, Body body) {
  knn::Args search{};
  KS_TRY(unpackSearch(call, call.outputs[kIndices], &search));
  const std::int64_t* shape = call.inputs[kFeatures].shape;
  if (shape[0] != search.points.batch || shape[1] != search.points.count) {
    return {KS_FAILED, "features need one row for each known point"};
  }
  if (shape[2] < 1 || shape[2] > kMaxRows) return {KS_FAILED, "channels must be from 1 to 2^30"};
  search.distances = outputOf<float>(call, kWeights);
  return withElementType(call.outputs[kInterpolated], [&](auto element) {
    using T = decltype(element);
    return body(Args<T>{search, inputOf<T>(call, kFeatures), outputOf<T>(call, kInterpolated),
                        static_cast<int>(shape[2])});
  });
}

}  // namespace ks::three_interpolate
