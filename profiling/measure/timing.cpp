#include "profiling/measure/timing.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdlib>

namespace ks {
namespace {

constexpr std::size_t kSamplesPerLook = 20;
constexpr double kNoise = 0.005;
constexpr double kWarmUpMs = 50;

double millisecondsSince(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

// These tools serialise launches, so a kernel that waits for the host would only run into its time-out.
bool underProfiler() {
  constexpr std::array kSigns{"CUDA_INJECTION64_PATH", "NSYS_PROFILING_SESSION_ID",
                              "NV_COMPUTE_PROFILER_PERFWORKS_DIR", "NV_SANITIZER_INJECTION_PORT_BASE"};
  return std::ranges::any_of(kSigns, [](const char* name) { return std::getenv(name) != nullptr; });
}

}  // namespace

std::vector<double> takeSamples(const std::function<std::optional<double>()>& sample, const Budget& budget) {
  const auto start = std::chrono::steady_clock::now();
  std::vector<double> samples;
  while (samples.size() < budget.mostSamples) {
    const auto milliseconds = sample();
    if (!milliseconds) return {};
    samples.push_back(*milliseconds);
    if (samples.size() >= budget.leastSamples &&
        millisecondsSince(start) + *milliseconds > budget.milliseconds)
      break;
    if (samples.size() % kSamplesPerLook == 0) {
      const Summary summary = summarise(samples);
      if (summary.medianHigh - summary.medianLow <= 2 * kNoise * summary.median) break;
    }
  }
  return samples;
}

void timeTrial(Trial& trial, const Budget& budget, bool alsoPlain, Activity& activity, Case& row) {
  const double firstCallMs = row.firstCallMs.value_or(0);
  const bool slow = firstCallMs > budget.milliseconds;
  // On a GPU the first call also loads modules, so it can never stand as a sample.
  if (slow && !trial.onGpu()) {
    row.timings.push_back(Series::of(mode::kWall, {firstCallMs}));
    row.timingNote = "one call is over the time budget, so the checked call is the only sample";
    return;
  }
  if (!slow) {
    // Never held: loading a module waits for the GPU, and so for the spinning kernel.
    const auto phase = activity.phase("warm-up");
    const auto start = std::chrono::steady_clock::now();
    while (millisecondsSince(start) < kWarmUpMs) trial.call();
  }

  const auto measure = [&](const char* name, Method method) {
    const auto phase = activity.phase(fmt::format("time {}", name));
    auto samples = takeSamples([&] { return trial.time(method); }, budget);
    if (samples.empty()) return false;
    row.timings.push_back(Series::of(name, std::move(samples)));
    return true;
  };
  if (!trial.onGpu()) {
    measure(mode::kWall, {});
    return;
  }
  const bool held = !underProfiler() && measure(mode::kCold, {.cold = true, .held = true}) &&
                    measure(mode::kWarm, {.cold = false, .held = true});
  if (!held || alsoPlain) measure(mode::kColdPlain, {.cold = true, .held = false});
  if (!held) measure(mode::kWarmPlain, {.cold = false, .held = false});

  if (underProfiler()) {
    row.timingNote = "taken under a profiler, with plain events";
  } else if (!held) {
    row.timingNote =
        "it waits for the GPU, or fills the launch queue, so it cannot be held: timed with plain events";
  } else if (alsoPlain) {
    row.timingNote = "the reference cannot be held, so the speed-up compares plain events on both sides";
  }
}

std::vector<Stage> timeStages(Trial& trial, const std::vector<std::string>& names, Budget budget,
                              Activity& activity) {
  std::vector<Stage> stages;
  budget.milliseconds /= 2;
  for (std::size_t stage = 0; stage < names.size(); ++stage) {
    const auto phase = activity.phase("time " + names[stage]);
    const auto sample = [&](bool held) {
      return takeSamples([&] { return trial.time({.held = held}, stage); }, budget);
    };
    auto held = trial.onGpu() && !underProfiler() ? sample(true) : std::vector<double>();
    const char* plain = trial.onGpu() ? mode::kWarmPlain : mode::kWall;
    stages.push_back({names[stage], held.empty() ? Series::of(plain, sample(false))
                                                 : Series::of(mode::kWarm, std::move(held))});
  }
  return stages;
}

double copyBytesPerMs(Device& device) {
  constexpr std::size_t kBytes = std::size_t{512} << 20U;
  const Memory from = device.allocate(kBytes);
  const Memory to = device.allocate(kBytes);
  for (const auto& memory : {from, to}) device.fill(memory, 1, kBytes);
  const auto copy = [&] { device.copyWithin(to, from, kBytes); };
  device.time(copy, {});
  const bool held = device.type() == KS_DEVICE_CUDA && !underProfiler();
  std::vector<double> samples(7);
  for (double& sample : samples) sample = device.time(copy, {.held = held}).value_or(HUGE_VAL);
  return 2 * static_cast<double>(kBytes) / std::ranges::min(samples);
}

}  // namespace ks
