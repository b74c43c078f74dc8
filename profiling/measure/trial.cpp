#include "profiling/measure/trial.h"

#include <chrono>

#include "kernels/api/views.h"

namespace ks {

Trial::Trial(const Op& op, const std::string& variant, const Problem& problem, Device& device,
             Activity& activity)
    : spec_(op.spec),
      problem_(problem),
      kernel_(op.kernels.at(variant)),
      device_(device),
      activity_(activity) {
  for (std::size_t port = 0; port < problem.inputs.size(); ++port) {
    const Array& input = problem.inputs[port];
    if (!input || (variant == kReference && spec_.inputs[port].hostForReference)) {
      inputs_.push_back(viewOf(input.bytes().data(), KS_DEVICE_CPU, 0, input.dtype(), input.shape()));
      continue;
    }
    void* memory = inputMemory_.emplace_back(device.allocate(input.bytes().size())).get();
    device.copy(memory, input.bytes().data(), input.bytes().size());
    inputs_.push_back(viewOf(memory, device.type(), device.index(), input.dtype(), input.shape()));
  }
  for (const auto& [dtype, shape] : problem.outputs) {
    const void* memory = outputMemory_.emplace_back(device.allocate(byteCount(dtype, shape))).get();
    outputs_.push_back(viewOf(memory, device.type(), device.index(), dtype, shape));
  }
  params_ = paramsOf(spec_, problem.params);
  call_ = callOf(inputs_, outputs_, params_);
  call_.stream = device.stream();
  if (op.stages.contains(variant)) stages_ = op.stages.at(variant);
  if (kernel_.prepare != nullptr) stages_.push_back(kernel_.prepare);
  if (kernel_.workspace_size != nullptr) {
    const Activity::Call inKernel(activity_);
    require(kernel_.workspace_size(&call_, &call_.workspace_bytes));
  }
  if (call_.workspace_bytes > 0) workspace_ = device.allocate(call_.workspace_bytes);
  call_.workspace = workspace_.get();
}

void Trial::poison(std::uint8_t byte) {
  for (std::size_t port = 0; port < outputMemory_.size(); ++port) {
    device_.fill(outputMemory_[port], byte,
                 byteCount(problem_.outputs[port].dtype, problem_.outputs[port].shape));
  }
  if (workspace_) device_.fill(workspace_, byte, call_.workspace_bytes);
  const Activity::Call inKernel(activity_);
  if (kernel_.prepare != nullptr) require(kernel_.prepare(&call_));
  device_.synchronise();
}

std::vector<std::string> Trial::stageNames() const {
  std::vector<std::string> names = spec_.stages;
  if (kernel_.prepare != nullptr) names.emplace_back("plan");
  return names;
}

double Trial::call() {
  const Activity::Call inKernel(activity_);
  const auto start = std::chrono::steady_clock::now();
  require(kernel_.launch(&call_));
  device_.synchronise();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

std::optional<double> Trial::time(Method method, std::optional<std::size_t> stage) {
  const Activity::Call inKernel(activity_);
  const auto launcher = stage ? stages_.at(*stage) : kernel_.launch;
  return device_.time([&] { require(launcher(&call_)); }, method);
}

Array Trial::fetch(const KsTensor& tensor, DType dtype, const Shape& shape) const {
  Array array(dtype, shape);
  device_.copy(array.bytes().data(), tensor.data, array.bytes().size());
  return array;
}

Outputs Trial::outputs() const {
  Outputs arrays;
  for (std::size_t port = 0; port < outputs_.size(); ++port) {
    arrays.push_back(fetch(outputs_[port], problem_.outputs[port].dtype, problem_.outputs[port].shape));
  }
  return arrays;
}

std::optional<std::string> Trial::changedInput() const {
  for (std::size_t port = 0; port < inputs_.size(); ++port) {
    const Array& input = problem_.inputs[port];
    if (input && fetch(inputs_[port], input.dtype(), input.shape()) != input) return spec_.inputs[port].name;
  }
  return std::nullopt;
}

}  // namespace ks
