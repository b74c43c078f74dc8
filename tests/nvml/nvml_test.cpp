// What a run says of the GPU's state, for each way in which NVML may answer.
#include <gtest/gtest.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "profiling/analysis/evidence.h"
#include "profiling/base/json_fields.h"
#include "profiling/worker/nvml_state.h"
#include "tests/nvml/fake_nvml.h"
#include "tests/support/files.h"

namespace ks::test {
namespace {

using Pids = std::vector<unsigned>;

// As it reads once the row has been stored.
std::string after(const std::vector<FakeNvml>& looks) {
  Case row;
  for (const FakeNvml& look : looks) {
    fakeNvml() = look;
    observeWithNvml("0", row.gpuState);
  }
  return describeGpuState(decodeJson<Case>(toJson(row)));
}

FakeNvml quiet() { return {Pids{static_cast<unsigned>(getpid())}, Pids{}, 0}; }

TEST(Nvml, TheWindowIsNoOtherProcess) {
  FakeNvml look = quiet();
  look.graphics = {static_cast<unsigned>(getppid())};
  EXPECT_TRUE(mentions(after({look}), "no other process used it"));
  look.graphics = {static_cast<unsigned>(getppid()), 4'000'001};
  look.compute = {static_cast<unsigned>(getpid()), 4'000'001};
  EXPECT_TRUE(mentions(after({look}), "other processes on it: 1"));
}

TEST(Nvml, InAContainerTheWorkerIsCountedOff) {
  EXPECT_TRUE(mentions(after({{Pids{4'000'001}, Pids{}, 0}}), "no other process used it"));
  EXPECT_TRUE(mentions(after({{Pids{4'000'001, 4'000'002}, Pids{}, 0}}), "other processes on it: 1"));
}

TEST(Nvml, AFailedCallIsNotTakenForNone) {
  for (const auto& looks : {std::vector<FakeNvml>{{}}, {quiet(), {}, quiet()}}) {
    const std::string text = after(looks);
    EXPECT_TRUE(mentions(text, "NVML did not tell"));
    for (const char* claim : {"othing throttled", "no other process", "MHz", "°C"})
      EXPECT_FALSE(mentions(text, claim)) << text;
  }
}

TEST(Nvml, WhatOneLookFoundStands) {
  constexpr unsigned long long kPowerCap = 4;
  const std::string text = after({{}, {Pids{4'000'001, 4'000'002}, Pids{}, kPowerCap}, {}});
  EXPECT_TRUE(mentions(text, "throttled by power cap; other processes on it: 1"));
}

}  // namespace
}  // namespace ks::test
