#include "profiling/worker/bound_kernel.h"

#include <fmt/format.h>

#include <chrono>
#include <utility>

#include <algorithm>
#include "kernels/core/error.h"
#include "kernels/core/views.h"
#include "kernels/libtorch/poisoned_memory.h"
#include "kernels/libtorch/results.h"
#include "profiling/user_code/port_roles.h"

namespace ks {

BoundKernel::BoundKernel(const Op& op, const std::string& variant, const Problem& problem, Device& device,
                         Activity& activity, std::shared_ptr<const Ports> ports)
    : op_(op),
      spec_(op.spec),
      variant_(variant),
      problem_(problem),
      device_(device),
      activity_(activity),
      ports_(ports ? std::move(ports) : std::make_shared<const Ports>(problem, device)) {
  if (op.userVariants.contains(variant)) user_ = op.userVariants.at(variant);
  omitted_ = user_.omitted;
  if (!returnsTensors()) kernel_ = op.kernels.at(variant);
  for (std::size_t port = 0; port < problem.inputs.size(); ++port) {
    const Array& input = problem.inputs[port];
    const bool onHost =
        !input || ((variant == kReference || isInPyTorch(variant)) && spec_.inputs[port].hostForReference);
    inputs_.push_back(onHost ? viewOf(input.bytes().data(), KS_DEVICE_CPU, 0, input.dtype(), input.shape())
                             : viewOf(ports_->inputs[port].data(), device.type(), device.index(),
                                      input.dtype(), ports_->inputShapes[port]));
  }
  for (std::size_t port = 0; port < problem.outputs.size(); ++port)
    outputs_.push_back(viewOf(ports_->outputs[port].data(), device.type(), device.index(),
                              problem.outputs[port].dtype, ports_->outputShapes[port]));
  params_ = paramsOf(spec_, problem.params);
  call_ = callOf(inputs_, outputs_, params_);
  if (op.stages.contains(variant)) stages_ = op.stages.at(variant);
  if (kernel_.prepare != nullptr) stages_.push_back(kernel_.prepare);
  if (kernel_.workspace_size != nullptr) {
    const auto inKernel = enter();
    require(kernel_.workspace_size(&call_, &call_.workspace_bytes));
  }
  if (call_.workspace_bytes > 0) workspace_ = Buffer(device, call_.workspace_bytes);
  call_.workspace = workspace_.data();
}

// Python runs on the default stream, as in the user's own program. CuPy and many inline extensions launch
// there whatever PyTorch's current stream is.
Activity::Call BoundKernel::enter() {
  if (activity_.trustsCalls()) activity_.stopIfCancelled();
  device_.restoreSettingsOf(variant_);
  device_.useDefaultStream(isPython());
  call_.stream = device_.stream();
  return Activity::Call(activity_);
}

void BoundKernel::launch() {
  if (!returnsTensors()) return require(kernel_.launch(&call_));
  resultViews_.clear();
  results_ = nullptr;  // first, so that the last results' memory serves again
  lastPoison_ = std::exchange(nextPoison_, std::nullopt);
  std::optional<PoisonedAllocations> poisoned;
  if (lastPoison_) poisoned.emplace(*lastPoison_, onGpu(), /*isNewCall=*/true);
  results_ = user_.torchCallable(call_);
}

void BoundKernel::requireFits(const KsTensor& result, std::size_t port,
                              std::map<std::size_t, std::int64_t>& lengths) const {
  const std::string& name = spec_.outputs[port].name;
  const Shape shape = shapeOf(result);
  Shape wanted = shapeOf(outputs_[port]);
  const auto& axes = spec_.outputs[port].axes;
  for (std::size_t axis = 0; axis < std::min({axes.size(), shape.size(), wanted.size()}); ++axis) {
    const auto count = findCount(spec_, axes[axis].name);
    if (!count) continue;
    if (shape[axis] > wanted[axis]) {
      const std::string evidence =
          fmt::format("'{}' with the shape {}, but the spec's upper bound for {} is {}", name,
                      toString(shape), axes[axis].name, wanted[axis]);
      if (variant_ == kReference) throw KernelError("the reference returns " + evidence);
      throw FaultError(fault::kWrongShape, "it returns " + evidence);
    }
    wanted[axis] = lengths.try_emplace(*count, shape[axis]).first->second;
  }
  if (shape != wanted && !(shape.empty() && wanted == Shape{1}))
    throw FaultError(fault::kWrongShape, fmt::format("it returns '{}' with the shape {}, not {}", name,
                                                     toString(shape), toString(wanted)));
  const DType dtype = dtypeOf(result);
  if (dtypeOf(outputs_[port]) == DType::Float32 && (dtype == DType::Float16 || dtype == DType::BFloat16) &&
      variant_ != kReference && !op_.allowsLowerPrecision())
    throw FaultError(fault::kLowerPrecision,
                     fmt::format("it returns '{}' as {}, not float32", name, info(dtype).name));
}

void BoundKernel::collect() {
  if (!results_) return;
  std::optional<PoisonedAllocations> poisoned;
  if (lastPoison_) poisoned.emplace(*lastPoison_, onGpu(), /*isNewCall=*/false);
  resultViews_ = results_();
  omitted_ = user_.omitted;
  const std::size_t returned = spec_.returnedOutputs();
  for (std::size_t port = resultViews_.size(); port < returned; ++port) {
    if (std::ranges::count(omitted_, port) > 0) continue;
    if (port == 0 || !user_.mayOmitLaterOutputs)
      throw KernelError(fmt::format("it returns no tensor for '{}', which is output {} of the {} of {}",
                                    spec_.outputs[port].name, port + 1, returned, spec_.name));
    omitted_.push_back(port);
  }
  resultViews_.resize(std::min(resultViews_.size(), returned));
  std::map<std::size_t, std::int64_t> lengths;
  for (std::size_t port = 0; port < resultViews_.size(); ++port)
    requireFits(resultViews_[port], port, lengths);
  copyToOutputs(resultViews_, call_);
  std::erase_if(omitted_, [&](std::size_t port) { return port >= returned; });
  for (std::size_t port = returned; port < outputs_.size(); ++port) {
    if (lengths.contains(port)) {
      fillOutput(call_, port, lengths.at(port));
    } else {
      omitted_.push_back(port);
    }
  }
}

Outputs BoundKernel::cutToCounts(Outputs outputs) const {
  for (std::size_t count = spec_.returnedOutputs(); count < outputs.size(); ++count) {
    const std::int64_t length = outputs[count].values<std::int64_t>()[0];
    for (std::size_t port = 0; port < count; ++port) {
      if (const auto axis = spec_.outputs[port].findAxis(spec_.outputs[count].name))
        outputs[port] =
            outputs[port].truncated(*axis, std::clamp<std::int64_t>(length, 0, outputs[port].dim(*axis)));
    }
  }
  return outputs;
}

void BoundKernel::poisonOutputs(std::uint8_t byte) {
  ports_->fillOutputs(byte);
  nextPoison_ = byte;
}

void BoundKernel::poison(std::uint8_t outputs, std::uint8_t workspace) {
  poisonOutputs(outputs);
  workspace_.fill(workspace);
  const auto inKernel = enter();
  device_.synchronise();
  if (kernel_.prepare != nullptr) require(kernel_.prepare(&call_));
  device_.synchronise();
}

std::vector<Stage> BoundKernel::stages() const {
  std::vector<Stage> stages;
  // A stage that a variant has fused into the next is null.
  for (std::size_t i = 0; i < spec_.stages.size() && stages_.size() >= spec_.stages.size(); ++i) {
    if (stages_[i] != nullptr) stages.push_back({spec_.stages[i], {}});
  }
  if (kernel_.prepare != nullptr) stages.push_back({Stage::nameOf(Stage::Kind::Plan), {}, Stage::Kind::Plan});
  return stages;
}

double BoundKernel::call() {
  const auto inKernel = enter();
  const auto start = std::chrono::steady_clock::now();
  launch();
  device_.synchronise();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

std::optional<double> BoundKernel::time(Method method, std::optional<std::size_t> stage) {
  auto present = stages_;
  std::erase(present, nullptr);
  const auto inKernel = enter();
  return device_.time([&] { stage ? require(present.at(*stage)(&call_)) : launch(); }, method);
}

bool BoundKernel::capture() {
  const auto inKernel = enter();
  replay_ = device_.gpu()->capture([&] {
    call_.stream = device_.stream();
    launch();
  });
  replayResults_ = std::exchange(results_, {});
  return replay_ != nullptr;
}

std::optional<double> BoundKernel::timeReplay() {
  const auto inKernel = enter();
  resultViews_.clear();
  results_ = replayResults_;
  nextPoison_ = lastPoison_ = std::nullopt;
  return device_.time(replay_, {.blocked = true});
}

Profile BoundKernel::profile(int calls) {
  const auto inKernel = enter();
  Profile profile = device_.gpu()->profile([&] { launch(); }, calls);
  profile.last.startMs -= activity_.restartedMs();
  return profile;
}

Outputs BoundKernel::callInStreamOrder(const Ports& spare, std::uint8_t poison) {
  const auto inKernel = enter();
  std::vector<std::size_t> late;
  for (std::size_t port = 0; port < inputs_.size(); ++port) {
    const bool isFloat =
        inputs_[port].type_code == KS_TYPE_FLOAT || inputs_[port].type_code == KS_TYPE_BFLOAT;
    if (inputs_[port].data != nullptr && isFloat) late.push_back(port);
  }
  for (const auto port : late) ports_->inputs[port].fill(0);
  device_.synchronise();
  const auto copy = [&](const Buffer& to, const Buffer& from) {
    device_.copyWithin(to.memory(), from.memory(), to.bytes());
  };
  device_.time(
      [&] {
        for (const auto port : late) copy(ports_->inputs[port], spare.inputs[port]);
        poisonOutputs(poison);
        launch();
        collect();
        for (std::size_t port = 0; port < outputs_.size(); ++port)
          copy(spare.outputs[port], ports_->outputs[port]);
      },
      {.blocked = true});
  return cutToCounts(spare.download(problem_));
}

Outputs BoundKernel::outputs() {
  if (results_) {
    const auto inKernel = enter();
    collect();
  }
  return cutToCounts(ports_->download(problem_));
}

bool BoundKernel::returnedFloat16(std::size_t port) const {
  return port < resultViews_.size() && dtypeOf(resultViews_[port]) == DType::Float16;
}

std::optional<std::string> BoundKernel::overrun() const {
  for (const auto& [buffers, ports] :
       {std::pair(&ports_->outputs, &spec_.outputs), std::pair(&ports_->inputs, &spec_.inputs)}) {
    for (std::size_t port = 0; port < buffers->size(); ++port) {
      if (const auto where = (*buffers)[port].overrun())
        return fmt::format("{} '{}'", *where, (*ports)[port].name);
    }
  }
  for (std::size_t port = 0; lastPoison_ && port < resultViews_.size(); ++port) {
    if (const auto bytes = PoisonedAllocations::overrunOf(resultViews_[port]); bytes > 0)
      return fmt::format("up to {} bytes past the end of '{}'", bytes, spec_.outputs[port].name);
  }
  const auto where = workspace_.overrun();
  return where ? std::optional(*where + " its workspace") : std::nullopt;
}

}  // namespace ks
