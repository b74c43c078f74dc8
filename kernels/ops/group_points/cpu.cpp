// The output rows are divided among threads, and each is one contiguous copy.
#include <algorithm>

#include "kernels/common/dense/simd.h"
#include "kernels/ops/group_points/launchers.h"

namespace ks::group_points {
namespace {

constexpr int kRowsPerTask = 256;

template <class S, class T>
void copyRow(S simd, const Args<T>& args, int row) {
  T* result = args.grouped + (static_cast<std::size_t>(row) * args.channels);
  const int source = args.source(row);
  if (source < 0) {
    std::fill_n(result, args.channels, T{});
    return;
  }
  const T* features = args.featuresOf(source);
  const int centred = args.centres != nullptr ? 3 : 0;
  for (int axis = 0; axis < centred; ++axis)
    simd.storeOne(result + axis, simd.loadOne(features + axis) - args.centreOf(row)[axis]);
  std::copy(features + centred, features + args.channels, result + centred);
}

KsStatus launch(const KsCall* call) {
  return withArgs(*call, [](const auto& args) {
#pragma omp parallel for
    for (int first = 0; first < args.rows; first += kRowsPerTask) {
      withSimd([=](auto simd) {
        for (int row = first; row < std::min(first + kRowsPerTask, args.rows); ++row)
          copyRow(simd, args, row);
      });
    }
    return kOk;
  });
}

}  // namespace

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch};

}  // namespace ks::group_points
