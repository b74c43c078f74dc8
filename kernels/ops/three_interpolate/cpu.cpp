// knn's k-d tree search finds the neighbours. The queries are then divided among threads, and the channels
// are vectorised with SIMD.
#include "kernels/common/points/kd_search.h"
#include "kernels/ops/three_interpolate/launchers.h"

namespace ks::three_interpolate {
namespace {

KS_SIMD_CLONES void blendRow(const Args& args, int row) {
  args.weigh(row);
  const Blend blend = args.blend(row);
  const float* a = args.featuresOf(blend.source[0]);
  const float* b = args.featuresOf(blend.source[1]);
  const float* c = args.featuresOf(blend.source[2]);
  const int channels = args.channels;
  float* result = args.interpolated + (static_cast<std::size_t>(row) * channels);
#pragma omp simd
  for (int i = 0; i < channels; ++i) result[i] = blend.of(a[i], b[i], c[i]);
}

KsStatus workspaceSize(const KsCall* call, std::size_t* bytes) {
  Args args{};
  KS_TRY(unpack(*call, &args));
  return kdSearchWorkspaceSize(args.search, bytes);
}

KsStatus launch(const KsCall* call) {
  Args args{};
  KS_TRY(unpack(*call, &args));
  KS_TRY(kdSearch(args.search, *call));
#pragma omp parallel for
  for (int row = 0; row < args.search.rows(); ++row) blendRow(args, row);
  return kOk;
}

}  // namespace

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, workspaceSize, launch};

}  // namespace ks::three_interpolate
