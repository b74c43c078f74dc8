// The custom nodes, for ONNX Runtime's CPU provider. It links nothing of the runtime, which hands over its
// API.
#define ORT_API_MANUAL_INIT
#include <onnxruntime_cxx_api.h>

#include <algorithm>
#include <array>
#include <list>
#include <memory>

#include "kernels/bindings/call.h"
#include "kernels/bindings/tuned.h"

namespace ks::bind {
namespace {

// The API version of ONNX Runtime 1.17, the oldest release that has every function used here.
constexpr std::uint32_t kApiVersion = 17;
// In the order of Element.
constexpr std::array kTypes{ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16,
                            ONNX_TENSOR_ELEMENT_DATA_TYPE_BFLOAT16, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32,
                            ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64};

ONNXTensorElementDataType typeOf(Element element) { return kTypes.at(static_cast<int>(element)); }

template <class Body>
OrtStatus* asStatus(Body body) noexcept {
  try {
    body();
    return nullptr;
  } catch (const std::exception& error) {
    return Ort::GetApi().CreateStatus(ORT_INVALID_ARGUMENT, error.what());
  }
}

// The runtime can only be asked whether an attribute has some type, so each is tried.
std::optional<Settings::Value> attributeOf(const OrtKernelInfo* info, const char* name) {
  const OrtApi& api = Ort::GetApi();
  if (std::int64_t integer = 0; Ort::Status(api.KernelInfoGetAttribute_int64(info, name, &integer)).IsOK())
    return integer;
  if (float real = 0; Ort::Status(api.KernelInfoGetAttribute_float(info, name, &real)).IsOK()) return real;
  if (std::size_t size = 0; Ort::Status(api.KernelInfoGetAttribute_string(info, name, nullptr, &size)).IsOK())
    return Ort::ConstKernelInfo(info).GetAttribute<std::string>(name);
  return {};
}

// The wrapper's GetTensorRawData calls a function that runtimes before 1.23 lack.
void* dataOf(const OrtValue* value) {
  void* data = nullptr;
  Ort::ThrowOnError(Ort::GetApi().GetTensorMutableData(const_cast<OrtValue*>(value), &data));
  return data;
}

void compute(const Settings& settings, const Ort::KernelContext& context) {
  std::vector<std::optional<Tensor>> inputs(context.GetInputCount());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Ort::ConstValue input = context.GetInput(i);
    if (input == nullptr) continue;
    const auto info = input.GetTensorTypeAndShapeInfo();
    inputs[i] = {static_cast<Element>(std::ranges::find(kTypes, info.GetElementType()) - kTypes.begin()),
                 info.GetShape(), dataOf(input)};
  }
  Call call(settings, std::move(inputs));
  for (std::size_t i = 0; i < call.outputs().size(); ++i) {
    Tensor& wanted = call.outputs()[i];
    Ort::UnownedValue output = context.GetOutput(i, wanted.shape);
    if (output == nullptr)
      throw ArgumentError(settings.op(),
                          std::string("the node must have the output ") + settings.op().outputs[i].name);
    if (output.GetTensorTypeAndShapeInfo().GetElementType() != typeOf(wanted.element))
      throw ArgumentError(settings.op(), std::string("the graph gives ") + settings.op().outputs[i].name +
                                             " another type than the node's inputs and index_type do");
    wanted.data = dataOf(output);
  }
  const KsKernel& kernel = *cpuKernel(settings.op().name);
  const std::size_t bytes = call.workspaceBytes(kernel);
  auto workspace = Ort::AllocatorWithDefaultOptions().GetAllocation(std::max<std::size_t>(bytes, 1));
  call.launch(kernel, workspace.get(), bytes);
}

/// One op with one type for its first input: the runtime tells a node's kernels apart by their inputs' types.
struct Node : OrtCustomOp {
  const Signature& op;
  Element varied;

  static const Node& of(const OrtCustomOp* node) { return *static_cast<const Node*>(node); }

