// The plan is a counting sort of the points by cell. The cells are divided among threads, and the channels
// are vectorised with SIMD.
#include <algorithm>

#include "kernels/common/dense/simd.h"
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
template <class S, class T>
void poolCell(S simd, const Args<T>& args, const Plan& plan, int cell) {
  for (int first = 0; first < args.channels; first += kChannelsPerPass) {
    const int count = std::min(kChannelsPerPass, args.channels - first);
    T* pooled = args.pooled + (cell * args.channels) + first;
    const Plan::Run run = plan.runs[cell];
    if (run.begin == run.end) {
      std::fill_n(pooled, count, T{});
      continue;
    }
    alignas(64) Floats<kChannelsPerPass> sums;
    std::fill_n(sums.begin(), count, 0.0F);
    for (int at = run.begin; at < run.end; ++at) {
      const int point = plan.points[at];
      const T* features = args.features + (args.pixelOf(point) * args.channels) + first;
      simd.addScaled(sums.data(), simd.loadOne(args.depth + point), features, count);
    }
    simd.convert(sums.data(), pooled, count);
  }
}

KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [&](const auto& args) {
    Plan plan{};
    KS_TRY(plan.find(args, *call));
    const int cells = args.allCells();
#pragma omp parallel for schedule(dynamic)
    for (int begin = 0; begin < cells; begin += kCellsPerTask) {
      withSimd([=](auto simd) {
        for (int cell = begin; cell < std::min(begin + kCellsPerTask, cells); ++cell)
          poolCell(simd, args, plan, cell);
      });
    }
    return kOk;
  });
}

}  // namespace

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, Plan::workspaceSize, launch, prepare};

}  // namespace ks::bev_pool
