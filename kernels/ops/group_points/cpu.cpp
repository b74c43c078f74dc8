// The output rows are divided among threads, and each is one contiguous copy.
#include <algorithm>
#include <cstring>

#include "kernels/common/dense/simd.h"
#include "kernels/ops/group_points/launchers.h"

namespace ks::group_points {
namespace {

constexpr int kRowsPerTask = 256;
constexpr int kRowsAhead = 8;

// The hardware cannot predict where a row starts, but follows a long one by itself.
template <class T>
void prefetchRow(const Args<T>& args, int row) {
  constexpr int kLine = 64 / sizeof(T);
  const int source = args.source(row);
  for (int at = 0; source >= 0 && at < std::min(args.channels, 4 * kLine); at += kLine)
    __builtin_prefetch(args.featuresOf(source) + at);
}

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
  // A row is too short to repay a call of memcpy.
  S::template forEachVector<S::kLanes * sizeof(float) / sizeof(T)>(
      args.channels, [&](auto n, int at) { std::memcpy(result + at, features + at, n * sizeof(T)); },
      centred);
}

KsStatus launch(const KsCall* call) {
  return withArgs(*call, [](const auto& args) {
#pragma omp parallel for
    for (int first = 0; first < args.rows; first += kRowsPerTask) {
      withSimd([=](auto simd) {
        for (int row = first; row < std::min(first + kRowsPerTask, args.rows); ++row) {
          if (row + kRowsAhead < args.rows) prefetchRow(args, row + kRowsAhead);
          copyRow(simd, args, row);
        }
      });
    }
    return kOk;
  });
}

}  // namespace

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch};

}  // namespace ks::group_points
