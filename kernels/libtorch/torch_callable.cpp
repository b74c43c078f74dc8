#include "kernels/libtorch/torch_callable.h"

#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/csrc/jit/runtime/graph_executor.h>
#include <torch/csrc/jit/serialization/import.h>

#include "kernels/core/error.h"
#include "kernels/core/views.h"
#include "kernels/libtorch/tensor.h"

namespace ks {
namespace {

using Stack = std::vector<c10::IValue>;

// Where an argument's value comes from.
struct Source {
  int port = -1;
  int param = -1;
  c10::TypeKind kind{};
  c10::IValue fixed{};
};

std::vector<Source> bind(const c10::FunctionSchema& schema, std::size_t first, const OpSpec& spec) {
  const auto arguments = c10::ArrayRef(schema.arguments()).slice(first);
  std::vector<bool> portsUsed, paramsUsed;
  const auto isNamed = [&](const auto& entry) {
    return std::ranges::any_of(arguments,
                               [&](const c10::Argument& argument) { return argument.name() == entry.name; });
  };
  std::ranges::transform(spec.inputs, std::back_inserter(portsUsed), isNamed);
  std::ranges::transform(spec.params, std::back_inserter(paramsUsed), isNamed);
  const auto find = [](const auto& entries, std::vector<bool>& used, const c10::Argument& argument) {
    auto place =
        std::ranges::find_if(entries, [&](const auto& entry) { return entry.name == argument.name(); }) -
        entries.begin();
    if (place == std::ssize(entries) && !argument.default_value()) {
      place = std::find(used.begin(), used.end(), false) - used.begin();
      if (place < std::ssize(used)) used[place] = true;
    }
    return place < std::ssize(entries) ? static_cast<int>(place) : -1;
  };
  std::vector<Source> sources;
  for (const c10::Argument& argument : arguments) {
    const auto optional = argument.type()->cast<c10::OptionalType>();
    Source& source = sources.emplace_back();
    source.kind = (optional ? optional->getElementType() : argument.type())->kind();
    if (source.kind == c10::TypeKind::TensorType) {
      source.port = find(spec.inputs, portsUsed, argument);
    } else {
      source.param = find(spec.params, paramsUsed, argument);
    }
    if (source.port < 0 && source.param < 0 && !argument.default_value())
      throw InputError(c10::str(schema, " takes '", argument.name(), "', for which ", spec.name,
                                " has no port or parameter"));
    source.fixed = argument.default_value().value_or(c10::IValue());
  }
  return sources;
}

c10::IValue valueOf(const Source& source, const KsCall& call, const OpSpec& spec) {
  if (source.port >= 0)
    return call.inputs[source.port].data != nullptr ? toTorch(call.inputs[source.port]) : c10::IValue();
  if (source.param < 0) return source.fixed;
  const ParamSpec& param = spec.params[source.param];
  const auto [integer, real] = call.params[source.param];
  if (source.kind == c10::TypeKind::StringType && param.type == ParamSpec::Type::Choice)
    return param.choices.at(integer);
  if (source.kind == c10::TypeKind::BoolType) return integer != 0;
  if (param.type == ParamSpec::Type::Real) return real;
  return source.kind == c10::TypeKind::FloatType ? c10::IValue(static_cast<double>(integer))
                                                 : c10::IValue(integer);
}

void gatherTensors(const c10::IValue& value, std::vector<at::Tensor>& tensors) {
  if (value.isTensor()) {
    tensors.push_back(value.toTensor());
  } else if (value.isTuple()) {
    for (const auto& element : value.toTupleRef().elements()) gatherTensors(element, tensors);
  } else if (value.isList()) {
    for (const auto& element : value.toListRef()) gatherTensors(element, tensors);
  }
}

KsTensor viewOfTensor(const at::Tensor& tensor) {
  const std::map<at::ScalarType, DType> dtypes{{at::kFloat, DType::Float32}, {at::kDouble, DType::Float64},
                                               {at::kHalf, DType::Float16},  {at::kBFloat16, DType::BFloat16},
                                               {at::kInt, DType::Int32},     {at::kLong, DType::Int64}};
  KsTensor view = viewOf(tensor.data_ptr(), tensor.is_cuda() ? KS_DEVICE_CUDA : KS_DEVICE_CPU,
                         std::max<int>(tensor.device().index(), 0), dtypes.at(tensor.scalar_type()), {});
  view.ndim = static_cast<std::int32_t>(tensor.dim());
  view.shape = tensor.sizes().data();
  return view;
}

// The compact copies are made anew each time, since a graph's replay writes to the tensors themselves.
Results resultsOf(std::vector<at::Tensor> tensors, const KsCall& call) {
  return [tensors = std::move(tensors), &call, compact = std::vector<at::Tensor>()]() mutable {
    compact.clear();
    std::vector<KsTensor> views;
    runWithTorch(call, [&] {
      for (const at::Tensor& tensor : tensors) {
        const auto type = tensor.scalar_type();
        const bool isKnown = type == at::kInt || type == at::kLong ||
                             (tensor.is_floating_point() && tensor.element_size() > 1);
        const auto wider = tensor.is_floating_point() ? at::kHalf : at::kLong;
        views.push_back(
            viewOfTensor(compact.emplace_back((isKnown ? tensor : tensor.to(wider)).contiguous())));
      }
    });
    return views;
  };
}

// `run` turns the arguments on a stack into the results.
TorchCallable host(const c10::FunctionSchema& schema, std::size_t first, const OpSpec& spec,
                   std::function<void(Stack&, const KsCall&)> run) {
  return [sources = bind(schema, first, spec), spec, run = std::move(run)](const KsCall& call) {
    for (int port = 0; port < call.input_count; ++port) {
      if (spec.inputs[port].optional && call.inputs[port].data != nullptr &&
          std::ranges::count(sources, port, &Source::port) == 0)
        throw UnsupportedError("it takes no '" + spec.inputs[port].name + "'");
    }
    std::vector<at::Tensor> results;
    runWithTorch(call, [&] {
      // Unfused, as PyTorch runs the same lines, and the same on every call.
      const torch::jit::GraphOptimizerEnabledGuard asWritten(false);
      Stack stack;
      for (const Source& source : sources) stack.push_back(valueOf(source, call, spec));
      run(stack, call);
      for (const auto& value : stack) gatherTensors(value, results);
    });
    return resultsOf(std::move(results), call);
  };
}

torch::jit::Module loadModule(const std::filesystem::path& file) {
  try {
    return torch::jit::load(file.string(), at::kCPU);
  } catch (const c10::Error& error) {
    throw InputError(file.string() + " cannot be loaded as TorchScript: " + error.what_without_backtrace());
  } catch (const std::exception& error) {
    throw InputError(file.string() + " cannot be loaded as TorchScript: " + error.what());
  }
}

}  // namespace

std::vector<std::string> torchOpNames() {
  std::vector<std::string> names;
  for (const auto& name : c10::Dispatcher::singleton().getAllOpNames())
    names.push_back(name.name + (name.overload_name.empty() ? "" : "." + name.overload_name));
  return names;
}

TorchOp torchOp(const std::string& name, const OpSpec& spec) {
  const auto dot = name.find('.');
  const auto found = c10::Dispatcher::singleton().findSchema(
      {name.substr(0, dot), dot == std::string::npos ? "" : name.substr(dot + 1)});
  if (!found) throw InputError("there is no torch op " + name);
  const auto& returns = found->schema().returns();
  const bool listsThem = !returns.empty() && returns[0].type()->kind() != c10::TypeKind::TensorType;
  if (returns.empty()) throw InputError(name + " returns nothing, and must return its outputs");
  const std::size_t made = listsThem ? spec.outputs.size() : std::min(returns.size(), spec.outputs.size());
  const bool onGpu = found->hasKernelForDispatchKey(c10::DispatchKey::CUDA);
  TorchOp op{{host(found->schema(), 0, spec,
                   [handle = *found](Stack& stack, const KsCall&) { handle.callBoxed(stack); }),
              {}},
             onGpu == found->hasKernelForDispatchKey(c10::DispatchKey::CPU)
                 ? DeviceKind::Any
                 : (onGpu ? DeviceKind::Cuda : DeviceKind::Cpu)};
  for (std::size_t port = made; port < spec.outputs.size(); ++port) op.variant.omitted.push_back(port);
  const auto sources = bind(found->schema(), 0, spec);
  for (int param = 0; param < std::ssize(spec.params); ++param) {
    if (std::ranges::count(sources, param, &Source::param) == 0)
      op.variant.unsupportedParams.push_back(spec.params[param].name);
  }
  return op;
}

TorchCallable savedModule(const std::filesystem::path& file, const OpSpec& spec) {
  torch::jit::Module saved = loadModule(file);
  if (!saved.find_method("forward")) throw InputError(file.string() + " has no method 'forward'");
  saved.eval();
  using Place = std::tuple<int, int, bool>;
  const auto run = [saved, copies = std::make_shared<std::map<Place, torch::jit::Module>>()](
                       Stack& stack, const KsCall& call) {
    const at::Device device = deviceOf(call);
    const bool wide = std::any_of(call.inputs, call.inputs + call.input_count, [](const KsTensor& input) {
      return input.type_code == KS_TYPE_FLOAT && input.type_bits == 64;
    });
    const Place place{static_cast<int>(device.type()), device.index(), wide};
    if (!copies->contains(place)) {
      const c10::InferenceMode ordinaryTensors(false);
      torch::jit::Module copy = saved.deepcopy();
      copy.to(device);
      const auto widen = [&](const at::Tensor& tensor) {
        if (wide && tensor.is_floating_point()) tensor.set_data(tensor.to(at::kDouble));
      };
      for (const auto& tensor : copy.parameters()) widen(tensor);
      for (const auto& tensor : copy.buffers()) widen(tensor);
      copies->emplace(place, copy);
    }
    stack = {copies->at(place).forward(std::move(stack))};
  };
  return host(saved.get_method("forward").function().getSchema(), 1, spec, run);
}

}  // namespace ks
