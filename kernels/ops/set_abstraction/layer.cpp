#include "kernels/ops/set_abstraction/layer.h"

#include <algorithm>
#include <array>

#include "kernels/core/views.h"
#include "kernels/ops/ball_query/launchers.h"
#include "kernels/ops/fps/launchers.h"
#include "kernels/ops/group_points/launchers.h"
#include "kernels/ops/set_abstraction/fused_mlp.h"
#include "kernels/ops/set_abstraction/mlp.h"

namespace ks::set_abstraction {
namespace {

/// In the order of the spec's.
enum Stage : std::uint8_t { kSample, kQuery, kGroup, kPool };

struct Parts {
  const KsKernel* fps;
  const KsKernel* ballQuery;
  const KsKernel* groupPoints;
  /// If there is one, it replaces the grouping and libtorch's MLP on the calls that it covers.
  const FusedMlp* fused = nullptr;
};

// One call of the layer. What passes between its stages lies in the workspace, so that once the whole has
// run, any stage can be run alone.
class Layer {
 public:
  Layer(const Parts& parts, const KsCall& call)
      : parts_(parts),
        call_(call),
        allocator_(call.workspace),
        batch_(call.outputs[kCentres].shape[0]),
        samples_(call.outputs[kCentres].shape[1]),
        neighbours_(call.params[kNeighbours].integer) {
    const KsTensor& features = call.inputs[kFeatures];
    const std::int64_t channels = features.data != nullptr ? features.shape[2] : 0;
    // A shape's first axes serve the tensors that have only those.
    shapes_ = {{{batch_, samples_, 1},
                {batch_, samples_, neighbours_, 3},
                {batch_, samples_, neighbours_, channels},
                {batch_, samples_, 1, 3}}};
    picks_ = take(DType::Int32, shapes_[0], 3);
    counts_ = take(DType::Int32, shapes_[0], 2);
    indices_ = take(DType::Int32, shapes_[1], 3);
    isFused_ = parts.fused != nullptr && parts.fused->covers(call);
    if (isFused_) {
      fusedWorkspace_ = allocator_.take<std::byte>(parts.fused->workspaceSize(call));
      return;
    }
    coordinates_ = take(DType::Float32, shapes_[1], 4);
    if (channels > 0) features_ = take(DType::Float32, shapes_[2], 4);
  }
  Layer(const Layer&) = delete;
  Layer& operator=(const Layer&) = delete;

  KsStatus workspaceSize(std::size_t* bytes) {
    sizing_ = true;
    for (const Stage stage : {kSample, kQuery, kGroup}) KS_TRY(run(stage));
    *bytes = allocator_.used() + maxScratch_;
    return kOk;
  }

  KsStatus run(Stage stage) {
    if (!sizing_) KS_TRY(allocator_.fits(call_));
    const KsTensor& points = call_.inputs[kPoints];
    const KsTensor& lengths = call_.inputs[kLengths];
    const KsTensor& centres = call_.outputs[kCentres];
    const KsTensor absent{};
    switch (stage) {
      case kSample:
        KS_TRY(chain(*parts_.fps, {points, lengths}, {reshaped(picks_, shapes_[0], 2)}, {{samples_, 0}, {}}));
        return chain(*parts_.groupPoints, {points, picks_, absent}, {reshaped(centres, shapes_[3], 4)}, {});
      case kQuery:  // a cloud has as many centres as points, up to the slots that there are for them
        return chain(*parts_.ballQuery, {points, centres, lengths, lengths}, {indices_, counts_},
                     {call_.params[kRadius], {ball_query::kPadWithFirst, 0}});
      case kGroup:
        if (isFused_) return kOk;
        KS_TRY(chain(*parts_.groupPoints, {points, indices_, centres}, {coordinates_}, {}));
        if (call_.inputs[kFeatures].data == nullptr) return kOk;
        return chain(*parts_.groupPoints, {call_.inputs[kFeatures], indices_, absent}, {features_}, {});
      case kPool:
        break;
    }
    return isFused_ ? parts_.fused->pool(call_, {picks_, indices_, counts_}, fusedWorkspace_)
                    : pool(call_, coordinates_, features_, picks_);
  }

