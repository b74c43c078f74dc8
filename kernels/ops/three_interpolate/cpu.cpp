// knn's k-d tree search finds the neighbours. The queries are then divided among threads, and the channels
// are vectorised with SIMD.
#include "kernels/common/dense/simd.h"
#include "kernels/common/points/kd_search.h"
#include "kernels/ops/three_interpolate/launchers.h"

namespace ks::three_interpolate {
namespace {

constexpr int kRowsPerTask = 64;

template <class S, class T>
void blendRow(S simd, const Args<T>& args, int row) {
  args.weigh(row);
  const Blend blend = args.blend(row);
  T* result = args.interpolated + (static_cast<std::size_t>(row) * args.channels);
  simd.forEachVector(args.channels, [&](auto n, int first) {
    const auto load = [&](int i) {
      return S::template load<decltype(n)::value>(args.featuresOf(blend.source[i]) + first);
    };
    const Floats<n> a = load(0);
    const Floats<n> b = load(1);
    Floats<n> c = load(2);
#pragma omp simd
    for (int i = 0; i < n; ++i) c[i] = blend.of(a[i], b[i], c[i]);
    S::template convert<n>(c.data(), result + first);
  });
}

KsStatus workspaceSize(const KsCall* call, std::size_t* bytes) {
  return withArgs(*call, [&](const auto& args) { return kdSearchWorkspaceSize(args.search, bytes); });
}

KsStatus launch(const KsCall* call) {
  return withArgs(*call, [&](const auto& args) {
    KS_TRY(kdSearch(args.search, *call));
    const int rows = args.search.rows();
#pragma omp parallel for
    for (int first = 0; first < rows; first += kRowsPerTask) {
      withSimd([=](auto simd) {
        for (int row = first; row < std::min(first + kRowsPerTask, rows); ++row) blendRow(simd, args, row);
      });
    }
    return kOk;
  });
}

}  // namespace

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, workspaceSize, launch};

}  // namespace ks::three_interpolate
