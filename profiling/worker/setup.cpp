#include "profiling/worker/setup.h"

#include <algorithm>
#include <cmath>

#include "kernels/core/precision.h"
#include "profiling/worker/roofline_data.h"
#include "profiling/worker/sampled_reference.h"

namespace ks {
namespace {

// A sum over all rows is the same in any order, so moving them is not enough. Whole numbers may be labels.
Array scaled(const Array& input) {
  const Array wide = castTo(input, DType::Float32);
  const auto values = wide.values<float>();
  if (std::ranges::all_of(values, [](float value) { return value == std::round(value); })) return input;
  Array result(DType::Float32, input.shape());
  std::ranges::transform(values, result.data<float>(), [](float value) { return 0.75F * value; });
  return castTo(result, input.dtype());
}

}  // namespace

Device& Machine::device(DeviceId id) {
  auto& device = devices_[id];
  if (!device) device = openDevice(id);
  return *device;
}

double Machine::copyBytesPerMs(DeviceId id) {
  if (copyRates_.contains(id)) return copyRates_.at(id);
  constexpr std::size_t kBytes = std::size_t{512} << 20U;
  Device& on = device(id);
  on.restoreSettingsOf("");
  const Memory from = on.allocate(kBytes);
  const Memory to = on.allocate(kBytes);
  for (const auto& memory : {from, to}) on.fill(memory, 1, kBytes);
  const auto copy = [&] { on.copyWithin(to, from, kBytes); };
  on.time(copy, {});
  const bool blocked = on.type() == KS_DEVICE_CUDA && !underProfiler();
  std::vector<double> samples(7);
  for (double& sample : samples) sample = on.time(copy, {.blocked = blocked}).value_or(HUGE_VAL);
  return copyRates_[id] = 2 * static_cast<double>(kBytes) / std::ranges::min(samples);
}

double Machine::peakOperationsPerMs(DeviceId id) {
  if (const Gpu* gpu = device(id).gpu()) return gpu->peakOperationsPerMs();
  if (cpuOperationsPerMs_ == 0) cpuOperationsPerMs_ = measureCpuOperationsPerMs();
  return cpuOperationsPerMs_;
}

void Machine::releaseMemory() {
  for (auto& [id, device] : devices_) {
    if (device) device->releaseMemory();
  }
}

bool Machine::isUsable(DeviceId id) {
  try {
    device(id).allocate(1);
    return true;
  } catch (const KernelError&) {
    return false;
  }
}

void Setup::releasePorts() {
  ports_.clear();
  if (altered_) altered_->releasePorts();
}

std::unique_ptr<BoundKernel> Setup::bind(const std::string& variant, DeviceId device) {
  auto& ports = ports_[device];
  if (!ports) ports = std::make_shared<const Ports>(problem, machine.device(device));
  return std::make_unique<BoundKernel>(op, variant, problem, machine.device(device), machine.activity, ports);
}

void Setup::expect(Outputs outputs) {
  // The float64 result follows the reference's order, which may differ from call to call.
  if (validator_ && op.spec.isUsers() && validator_->expected != outputs) problem.exact.clear();
  validator_.emplace(op, problem, std::move(outputs));
}

Validator& Setup::validator() {
  if (validator_) return *validator_;
  const auto phase = machine.activity.phase({std::string(kReference), Phase::Kind::Reference});
  if (samplesReference) return validator_.emplace(op, problem, answerCheckedOnSample(*this));
  const auto bound = bind(std::string(kReference), referenceDevice);
  const Outputs expected = runReference(*bound).outputs;
  // Otherwise the next kernel would be blamed for a user's reference that works in place.
  if (op.pythonOf(std::string(kReference)) != nullptr) bound->ports().upload(problem);
  return validator_.emplace(op, problem, expected);
}

Setup& Setup::altered() {
  if (altered_) return *altered_;
  Problem moved{problem.params, problem.inputs, problem.outputs, {}};
  for (Array& input : moved.inputs) {
    if (const auto code = info(input.dtype()).code;
        !input || (code != KS_TYPE_FLOAT && code != KS_TYPE_BFLOAT))
      continue;
    input = op.spec.isUsers() ? scaled(input) : input;
    input = Array::fromBytes(input.dtype(), input.shape(), input.bytes());
    const auto rows = input.shape().size() > 1 ? input.size() / input.shape().back() : input.size();
    std::ranges::rotate(input.bytes(),
                        input.bytes().begin() + std::ssize(input.bytes()) / rows * ((rows + 2) / 3 % rows));
  }
  altered_ = std::make_unique<Setup>(machine, op, std::move(moved), referenceDevice);
  altered_->samplesReference = samplesReference;
  return *altered_;
}

}  // namespace ks
