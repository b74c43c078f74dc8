#pragma once

#include <map>
#include <memory>

#include "profiling/worker/check.h"

namespace ks {

/// What the worker keeps for as long as it lives.
class Machine {
 public:
  explicit Machine(Activity& activity) : activity(activity) {}

  Device& device(DeviceId id);
  /// Bytes read plus bytes written, in a copy that is far larger than any cache.
  double copyBytesPerMs(DeviceId id);
  double peakOperationsPerMs(DeviceId id);
  void releaseMemory();
  /// False once an error has broken the device's CUDA context.
  bool isUsable(DeviceId id);

  Activity& activity;

 private:
  std::map<DeviceId, std::unique_ptr<Device>> devices_;
  std::map<DeviceId, double> copyRates_;
  double cpuOperationsPerMs_ = 0;
};

/// One problem, with what its variants share: the reference's answer, and the ports on each device.
class Setup {
 public:
  Setup(Machine& machine, const Op& op, Problem problem, DeviceId referenceDevice)
      : machine(machine), op(op), problem(std::move(problem)), referenceDevice(referenceDevice) {}
  Setup(const Setup&) = delete;
  Setup& operator=(const Setup&) = delete;

  std::unique_ptr<BoundKernel> bind(const std::string& variant, DeviceId device);
  /// Runs the reference, if it has not run yet.
  Validator& validator();
  void expect(Outputs outputs);
  /// The same shapes, with the rows of every float input moved along, and for a user's op scaled too.
  Setup& altered();
  /// Frees the ports on every device. The reference's answer stays.
  void releasePorts();

  Machine& machine;
  const Op& op;
  const Problem problem;
  const DeviceId referenceDevice;
  /// The reference runs only on a sample of the queries (sampled_reference.h).
  bool samplesReference = false;

 private:
  std::map<DeviceId, std::shared_ptr<const Ports>> ports_;
  std::optional<Validator> validator_;
  std::unique_ptr<Setup> altered_;
};

}  // namespace ks
