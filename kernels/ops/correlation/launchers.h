// A stereo cost volume, forward and backward: the launchers, and what they share.
//
// volume[b,g,d,y,x] is the mean over group g's channels of left[y,x] * right[y,x-d], and zero where x < d.
// The normalised correlation is the sum of those products, divided by the two pixels' norms (norms.h). It
// shares the kernels, through their template parameter `Normalized`.
//
// The groups and disparities are read from the volume's shape. Every variant is bitwise repeatable. Only the
// normalised backward pass has a workspace, for the inverse norms.
#pragma once

#include "kernels/common/dense/elements.h"

namespace ks::correlation {

extern const KsKernel kReferenceKernel;
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaBasicKernel;
extern const KsKernel kCudaKernel;

/// The sizes of a call, with the batch and the groups flattened into one axis.
struct Sizes {
  int groups;    ///< of the whole batch
  int channels;  ///< of one group
  int disparities, height, width;

  Sizes(const KsTensor& features, const KsTensor& volume)
      : groups(extent(volume, 0) * extent(volume, 1)),
        channels(extent(features, 1) / extent(volume, 1)),
        disparities(extent(volume, 2)),
        height(extent(volume, 3)),
        width(extent(volume, 4)) {}
  KS_HOST_DEVICE int area() const { return height * width; }
  KS_HOST_DEVICE float scale() const { return 1 / static_cast<float>(channels); }
};

/// The arguments of the forward pass.
/// @tparam T The element type: float, Half or BFloat16.
template <class T>
struct Args : Sizes {
  const T* left;   ///< [groups, channels, height, width]
  const T* right;  ///< likewise
  T* volume;       ///< [groups, disparities, height, width]

  explicit Args(const KsCall& call)
      : Sizes(call.inputs[0], call.outputs[0]),
        left(inputOf<T>(call, 0)),
        right(inputOf<T>(call, 1)),
        volume(outputOf<T>(call, 0)) {}
};

}  // namespace ks::correlation

namespace ks::correlation_backward {

extern const KsKernel kReferenceKernel;
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaBasicKernel;
extern const KsKernel kCudaKernel;

/// The arguments of the backward pass.
/// @tparam T The element type: float, Half or BFloat16.
template <class T>
struct Args : correlation::Sizes {
  const T* gradient;  ///< of the volume
  const T* left;
  const T* right;
  T* leftGradient;
  T* rightGradient;

  explicit Args(const KsCall& call)
      : Sizes(call.inputs[1], call.inputs[0]),
        gradient(inputOf<T>(call, 0)),
        left(inputOf<T>(call, 1)),
        right(inputOf<T>(call, 2)),
        leftGradient(outputOf<T>(call, 0)),
        rightGradient(outputOf<T>(call, 1)) {}

  /// The number of inverse norms in the workspace, which holds them as [groups, 2 views, height, width].
  std::size_t normCount() const { return std::size_t{2} * groups * area(); }
};

inline KsStatus normsWorkspaceSize(const KsCall* call, std::size_t* bytes) {
  return withArgs<Args>(*call, [&](const auto& args) {
    *bytes = sizeof(float) * args.normCount();
    return kOk;
  });
}

}  // namespace ks::correlation_backward

namespace ks::normalized_correlation {

extern const KsKernel kReferenceKernel;
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaBasicKernel;
extern const KsKernel kCudaKernel;

}  // namespace ks::normalized_correlation

namespace ks::normalized_correlation_backward {

extern const KsKernel kReferenceKernel;
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaBasicKernel;
extern const KsKernel kCudaKernel;

}  // namespace ks::normalized_correlation_backward
