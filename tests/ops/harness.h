#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "kernels/ops/registry.h"
#include "profiling/worker/check.h"

namespace ks::test {

/// A copy of its own, whose kernels a test may change.
inline std::unique_ptr<Op> builtIn(const std::string& name) {
  auto ops = builtInOps();
  return std::move(
      ops.at(std::ranges::find(ops, name, [](const auto& op) { return op->spec.name; }) - ops.begin()));
}

inline std::vector<TestCase> namedCasesOf(const Op& op) {
  auto cases = op.edgeCases();
  std::ranges::move(op.stressCases(), std::back_inserter(cases));
  return cases;
}

inline std::string whyNoGpu() {
  MachineInfo machine;
  return describeGpus(machine);
}

#define KS_NEEDS_GPU() \
  if (const std::string why = ks::test::whyNoGpu(); !why.empty()) GTEST_SKIP() << why

inline Outputs answerOf(const Op& op, const std::string& variant, const Problem& problem,
                        const std::string& deviceId = "cpu") {
  Activity activity;
  const auto device = openDevice(DeviceId::parse(deviceId));
  BoundKernel bound(op, variant, problem, *device, activity);
  return runReference(bound).outputs;
}

inline Outputs referenceOf(const Op& op, const Problem& problem) {
  return answerOf(op, std::string(kReference), problem);
}

}  // namespace ks::test
