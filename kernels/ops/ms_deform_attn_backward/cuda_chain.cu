// Runs both parts of chain_rule.h in one launch. The first blocks take the rows, and the others the elements
// of the references' gradient.
//
//           a row                               an element
//   group   up to 32 lanes, for its samples     up to 32 lanes, for the heads
//   lane    every count-th sample               the points of every count-th head
//
// Alignment: all accesses are scalar.
#include "kernels/common/dense/elements.cuh"
#include "kernels/ops/ms_deform_attn_backward/chain_rule.h"
#include "kernels/ops/ms_deform_attn_backward/cuda_chain.cuh"

namespace ks::ms_deform_attn_backward {
namespace {

constexpr int kThreads = 256;

// `count` items, with a group of `lanes` lanes for each.
struct Groups {
  int count, lanes;

  __host__ __device__ int blocks() const { return divideUp(count, kThreads / lanes); }
  __device__ int itemOf(int block) const { return (block * (kThreads / lanes)) + (threadIdx.x / lanes); }
  __device__ Lanes group() const { return {static_cast<int>(threadIdx.x % lanes), lanes}; }
};

// Groups past the end repeat the last item, so that they stay active for the shuffles.
// @tparam T The element type: float, Half or BFloat16.
// @tparam S FusedSamples.
template <class T, class S>
__global__ void __launch_bounds__(kThreads)
    fusedDeformAttnBackwardChainKernel(Args<T, S> args, Groups rows, Groups elements) {
  const int block = static_cast<int>(blockIdx.x) - rows.blocks();
  if (block < 0) {
    const int row = rows.itemOf(blockIdx.x);
    chainRow(args, min(row, rows.count - 1), rows.group(), row < rows.count);
    return;
  }
  const int element = elements.itemOf(block);
  const float sum = chainReference(args, min(element, elements.count - 1), elements.group());
  if (element < elements.count && elements.group().index == 0) args.referenceGradient[element] = sum;
}

}  // namespace

KsStatus applyChainRule(const KsCall& call) {
  return withSamples<Args, true>(call, [&](const auto& args) {
    const Groups rows{args.rows(), lanesFor(divideUp(args.rowSamples(), 2))};
    const Groups elements{args.referenceElements(), lanesFor(divideUp(args.heads, 2))};
    fusedDeformAttnBackwardChainKernel<<<rows.blocks() + elements.blocks(), kThreads, 0, streamOf(call)>>>(
        args, rows, elements);
    return launchStatus();
  });
}

}  // namespace ks::ms_deform_attn_backward
