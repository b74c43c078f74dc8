// The textbook kernel, after BEVPoolv2: a plan lists the points of each cell, and one thread sums one channel
// of one cell.
#include "kernels/common/each_element.cuh"
#include "kernels/ops/bev_pool/launchers.h"

namespace ks::bev_pool {
namespace {

// A counting sort of the points by cell.
// @tparam Step 0 counts the points of each cell, 1 reserves each cell's range, and 2 scatters the points.
template <int Step>
struct BevPoolPlanBasic {
  Frustum frustum;
  Plan plan;

  __device__ void operator()(int index, int /*channel*/, std::size_t /*element*/) const {
    if (Step == 1) {
      const int begin = atomicAdd(plan.listed, plan.runs[index].end);
      plan.runs[index] = {begin, begin};
    } else if (const int cell = frustum.cellOf(index); cell >= 0) {
      const int place = atomicAdd(&plan.runs[cell].end, 1);
      if (Step == 2) plan.points[place] = index;
    }
  }
};

KsStatus prepare(const KsCall* call) {
  KS_TRY(checkSizes(*call));
  const Frustum frustum(call->inputs[2], call->outputs[0]);
  const cudaStream_t stream = streamOf(*call);
  Plan plan;
  KS_TRY(plan.find(frustum, *call));
  KS_TRY(
      status(cudaMemsetAsync(plan.runs, 0, (frustum.allCells() * sizeof(Plan::Run)) + sizeof(int), stream)));
  KS_TRY(forEachElement(frustum.points(), 1, stream, BevPoolPlanBasic<0>{frustum, plan}));
  KS_TRY(forEachElement(frustum.allCells(), 1, stream, BevPoolPlanBasic<1>{frustum, plan}));
  return forEachElement(frustum.points(), 1, stream, BevPoolPlanBasic<2>{frustum, plan});
}

// @tparam T The element type: float, Half or BFloat16.
template <class T>
struct BevPoolForwardBasic {
  Args<T> args;
  Plan plan;

  __device__ void operator()(int cell, int channel, std::size_t element) const {
    const Plan::Run run = plan.runs[cell];
    float sum = 0;
    for (int at = run.begin; at < run.end; ++at) {
      const int point = plan.points[at];
      sum += widen(args.depth[point]) * widen(args.features[(args.pixelOf(point) * args.channels) + channel]);
    }
    args.pooled[element] = narrow<T>(sum);
  }
};

template <class T>
KsStatus run(const Args<T>& args, const KsCall& call) {
  Plan plan;
  KS_TRY(plan.find(args, call));
  return forEachElement(args.allCells(), args.channels, streamOf(call), BevPoolForwardBasic<T>{args, plan});
}

KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [&](const auto& args) { return run(args, *call); });
}

}  // namespace

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, Plan::workspaceSize, launch, prepare};

}  // namespace ks::bev_pool
