// Timing on a GPU, behind a blocking kernel.
#include <cuda_runtime_api.h>

#include <thread>

#include "tests/ops/harness.h"

namespace ks::test {
namespace {

TEST(GpuTimer, HoldingHidesTheHostsDelayAndPlainEventsDoNot) {
  KS_NEEDS_GPU();
  const auto gpu = openGpu(0);
  const auto dawdle = [] { std::this_thread::sleep_for(std::chrono::milliseconds(40)); };
  EXPECT_LT(gpu->time(dawdle, {.cold = true, .blocked = true}).value_or(1e9), 20);
  EXPECT_GT(gpu->time(dawdle, {.cold = true, .blocked = false}).value_or(0), 20);
}

TEST(GpuTimer, WhatAKernelSetsOnTheStreamOrTheDeviceStaysItsOwn) {
  KS_NEEDS_GPU();
  const auto gpu = openGpu(0);
  auto* stream = static_cast<cudaStream_t>(gpu->stream());
  const auto state = [&] {
    cudaStreamAttrValue value{};
    std::size_t setAside = 0;
    cudaStreamGetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value);
    cudaDeviceGetLimit(&setAside, cudaLimitPersistingL2CacheSize);
    return std::pair(value.accessPolicyWindow.num_bytes, setAside);
  };
  const auto untouched = state();
  const Memory memory = gpu->allocate(1 << 20);

  gpu->restoreSettingsOf("persisting");
  if (cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 1 << 20) != cudaSuccess)
    GTEST_SKIP() << "nothing persists in this GPU's L2";
  cudaStreamAttrValue window{};
  window.accessPolicyWindow = {memory.get(), 1 << 20, 1, cudaAccessPropertyPersisting,
                               cudaAccessPropertyStreaming};
  ASSERT_EQ(cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &window), cudaSuccess);
  const auto changed = state();
  ASSERT_NE(changed, untouched);

  gpu->restoreSettingsOf("another");
  EXPECT_EQ(state(), untouched);
  gpu->restoreSettingsOf("persisting");
  EXPECT_EQ(state(), changed);
}

TEST(GpuTimer, WorkThatWaitsForTheGpuIsReportedAndDoesNotHang) {
  KS_NEEDS_GPU();
  const auto gpu = openGpu(0);
  EXPECT_FALSE(gpu->time([&] { gpu->synchronise(); }, {.cold = false, .blocked = true}));
}

}  // namespace
}  // namespace ks::test
