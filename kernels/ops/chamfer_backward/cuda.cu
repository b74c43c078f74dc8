// The tuned backward pass, in two launches that each serve both directions. The first stores each point's own
// term, so nothing needs clearing. The second subtracts it from the point's match with an atomic. A thread
// takes one coordinate, so that stores are coalesced and a point's three atomics travel together.
//
// With `summation=ordered`, the negated terms go to the workspace, the ordered scatter-add of
// kernels/common/scatter sums them into the matches, and the own terms are added last.
#include <algorithm>

#include "kernels/common/each_element.cuh"
#include "kernels/ops/chamfer_backward/launchers.h"

namespace ks::chamfer_backward {
namespace {

enum class Step { StoreOwn, AddOwn, SubtractFromMatch };

template <Step Which>
struct ChamferBackward {
  Args args;

  __device__ static void apply(const Matches& matches, int row, int axis) {
    if (row >= matches.rows()) return;
    const int matched = matches.match(row);
    const float term = matches.term(row, matched, axis);
    if constexpr (Which == Step::StoreOwn) {
      matches.ownResult[Matches::offset(row, axis)] = term;
    } else if constexpr (Which == Step::AddOwn) {
      matches.ownResult[Matches::offset(row, axis)] += term;
    } else if (matched >= 0) {
      atomicAdd(matches.otherResult + Matches::offset(matched, axis), -term);
    }
  }

  __device__ void operator()(int row, int axis, std::size_t /*element*/) const {
    apply(args.ofPoints, row, axis);
    apply(args.ofTargets, row, axis);
  }
};

struct ChamferBackwardNegatedTerms {
  Matches matches;
  float* terms;

  __device__ void operator()(int row, int axis, std::size_t element) const {
    terms[element] = -matches.term(row, matches.match(row), axis);
  }
};

template <Step Which>
KsStatus launchStep(const Args& args, const KsCall& call) {
  return forEachElement(std::max(args.ofPoints.rows(), args.ofTargets.rows()), 3, streamOf(call),
                        ChamferBackward<Which>{args});
}

// Calls use(matches, terms, scatterCall, termBytes) for each direction. The call of the scatter-add takes the
// terms at the start of the workspace as a gradient [B,count,1,3].
template <class Use>
KsStatus forEachScatter(const Args& args, const KsCall& call, Use use) {
  for (const int side : {0, 1}) {
    const Matches& matches = side == 0 ? args.ofPoints : args.ofTargets;
    WorkspaceAllocator allocator(call.workspace);
    float* terms = allocator.take<float>(Matches::offset(matches.rows(), 0));
    const std::int64_t shape[] = {matches.batch, matches.count, 1, 3};
    KsTensor inputs[] = {call.inputs[2 + side], call.inputs[4 + side]};
    inputs[0].data = terms;
    inputs[0].ndim = 4;
    inputs[1].ndim = 3;
    inputs[0].shape = inputs[1].shape = shape;
    KsCall scatterCall = call;
    scatterCall.inputs = inputs;
    scatterCall.input_count = 2;
    scatterCall.outputs = &call.outputs[1 - side];
    scatterCall.output_count = 1;
    KS_TRY(use(matches, terms, scatterCall, allocator.used()));
  }
  return kOk;
}

KsStatus workspaceSize(const KsCall* call, std::size_t* bytes) {
  Args args;
  KS_TRY(unpack(*call, &args));
  *bytes = 0;
  if (!args.ordered) return kOk;
  return forEachScatter(args, *call, [&](const Matches&, float*, KsCall scatterCall, std::size_t termBytes) {
    std::size_t sortBytes = 0;
    KS_TRY(scatter::kCudaKernel.workspace_size(&scatterCall, &sortBytes));
    *bytes = std::max(*bytes, termBytes + sortBytes);
    return kOk;
  });
}

KsStatus launch(const KsCall* call) {
  Args args;
  KS_TRY(unpack(*call, &args));
  if (!args.ordered) {
    KS_TRY(launchStep<Step::StoreOwn>(args, *call));
    return launchStep<Step::SubtractFromMatch>(args, *call);
  }
  const auto sumIntoMatches = [&](const Matches& matches, float* terms, KsCall scatterCall,
                                  std::size_t termBytes) {
    KS_TRY(checkWorkspace(*call, termBytes));
    KS_TRY(forEachElement(matches.rows(), 3, streamOf(*call), ChamferBackwardNegatedTerms{matches, terms}));
    scatterCall.workspace = static_cast<std::byte*>(call->workspace) + termBytes;
    scatterCall.workspace_bytes -= termBytes;
    return scatter::kCudaKernel.launch(&scatterCall);
  };
  KS_TRY(forEachScatter(args, *call, sumIntoMatches));
  return launchStep<Step::AddOwn>(args, *call);
}

}  // namespace

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, workspaceSize, launch};

}  // namespace ks::chamfer_backward
