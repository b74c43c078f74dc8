// The plan is a counting sort of the points by cell. The cells are divided among threads, and the channels
// are vectorised with SIMD.
#include <algorithm>
#include <array>

#include "kernels/ops/bev_pool/launchers.h"

namespace ks::bev_pool {
namespace {

constexpr int kCellsPerTask = 64;
constexpr int kChannelsPerPass = 256;

KsStatus prepare(const KsCall* call) {
  KS_TRY(checkSizes(*call));
  const Frustum frustum(call->inputs[2], call->outputs[0]);
  Plan plan{};
  KS_TRY(plan.find(frustum, *call));
  const auto forEachPoint = [&](auto visit) {
    const int each = frustum.points() / frustum.batch;
    for (int item = 0; item < frustum.batch; ++item) {
      for (int point = item * each; point < (item + 1) * each; ++point) {
        if (const int cell = frustum.cellOf(point, item); cell >= 0) visit(point, plan.runs[cell]);
      }
    }
  };
  std::fill_n(plan.runs, frustum.allCells(), Plan::Run{});
  forEachPoint([](int /*point*/, Plan::Run& run) { ++run.end; });
  int listed = 0;
  for (int cell = 0; cell < frustum.allCells(); ++cell) {
    const int count = plan.runs[cell].end;
    plan.runs[cell] = {listed, listed};
    listed += count;
  }
  forEachPoint([&](int point, Plan::Run& run) { plan.points[run.end++] = point; });
  return kOk;
}

// @tparam T The element type: float, Half or BFloat16.
template <class T>
KS_SIMD_TEMPLATE void poolCells(const Args<T>& args, const Plan& plan, int begin, int end) {
  std::array<float, kChannelsPerPass> sums;  // cleared for each cell
  for (int cell = begin; cell < end; ++cell) {
    for (int first = 0; first < args.channels; first += kChannelsPerPass) {
      const int count = std::min(kChannelsPerPass, args.channels - first);
      std::fill_n(sums.begin(), count, 0.0F);
      for (int at = plan.runs[cell].begin; at < plan.runs[cell].end; ++at) {
        const int point = plan.points[at];
        const float depth = widen(args.depth[point]);
        const T* features = args.features + (args.pixelOf(point) * args.channels) + first;
#pragma omp simd
        for (int c = 0; c < count; ++c) sums[c] += depth * widen(features[c]);
      }
      T* pooled = args.pooled + (cell * args.channels) + first;
#pragma omp simd
      for (int c = 0; c < count; ++c) pooled[c] = narrow<T>(sums[c]);
    }
  }
}

KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [&](const auto& args) {
    Plan plan{};
    KS_TRY(plan.find(args, *call));
    const int cells = args.allCells();
#pragma omp parallel for schedule(dynamic)
    for (int begin = 0; begin < cells; begin += kCellsPerTask)
      poolCells(args, plan, begin, std::min(begin + kCellsPerTask, cells));
    return kOk;
  });
}

}  // namespace

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, Plan::workspaceSize, launch, prepare};

}  // namespace ks::bev_pool
