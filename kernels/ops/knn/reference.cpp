#include "kernels/libtorch/points.h"
#include "kernels/ops/knn/launchers.h"

namespace ks::knn {
namespace {

KsStatus launch(const KsCall* call) {
  Args args{};
  KS_TRY(unpack(*call, &args));
  return runWithTorch(*call,
                      [&] { findNearest(*call, toTorch(call->outputs[0]), toTorch(call->outputs[1])); });
}

}  // namespace

const KsKernel kReferenceKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch};

}  // namespace ks::knn