 private:
  static KsTensor reshaped(KsTensor tensor, const Shape& shape, int axes) {
    tensor.shape = shape.data();
    tensor.ndim = axes;
    return tensor;
  }

  KsTensor take(DType dtype, const Shape& shape, int axes) {
    const void* data = allocator_.take<std::byte>(byteCount(dtype, {shape.begin(), shape.begin() + axes}));
    const KsTensor& like = call_.outputs[kCentres];
    return reshaped(viewOf(data, like.device_type, like.device_id, dtype, shape), shape, axes);
  }

  // The parts take turns with the rest of the workspace.
  KsStatus chain(const KsKernel& kernel, std::initializer_list<KsTensor> inputs,
                 std::initializer_list<KsTensor> outputs, std::initializer_list<KsParam> params) {
    KsCall call = callOf(inputs, outputs, params);
    call.stream = call_.stream;
    if (sizing_) {
      if (kernel.workspace_size != nullptr) KS_TRY(kernel.workspace_size(&call, &call.workspace_bytes));
      maxScratch_ = std::max(maxScratch_, call.workspace_bytes);
      return kOk;
    }
    call.workspace = static_cast<std::byte*>(call_.workspace) + allocator_.used();
    call.workspace_bytes = call_.workspace_bytes - allocator_.used();
    return kernel.launch(&call);
  }

  const Parts& parts_;
  const KsCall& call_;
  WorkspaceAllocator allocator_;
  std::int64_t batch_, samples_, neighbours_;
  std::array<Shape, 4> shapes_;
  KsTensor picks_{}, counts_{}, indices_{}, coordinates_{}, features_{};
  void* fusedWorkspace_ = nullptr;
  bool isFused_ = false, sizing_ = false;
  std::size_t maxScratch_ = 0;
};

template <const Parts& Chain, Stage... Stages>
KsStatus launch(const KsCall* call) {
  Layer layer(Chain, *call);
  for (const Stage stage : {Stages...}) KS_TRY(layer.run(stage));
  return kOk;
}

template <const Parts& Chain>
void add(Op& op, const std::string& variant) {
  const auto workspaceSize = [](const KsCall* call, std::size_t* bytes) {
    return Layer(Chain, *call).workspaceSize(bytes);
  };
  op.kernels[variant] = {KS_ABI_VERSION, Chain.fps->device_type, workspaceSize,
                         launch<Chain, kSample, kQuery, kGroup, kPool>};
  op.stages[variant] = {launch<Chain, kSample>, launch<Chain, kQuery>, launch<Chain, kGroup>,
                        launch<Chain, kPool>};
  if (Chain.fused != nullptr) {
    op.stages[variant][kGroup] = nullptr;
    op.stages[variant][kPool] = launch<Chain, kGroup, kPool>;
  }
}

}  // namespace

void addVariants(Op& op) {
  static constexpr Parts kTorch{&fps::kReferenceKernel, &ball_query::kReferenceKernel,
                                &group_points::kReferenceKernel};
  static constexpr Parts kCpu{&fps::kCpuKernel, &ball_query::kCpuKernel, &group_points::kCpuKernel};
  add<kTorch>(op, "reference");
  add<kCpu>(op, "cpu");
#ifdef KS_WITH_CUDA
  static constexpr Parts kBasic{&fps::kCudaBasicKernel, &ball_query::kCudaBasicKernel,
                                &group_points::kCudaBasicKernel};
  static constexpr Parts kCuda{&fps::kCudaKernel, &ball_query::kCudaKernel, &group_points::kCudaKernel,
                               &kFusedMlp};
  add<kBasic>(op, "cuda-basic");
  add<kCuda>(op, "cuda");
#endif
}

}  // namespace ks::set_abstraction
