// No atomics are needed, and every sum is in the order of the indices.
//
// With the channels last, each thread owns a range of points, and adds the entries whose index falls in that
// range. The channels are vectorised with SIMD. With the channels first, a task owns 8 planes of one cloud.
// It keeps their sums in the workspace with the channels last, so that one vector adds an entry to all 8.
#include <omp.h>

#include <algorithm>
#include <array>

#include "kernels/common/dense/simd.h"
#include "kernels/common/scatter/launchers.h"

namespace ks::scatter {
namespace {

constexpr int kPlanesPerTask = 8;
constexpr int kRowsPerRun = 256;

template <class S, class T>
void storeSums(S simd, const float* sums, T* result, std::size_t count) {
  if constexpr (!kIsFloat<T>) {
    for (std::size_t done = 0; done < count; done += kMaxRows)
      simd.convert(sums + done, result + done, std::min<std::size_t>(count - done, kMaxRows));
  }
}

template <class S, class T>
void sumPoints(S simd, const Args<T>& args, float* sums, int first, int end) {
  const std::size_t channels = args.channels;
  std::fill_n(sums + (first * channels), (end - first) * channels, 0.0F);
  for (int cloud = first / args.count; cloud * args.count < end; ++cloud) {
    for (int entry = cloud * args.entriesPerCloud; entry < (cloud + 1) * args.entriesPerCloud; ++entry) {
      const int index = args.indices.load(entry, args.count);
      const int target = (cloud * args.count) + index;
      if (index < 0 || target < first || target >= end) continue;
      const int row = args.indicesPerRow == 1 ? entry : entry / 3;
      simd.addScaled(sums + (target * channels), args.weight(entry), args.gradient + (row * channels),
                     args.channels);
    }
  }
  storeSums(simd, sums + (first * channels), args.result + (first * channels), (end - first) * channels);
}

// `planes` is a std::integral_constant for a full task, which lets the compiler vectorise both transposes.
template <class S, class T>
void sumPlanes(S simd, const Args<T>& args, float* allSums, int cloud, int firstChannel, auto planes) {
  const int rows = args.rowsPerCloud();
  const std::size_t count = args.count;
  const std::size_t offset = args.resultOffset(cloud * args.count, firstChannel);
  float* sums = allSums + offset;  // [count, planes]
  std::fill_n(sums, planes * count, 0.0F);
  std::array<Floats<kRowsPerRun>, kPlanesPerTask> byPlane;
  Floats<kRowsPerRun * kPlanesPerTask> byRow;
  for (int first = 0; first < rows; first += kRowsPerRun) {
    const int length = std::min(kRowsPerRun, rows - first);
    const int firstRow = (cloud * rows) + first;
    for (int c = 0; c < planes; ++c)
      simd.convert(args.gradient + args.gradientOffset(firstRow, firstChannel + c), byPlane[c].data(),
                   length);
    for (int row = 0; row < length; ++row) {
      for (int c = 0; c < planes; ++c) byRow[(row * planes) + c] = byPlane[c][row];
    }
    for (int row = 0, entry = firstRow * args.indicesPerRow; row < length; ++row) {
      for (int k = 0; k < args.indicesPerRow; ++k, ++entry) {
        const std::ptrdiff_t index = args.indices.load(entry, args.count);
        if (index >= 0)
          simd.addScaled(sums + (index * planes), args.weight(entry), &byRow[row * planes], planes);
      }
    }
  }
  for (std::size_t first = 0; first < count; first += kRowsPerRun) {
    const int length = std::min<std::size_t>(kRowsPerRun, count - first);
    for (int point = 0; point < length; ++point) {
      for (int c = 0; c < planes; ++c) byPlane[c][point] = sums[((first + point) * planes) + c];
    }
    for (int c = 0; c < planes; ++c)
      simd.convert(byPlane[c].data(), args.result + offset + (c * count) + first, length);
  }
}

template <class T>
void addChannelsLast(const Args<T>& args, float* sums) {
  const std::int64_t parts = omp_get_max_threads();
  const auto start = [&](std::int64_t part) { return static_cast<int>((args.targets() * part) / parts); };
#pragma omp parallel for
  for (std::int64_t part = 0; part < parts; ++part)
    withSimd([=](auto simd) { sumPoints(simd, args, sums, start(part), start(part + 1)); });
}

template <class T>
void addChannelsFirst(const Args<T>& args, float* sums) {
  const int groups = divideUp(args.channels, kPlanesPerTask);
#pragma omp parallel for
  for (int task = 0; task < args.batch * groups; ++task) {
    const int first = (task % groups) * kPlanesPerTask;
    const auto sum = [&](auto planes) {
      withSimd([=](auto simd) { sumPlanes(simd, args, sums, task / groups, first, planes); });
    };
    const int left = args.channels - first;
    left >= kPlanesPerTask ? sum(std::integral_constant<int, kPlanesPerTask>()) : sum(left);
  }
}

KsStatus launchChannelsLast(const KsCall* call) {
  return withArgs(*call, Layout::ChannelsLast, [&](const auto& args) {
    float* sums = nullptr;
    KS_TRY(sumsFor(args.result, args.resultElements(), *call, &sums));
    addChannelsLast(args, sums);
    return kOk;
  });
}

KsStatus channelsFirstWorkspaceSize(const KsCall* call, std::size_t* bytes) {
  *bytes = sizeof(float) * ks_elements(&call->outputs[0]);
  return kOk;
}

KsStatus launchChannelsFirst(const KsCall* call) {
  return withArgs(*call, Layout::ChannelsFirst, [&](const auto& args) {
    float* sums = nullptr;
    KS_TRY(workspaceOf(*call, args.resultElements(), &sums));
    addChannelsFirst(args, sums);
    return kOk;
  });
}

}  // namespace

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, resultWorkspaceSize, launchChannelsLast};
const KsKernel channels_first::kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, channelsFirstWorkspaceSize,
                                          launchChannelsFirst};

}  // namespace ks::scatter
