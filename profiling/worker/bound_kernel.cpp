#include "profiling/worker/bound_kernel.h"

#include <fmt/format.h>

#include <chrono>
#include <utility>

#include "kernels/core/views.h"

namespace ks {

BoundKernel::BoundKernel(const Op& op, const std::string& variant, const Problem& problem, Device& device,
                         Activity& activity, std::shared_ptr<const Ports> ports)
    : spec_(op.spec),
      variant_(variant),
      problem_(problem),
      device_(device),
      activity_(activity),
      ports_(ports ? std::move(ports) : std::make_shared<const Ports>(problem, device)) {
  if (op.userVariants.contains(variant)) torchCallable_ = op.userVariants.at(variant).torchCallable;
  if (!torchCallable_) kernel_ = op.kernels.at(variant);
  for (std::size_t port = 0; port < problem.inputs.size(); ++port) {
    const Array& input = problem.inputs[port];
    const bool onHost = !input || (variant == kReference && spec_.inputs[port].hostForReference);
    inputs_.push_back(onHost ? viewOf(input.bytes().data(), KS_DEVICE_CPU, 0, input.dtype(), input.shape())
                             : viewOf(ports_->inputs[port].data(), device.type(), device.index(),
                                      input.dtype(), ports_->inputShapes[port]));
  }
  for (std::size_t port = 0; port < problem.outputs.size(); ++port)
    outputs_.push_back(viewOf(ports_->outputs[port].data(), device.type(), device.index(),
                              problem.outputs[port].dtype, ports_->outputShapes[port]));
  params_ = paramsOf(spec_, problem.params);
  call_ = callOf(inputs_, outputs_, params_);
  call_.stream = device.stream();
  if (op.stages.contains(variant)) stages_ = op.stages.at(variant);
  if (kernel_.prepare != nullptr) stages_.push_back(kernel_.prepare);
  if (kernel_.workspace_size != nullptr) {
    const auto inKernel = enter();
    require(kernel_.workspace_size(&call_, &call_.workspace_bytes));
  }
  if (call_.workspace_bytes > 0) workspace_ = Buffer(device, call_.workspace_bytes);
  call_.workspace = workspace_.data();
}

Activity::Call BoundKernel::enter() {
  device_.restoreSettingsOf(variant_);
  return Activity::Call(activity_);
}

void BoundKernel::launch() {
  if (torchCallable_) {
    collect_ = nullptr;  // first, so that the last results' memory serves again
    collect_ = torchCallable_(call_);
  } else {
    require(kernel_.launch(&call_));
  }
}

void BoundKernel::poison(std::uint8_t outputs, std::uint8_t workspace) {
  ports_->fillOutputs(outputs);
  workspace_.fill(workspace);
  const auto inKernel = enter();
  device_.synchronise();
  if (kernel_.prepare != nullptr) require(kernel_.prepare(&call_));
  device_.synchronise();
}

std::vector<Stage> BoundKernel::stages() const {
  std::vector<Stage> stages;
  for (const auto& name : spec_.stages) {
    if (stages_.size() >= spec_.stages.size()) stages.push_back({name, {}});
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
  const auto inKernel = enter();
  return device_.time([&] { stage ? require(stages_.at(*stage)(&call_)) : launch(); }, method);
}

bool BoundKernel::capture() {
  const auto inKernel = enter();
  replay_ = device_.gpu()->capture([&] { launch(); });
  collectReplay_ = std::exchange(collect_, {});
  return replay_ != nullptr;
}

std::optional<double> BoundKernel::timeReplay() {
  const auto inKernel = enter();
  collect_ = collectReplay_;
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
        ports_->fillOutputs(poison);
        launch();
        if (collect_) collect_();
        for (std::size_t port = 0; port < outputs_.size(); ++port)
          copy(spare.outputs[port], ports_->outputs[port]);
      },
      {.blocked = true});
  return spare.download(problem_);
}

Outputs BoundKernel::outputs() {
  if (collect_) collect_();
  return ports_->download(problem_);
}

std::optional<std::string> BoundKernel::overrun() const {
  for (const auto& [buffers, ports] :
       {std::pair(&ports_->outputs, &spec_.outputs), std::pair(&ports_->inputs, &spec_.inputs)}) {
    for (std::size_t port = 0; port < buffers->size(); ++port) {
      if (const auto where = (*buffers)[port].overrun())
        return fmt::format("{} '{}'", *where, (*ports)[port].name);
    }
  }
  const auto where = workspace_.overrun();
  return where ? std::optional(*where + " its workspace") : std::nullopt;
}

}  // namespace ks