  ONNXTensorElementDataType typeOfPort(const Port& port) const {
    if (port.elements == Elements::Index) return ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED;
    if (port.elements == Elements::Floating) return typeOf(varied);
    if (port.elements == Elements::Float32) return typeOf(Element::Float32);
    return typeOf(port.elements == Elements::Int32 ? Element::Int32 : Element::Int64);
  }

  Node(const Signature& signature, Element element) : OrtCustomOp{}, op(signature), varied(element) {
    using Op = const OrtCustomOp*;
    version = kApiVersion;
    GetName = [](Op node) { return of(node).op.node; };
    GetExecutionProviderType = [](Op) { return "CPUExecutionProvider"; };
    GetStartVersion = [](Op) { return 1; };
    GetEndVersion = [](Op) { return 1; };
    GetInputTypeCount = [](Op node) { return of(node).op.inputs.size(); };
    GetOutputTypeCount = [](Op node) { return of(node).op.outputs.size(); };
    GetInputType = [](Op node, std::size_t i) { return of(node).typeOfPort(of(node).op.inputs[i]); };
    GetOutputType = [](Op node, std::size_t i) { return of(node).typeOfPort(of(node).op.outputs[i]); };
    GetInputCharacteristic = [](Op node, std::size_t i) {
      return of(node).op.inputs[i].optional ? INPUT_OUTPUT_OPTIONAL : INPUT_OUTPUT_REQUIRED;
    };
    // The runtime lets the graph say which type an output has only if that output is optional.
    GetOutputCharacteristic = [](Op node, std::size_t i) {
      return of(node).op.outputs[i].elements == Elements::Index ? INPUT_OUTPUT_OPTIONAL
                                                                : INPUT_OUTPUT_REQUIRED;
    };
    GetInputMemoryType = [](Op, std::size_t) { return OrtMemTypeDefault; };
    CreateKernelV2 = [](Op node, const OrtApi*, const OrtKernelInfo* info, void** kernel) {
      return asStatus([&] {
        auto settings = std::make_unique<Settings>(of(node).op);
        for (const Attribute& attribute : settings->op().attributes) {
          if (const auto value = attributeOf(info, attribute.name)) settings->set(attribute.name, *value);
        }
        settings->requireAll();
        *kernel = settings.release();
      });
    };
    KernelComputeV2 = [](void* kernel, OrtKernelContext* context) {
      return asStatus([&] { compute(*static_cast<const Settings*>(kernel), Ort::KernelContext(context)); });
    };
    KernelDestroy = [](void* kernel) { delete static_cast<Settings*>(kernel); };
  }
};

// Sessions keep pointers into it, and may outlive this library's statics, so it is never freed.
OrtCustomOpDomain* makeDomain() {
  Ort::CustomOpDomain domain(kDomain);
  static auto* const kNodes = new std::list<Node>;
  for (const Signature& op : signatures()) {
    for (const Element element : {Element::Float32, Element::Float16, Element::BFloat16}) {
      if (op.node != nullptr && op.inputs[0].takes(element)) domain.Add(&kNodes->emplace_back(op, element));
    }
  }
  return domain.release();
}

}  // namespace
}  // namespace ks::bind

// NOLINTNEXTLINE(readability-identifier-naming): the name that the runtime looks for
KS_EXPORTED OrtStatus* RegisterCustomOps(OrtSessionOptions* options, const OrtApiBase* base) {
  const OrtApi* api = base->GetApi(ks::bind::kApiVersion);
  if (api == nullptr)
    return base->GetApi(1)->CreateStatus(ORT_FAIL, "kernelscope needs ONNX Runtime 1.17 or later");
  Ort::InitApi(api);
  return ks::bind::asStatus([&] {
    static OrtCustomOpDomain* const kDomain = ks::bind::makeDomain();
    Ort::ThrowOnError(api->AddCustomOpDomain(options, kDomain));
  });
}
