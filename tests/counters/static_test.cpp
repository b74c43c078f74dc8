// What is known of a kernel without hardware counters.
#include <gtest/gtest.h>

#include "profiling/counters/disassembly.h"
#include "profiling/model/diagnosis_text.h"
#include "profiling/user_code/tools.h"
#include "profiling/worker/occupancy.h"
#include "profiling/worker/static_profile.h"
#include "tests/counters/recorded.h"

namespace ks::test {
namespace {

cudaDeviceProp hopperProperties() {
  cudaDeviceProp gpu{};
  gpu.major = 9;
  gpu.warpSize = 32;
  gpu.multiProcessorCount = 132;
  gpu.maxThreadsPerBlock = 1024;
  gpu.maxThreadsPerMultiProcessor = 2048;
  gpu.regsPerBlock = gpu.regsPerMultiprocessor = 65536;
  gpu.sharedMemPerBlock = 49152;
  gpu.sharedMemPerBlockOptin = 232448;
  gpu.sharedMemPerMultiprocessor = 233472;
  gpu.reservedSharedMemPerBlock = 1024;
  return gpu;
}

TEST(WithoutCounters, OccupancyAgreesWithNsightCompute) {
  for (const char* name :
       {"low_occupancy-flawed", "low_occupancy-mended", "bank_conflicts-flawed", "small_grid-flawed"}) {
    const auto [row, profile] = RecordedCall(name);
    const KernelCounters& measured = profile.counters.kernels.at(0);
    const Occupancy occupancy = occupancyOf(row.gpuWork.at(0), hopperProperties()).value_or(Occupancy());
    EXPECT_NEAR(occupancy.percent, measured.values.theoreticalOccupancyPercent.value_or(-1), 0.01) << name;
    EXPECT_NEAR(occupancy.waves, measured.values.waves.value_or(-1), 0.01) << name;
    EXPECT_EQ(occupancy.limiter, measured.limiter) << name;
  }
}

TEST(WithoutCounters, SpillsAndDoublesAreFoundByLineButNotInSinf) {
  if (findNvcc().empty() || findNvdisasm().empty()) GTEST_SKIP() << "there is no nvcc, or no nvdisasm";
  const Scratch scratch;
  const std::string source = scratch.write("a.cu", R"(__global__ void work(float* x, int n) {
  float kept[64];
  for (int i = 0; i < n; ++i) kept[i % 64] = x[i];
  x[0] = kept[n % 61];
  x[1] = sinf(x[2]);
  x[3] = pow(0.1, x[4]);
})");
  const Completed done = runToCompletion({findNvcc(), "-ccbin", findCxx(), "-arch=sm_90", "-lineinfo",
                                          "-cubin", source, "-o", scratch.path("a.cubin")},
                                         {});
  ASSERT_TRUE(done.succeeded()) << done.output;
  Case row = timedCase("mine", 1);
  GpuWork& launch = row.gpuWork.emplace_back(GpuWork{"work(float*, int)", 1, 1, {8, 1, 1}, {128, 1, 1}, 32});
  launch.occupancy = occupancyOf(launch, hopperProperties());
  KernelProfile profile = staticProfileOf(row.gpuWork, std::vector{readFile(scratch.path("a.cubin"))});
  profile.counters.smCount = 132;
  std::set<std::pair<std::string, int>> found;
  for (const Bottleneck& bottleneck : diagnose(profile, row)) {
    found.emplace(toString(bottleneck.cause), bottleneck.line);
    EXPECT_TRUE(describe(bottleneck).headline.starts_with("Possible cause, not measured"));
  }
  EXPECT_EQ(found, (decltype(found){
                       {"small_grid", 1}, {"register_spills", 3}, {"register_spills", 4}, {"fp64", 6}}));
  EXPECT_EQ(profile.listing.textOf({source, 6}), "x[3] = pow(0.1, x[4]);");
}

}  // namespace
}  // namespace ks::test
