// A task is up to 8,192 columns of up to 16 planes of one cloud. It decodes a run of indices once, and then
// gathers that run from each plane. Interpolation gathers its three points as they are stored, and converts
// and blends them with SIMD.
#include <algorithm>
#include <array>

#include "kernels/common/channels_first/launchers.h"
#include "kernels/common/dense/simd.h"

namespace ks::channels_first {
namespace {

constexpr int kPlanesPerTask = 16;
constexpr int kColumnsPerTask = 8192;
constexpr int kRunLength = 1024;

template <int Taps>
struct Run {
  std::array<std::array<int, kRunLength>, Taps> points;  ///< 0 in the place of one that is out of range
  std::array<Floats<kRunLength>, Taps> weights;
  std::array<std::array<int, kRunLength>, Taps> missing;  ///< the columns that have such a point
  std::array<int, Taps> missingCount{};
  int length;

  template <class T>
  Run(const Args<T, Taps>& args, int cloud, int first, int columns) : length(columns) {
    for (int i = 0; i < length; ++i) {
      const Column<Taps> column = args.columnOf(cloud, first + i);
      for (int tap = 0; tap < Taps; ++tap) {
        points[tap][i] = std::max(column.point[tap], 0);
        weights[tap][i] = column.weight[tap];
        if (column.point[tap] < 0) missing[tap][missingCount[tap]++] = i;
      }
    }
  }

  template <class T>
  void gather(int tap, const T* __restrict plane, T* __restrict to) const {
#pragma GCC unroll 4
    for (int i = 0; i < length; ++i) to[i] = plane[points[tap][i]];
    for (int i = 0; i < missingCount[tap]; ++i) to[missing[tap][i]] = T{};
  }
};

template <class S, class T>
void fillRun(S /*simd*/, const Run<1>& run, const T* plane, T* result) {
  run.gather(0, plane, result);
}

template <class S, class T>
void fillRun(S simd, const Run<3>& run, const T* plane, T* result) {
  std::array<std::array<T, kRunLength>, 3> gathered;
  for (int tap = 0; tap < 3; ++tap) run.gather(tap, plane, gathered[tap].data());
  simd.forEachVector(run.length, [&](auto n, int i) {
    // Unlike +0, -0 leaves every term as it is.
    Floats<n> sums;
    sums.fill(-0.0F);
    for (int tap = 0; tap < 3; ++tap)
      S::template addProducts<n>(sums.data(), &run.weights[tap][i], &gathered[tap][i]);
    S::template convert<n>(sums.data(), result + i);
  });
}

template <class T, int Taps>
KsStatus gatherAll(const Args<T, Taps>& args) {
  const std::int64_t groups = divideUp(args.channels, kPlanesPerTask);
  const std::int64_t slices = divideUp(args.columns, kColumnsPerTask);
#pragma omp parallel for schedule(static)
  for (std::int64_t task = 0; task < args.batch * groups * slices; ++task) {
    const int cloud = task / slices / groups;
    const int firstChannel = (task / slices % groups) * kPlanesPerTask;
    const int begin = (task % slices) * kColumnsPerTask;
    const int end = std::min(begin + kColumnsPerTask, args.columns);
    withSimd([=](auto simd) {
      for (int first = begin; first < end; first += kRunLength) {
        const Run<Taps> run(args, cloud, first, std::min(kRunLength, end - first));
        for (int c = firstChannel; c < std::min(firstChannel + kPlanesPerTask, args.channels); ++c)
          fillRun(simd, run, args.featuresOf(cloud, c), args.resultOf(cloud, c) + first);
      }
    });
  }
  return kOk;
}

KsStatus launch(const KsCall* call) {
  return withArgs(*call, [](const auto& args) { return gatherAll(args); });
}

}  // namespace

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch};

}  // namespace ks::channels_first
