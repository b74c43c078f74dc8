// The textbook kernel: a thread for each output element.
#include "kernels/common/each_element.cuh"
#include "kernels/ops/group_points/launchers.h"

namespace ks::group_points {
namespace {

struct GroupPointsForwardBasic {
  Args args;

  __device__ void operator()(int row, int channel, std::size_t element) const {
    float value = 0;
    if (const int source = args.source(row); source >= 0) {
      value = args.featuresOf(source)[channel];
      if (args.centres != nullptr && channel < 3) value -= args.centreOf(row)[channel];
    }
    args.grouped[element] = value;
  }
};

KsStatus launch(const KsCall* call) {
  Args args;
  KS_TRY(unpack(*call, &args));
  return forEachElement(args.rows, args.channels, streamOf(*call), GroupPointsForwardBasic{args});
}

}  // namespace

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::group_points
