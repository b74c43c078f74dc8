// Registers torch.ops.kernelscope. It keeps to PyTorch's stable interface, so one build serves 2.10 and
// later. Shapes for tracing, gradients and autocast are the Python package's.
#include <dlfcn.h>
#include <torch/csrc/stable/accelerator.h>
#include <torch/csrc/stable/library.h>
#include <torch/csrc/stable/ops.h>
#include <torch/csrc/stable/tensor.h>

#include <algorithm>
#include <array>
#include <utility>

#include "kernels/bindings/call.h"
#include "kernels/bindings/gpu_support.h"
#include "kernels/bindings/tuned.h"

namespace ks::bind {
namespace {

namespace stable = torch::stable;
using stable::detail::StableLibrary;
using torch::headeronly::ScalarType;

// In the order of Element.
constexpr std::array kTypes{ScalarType::Float, ScalarType::Half, ScalarType::BFloat16, ScalarType::Int,
                            ScalarType::Long};

/// An argument of a schema, which is either a port or an attribute.
struct Argument {
  const Port* port;
  const Attribute* attribute;

  bool hasDefault() const { return port != nullptr ? port->optional : attribute->fallback != nullptr; }

  std::string declaration() const {
    if (port != nullptr)
      return port->optional ? "Tensor? " + std::string(port->name) + "=None"
                            : "Tensor " + std::string(port->name);
    const std::string name = attribute->name;
    if (attribute->type == Attribute::Type::Choice)
      return "str " + name + (hasDefault() ? std::string("='") + attribute->fallback + "'" : "");
    const char* integer = attribute->axis.empty() ? "int " : "SymInt ";
    return (attribute->type == Attribute::Type::Real ? "float " : integer) + name +
           (hasDefault() ? std::string("=") + attribute->fallback : "");
  }
};

std::vector<Argument> argumentsOf(const Signature& op) {
  std::vector<Argument> arguments;
  arguments.reserve(op.inputs.size() + op.attributes.size());
  for (const Port& port : op.inputs) arguments.push_back({&port, nullptr});
  for (const Attribute& attribute : op.attributes) arguments.push_back({nullptr, &attribute});
  std::ranges::stable_sort(arguments, {}, [](const Argument& argument) {
    return std::pair(argument.hasDefault(), argument.port != nullptr && argument.port->extra);
  });
  return arguments;
}

std::string schemaOf(const Signature& op) {
  std::string arguments;
  for (const Argument& argument : argumentsOf(op))
    arguments += (arguments.empty() ? "" : ", ") + argument.declaration();
  std::string results = "Tensor";
  for (std::size_t i = 1; i < op.outputs.size(); ++i) results += ", Tensor";
  return op.name + ("(" + arguments + ") -> " + (op.outputs.size() > 1 ? "(" + results + ")" : results));
}

// Looked up, not linked, so that this library also loads beside a PyTorch that has no CUDA.
void* currentStream(int device) {
  using Getter = AOTITorchError(std::int32_t, void**);
  static Getter* const kGetter = [] {
    void* library = dlopen("libtorch_cuda.so", RTLD_LAZY | RTLD_NOLOAD);
    return reinterpret_cast<Getter*>(
        dlsym(library != nullptr ? library : RTLD_DEFAULT, "aoti_torch_get_current_cuda_stream"));
  }();
  void* stream = nullptr;
  if (kGetter == nullptr || kGetter(device, &stream) != AOTI_TORCH_SUCCESS)
    throw std::runtime_error("kernelscope: PyTorch does not say which CUDA stream is current");
  return stream;
}

std::string nameOfDevice(const stable::Tensor& tensor) {
  return tensor.is_cuda() ? "cuda:" + std::to_string(tensor.get_device_index())
                          : (tensor.is_cpu() ? "the CPU" : "another device");
}

using Inputs = std::vector<std::optional<stable::Tensor>>;

// All of the stack is taken over before anything is checked, or an error would leak the rest.
std::pair<Inputs, Settings> unpack(const Signature& op, const StableIValue* stack) {
  using stable::detail::to;
  Inputs inputs(op.inputs.size());
  std::vector<std::pair<const char*, Settings::Value>> values;
  for (const auto [port, attribute] : argumentsOf(op)) {
    const StableIValue value = *stack++;
    if (port != nullptr) {
      inputs[port - op.inputs.data()] =
          port->optional ? to<std::optional<stable::Tensor>>(value) : to<stable::Tensor>(value);
    } else if (attribute->type == Attribute::Type::Choice) {
      values.emplace_back(attribute->name, to<std::string>(value));
    } else if (attribute->type == Attribute::Type::Real) {
      values.emplace_back(attribute->name, to<double>(value));
    } else {
      values.emplace_back(attribute->name, to<std::int64_t>(value));
    }
  }
  Settings settings(op);
  for (const auto& [name, value] : values) settings.set(name, value);
  return {std::move(inputs), std::move(settings)};
}

// Makes each input contiguous, in its place.
std::vector<std::optional<Tensor>> viewsOf(const Signature& op, Inputs& inputs, const stable::Tensor& first) {
  std::vector<std::optional<Tensor>> views(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    auto& input = inputs[i];
    if (!input) continue;
    if (input->device() != first.device())
      throw ArgumentError(op, op.inputs[i].name + (" is on " + nameOfDevice(*input) + ", but " +
                                                   op.inputs[0].name + " is on " + nameOfDevice(first)));
    if (!input->is_contiguous()) input = stable::contiguous(*input);
    const auto element = std::ranges::find(kTypes, input->scalar_type()) - kTypes.begin();
    views[i] = {static_cast<Element>(element),
                {input->sizes().begin(), input->sizes().end()},
                const_cast<void*>(input->const_data_ptr())};
  }
  return views;
}

void run(const Signature& op, StableIValue* stack) {
  auto [inputs, settings] = unpack(op, stack);
  const stable::Tensor first = inputs[0].value();  // NOLINT(bugprone-unchecked-optional-access): required
  std::optional<stable::accelerator::DeviceGuard> guard;
  if (first.is_cuda()) guard.emplace(first.get_device_index());
  Call call(settings, viewsOf(op, inputs, first));
  const KsKernel* kernel = first.is_cuda() ? cudaKernel(op.name) : cpuKernel(op.name);
  if (kernel == nullptr)
    throw ArgumentError(op, "this build of kernelscope has no CUDA; install it again, with nvcc on PATH");

  const auto bytes = static_cast<std::int64_t>(call.workspaceBytes(*kernel));
  const bool awaits = op.isAwaited && first.is_cuda();
  std::vector<stable::Tensor> outputs;
  for (Tensor& output : call.outputs()) {
    const ScalarType type = kTypes.at(static_cast<int>(output.element));
    outputs.push_back(awaits && &output == &call.outputs().back()
                          ? stable::empty(output.shape, type, std::nullopt,
                                          stable::Device(stable::DeviceType::CPU), /*pin_memory=*/true)
                          : stable::new_empty(first, output.shape, type));
    output.data = outputs.back().mutable_data_ptr();
  }
  // PyTorch's caching allocator reuses this memory only for later work on the same stream.
  std::optional<stable::Tensor> workspace;
  if (bytes > 0) workspace = stable::new_empty(first, {bytes}, ScalarType::Byte);
  void* stream = first.is_cuda() ? currentStream(first.get_device_index()) : nullptr;
  call.launch(*kernel, workspace ? workspace->mutable_data_ptr() : nullptr, bytes, stream);
  if (awaits) awaitStream(stream);
  // Values come before their indices, as from torch.topk. opcheck fails on the other order.
  if (op.outputs.front().elements == Elements::Index && op.outputs.back().takes(Element::Float32))
    std::ranges::reverse(outputs);
  for (const stable::Tensor& output : outputs) *stack++ = stable::detail::from(output);
}

// The interface takes bare functions, so each op gets one of its own.
template <std::size_t... Places>
void implement(StableLibrary& library, std::index_sequence<Places...> /*places*/) {
  const std::array functions{+[](StableIValue* stack, std::uint64_t /*inputs*/, std::uint64_t /*outputs*/) {
    run(signatures()[Places], stack);
  }...};
  for (std::size_t i = 0; i < signatures().size(); ++i) library.impl(signatures()[i].name, functions.at(i));
}

}  // namespace

// NOLINTBEGIN(bugprone-throwing-static-initialization): it is how ops are registered
STABLE_TORCH_LIBRARY_FRAGMENT(kernelscope, library) {
  for (const Signature& op : signatures()) library.def(schemaOf(op).c_str());
}
STABLE_TORCH_LIBRARY_IMPL(kernelscope, CPU, library) {
  implement(library, std::make_index_sequence<KS_BOUND_OP_COUNT>());
}
STABLE_TORCH_LIBRARY_IMPL(kernelscope, CUDA, library) {
  implement(library, std::make_index_sequence<KS_BOUND_OP_COUNT>());
}
// NOLINTEND(bugprone-throwing-static-initialization)

}  // namespace ks::bind
