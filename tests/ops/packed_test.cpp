// The launchers for packed batches must give each cloud what the padded ops' references give it, between
// guard bands and over a poisoned workspace.
#include "kernels/bindings/tuned.h"
#include "kernels/common/device_limits.h"
#include "kernels/core/views.h"
#include "tests/ops/harness.h"
#include "tests/ops/packed_cases.h"

namespace ks::test {
namespace {

const std::vector<PackedCase>& casesByReference() {
  static const std::vector<PackedCase> kCases = [] {
    std::map<std::string, std::unique_ptr<Op>> ops;
    for (auto& op : builtInOps()) ops[op->spec.name] = std::move(op);
    return packedCases(
        [&](const std::string& op, const Problem& problem) { return referenceOf(*ops.at(op), problem); });
  }();
  return kCases;
}

void expectRight(const PackedCase& testCase, Device& device, std::uint8_t poison) {
  SCOPED_TRACE(testCase.name);
  const Problem& problem = testCase.problem;
  const KsKernel& kernel =
      *(device.type() == KS_DEVICE_CPU ? bind::cpuKernel : bind::cudaKernel)(testCase.launcher);
  const Ports ports(problem, device);
  std::vector<KsTensor> inputs;
  std::vector<KsTensor> outputs;
  inputs.reserve(problem.inputs.size());
  for (std::size_t i = 0; i < problem.inputs.size(); ++i)
    inputs.push_back(
        viewOf(ports.inputs[i].data(), device.type(), 0, problem.inputs[i].dtype(), ports.inputShapes[i]));
  for (std::size_t i = 0; i < problem.outputs.size(); ++i) {
    ports.outputs[i].fill(poison);
    outputs.push_back(
        viewOf(ports.outputs[i].data(), device.type(), 0, problem.outputs[i].dtype, ports.outputShapes[i]));
  }
  KsCall call = callOf(inputs, outputs, testCase.params);
  require(kernel.workspace_size(&call, &call.workspace_bytes));
  const Buffer workspace(device, call.workspace_bytes);
  workspace.fill(poison);
  call.workspace = workspace.data();
  call.stream = device.stream();
  require(kernel.launch(&call));
  device.synchronise();

  EXPECT_EQ(workspace.overrun(), std::nullopt);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    Array actual(testCase.expected[i].dtype(), testCase.expected[i].shape());
    if (actual.size() > 0) device.copy(actual.bytes().data(), outputs[i].data, actual.bytes().size());
    EXPECT_TRUE(actual == testCase.expected[i]) << "output " << i;
    EXPECT_EQ(ports.outputs[i].overrun(), std::nullopt);
  }
}

void expectAllRight(const std::string& deviceId) {
  const auto device = openDevice(DeviceId::parse(deviceId));
  for (const PackedCase& testCase : casesByReference()) {
    for (const std::uint8_t poison : {kFirstPoison, kSecondPoison}) expectRight(testCase, *device, poison);
  }
}

TEST(Packed, EveryCloudGetsTheReferencesAnswerOnTheCpu) { expectAllRight("cpu"); }

#ifdef KS_WITH_CUDA
TEST(Packed, EveryCloudGetsTheReferencesAnswerOnTheGpu) {
  KS_NEEDS_GPU();
  expectAllRight("cuda:0");
  // With two SMs, more clouds than blocks are indexed and sampled. With too many, launches are refused.
  for (const int smCount : {2, 4096}) {
    capDeviceLimits(DeviceLimits{smCount, 48 * 1024, 75});
    expectAllRight("cuda:0");
  }
  capDeviceLimits({});
}
#endif

}  // namespace
}  // namespace ks::test
