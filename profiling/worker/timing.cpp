#include "profiling/worker/timing.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <utility>

namespace ks {
namespace {

constexpr double kWarmUpMs = 50;
// On a CPU, refilling the caches after another variant is a small part of a call that is longer than this.
constexpr double kLongCpuCallMs = 200;
// NVML takes milliseconds to answer.
constexpr std::chrono::milliseconds kObservationGap{100};

using Clock = std::chrono::steady_clock;
using Sample = std::function<std::optional<double>(BoundKernel&)>;

Sample by(Method method) {
  return [method](BoundKernel& bound) { return bound.time(method); };
}

class InterleavedTimer {
 public:
  InterleavedTimer(Setup& setup, DeviceId device, const Budget& budget)
      : setup_(setup),
        activity_(setup.machine.activity),
        deviceId_(device),
        device_(setup.machine.device(device)),
        budget_(budget) {}

  void enter(TimedVariant& variant) {
    Case& row = *variant.row;
    const double firstCallMs = row.firstCallMs.value_or(0);
    // On a GPU the first call also loads modules, so it can never stand as a sample.
    // Python may compile in it.
    const bool isPython = setup_.op.pythonOf(row.variant) != nullptr;
    if (firstCallMs > budget_.milliseconds && device_.gpu() == nullptr && !isPython) {
      row.timings.push_back(Series::of(mode::kWall, {firstCallMs}));
      row.timingNote = "one call is over the time budget, so the checked call is the only sample";
      return;
    }
    const Activity::Turn turn(activity_, row.variant, "warm-up");
    variant.bound = setup_.bind(row.variant, deviceId_);
    variant.bound->poison(kFirstPoison);
    if (isPython) variant.bound->call();
    // Without the blocking kernel: loading a module waits for the GPU, and so would wait for that kernel.
    const auto start = Clock::now();
    do {
      callMs_[&variant] = variant.bound->call();
    } while (std::chrono::duration<double, std::milli>(Clock::now() - start).count() < kWarmUpMs);
    all_.push_back(&variant);
  }

  void run() {
    if (device_.gpu() == nullptr) {
      measure(mode::kWall, all_, by({}), budget_);
    } else {
      runOnGpu(*device_.gpu());
    }
    for (TimedVariant* variant : all_) {
      timeStages(*variant->bound, *variant->row);
      if (variant->withTransfers && variant->bound->onGpu()) timeTransfers(*variant->bound, *variant->row);
      variant->row->gpuState = state_;
    }
  }

 private:
  using TimedVariants = std::vector<TimedVariant*>;

  // Returns those that gave samples.
  TimedVariants measure(std::string_view name, const TimedVariants& variants, const Sample& sample,
                        const Budget& budget) {
    if (variants.empty()) return {};
    const std::string title = fmt::format("time {}", name);
    const auto phase = activity_.phase(title);
    std::vector<Sampler> samplers;
    const TimedVariant* last = all_.size() == 1 ? all_[0] : nullptr;
    for (TimedVariant* variant : variants) {
      const bool warms = name != mode::kCold && name != mode::kColdPlain &&
                         (device_.gpu() != nullptr || callMs_.at(variant) < kLongCpuCallMs);
      samplers.push_back({[&sample, variant] { return sample(*variant->bound); },
                          [&, variant, warms](const auto& block) {
                            const Activity::Turn turn(activity_, variant->row->variant, title);
                            // The first call after another variant finds that one's data in the cache.
                            if (std::exchange(last, variant) != variant && warms) sample(*variant->bound);
                            block();
                          }});
    }
    interleave(samplers, budget, [&] {
      if (device_.gpu() == nullptr || Clock::now() - observed_ < kObservationGap) return;
      device_.gpu()->observe(state_);
      observed_ = Clock::now();
    });
    TimedVariants measured;
    for (std::size_t i = 0; i < samplers.size(); ++i) {
      if (samplers[i].samples.empty()) continue;
      variants[i]->row->timings.push_back(Series::of(std::string(name), std::move(samplers[i].samples)));
      measured.push_back(variants[i]);
    }
    return measured;
  }

  void runOnGpu(Gpu& gpu) {
    TimedVariants blocked = measure(mode::kCold, underProfiler() ? TimedVariants() : all_,
                                    by({.cold = true, .blocked = true}), budget_);
    blocked = measure(mode::kWarm, blocked, by({.blocked = true}), budget_);
    TimedVariants unblocked = all_;
    std::erase_if(unblocked, [&](TimedVariant* variant) { return std::ranges::count(blocked, variant) > 0; });
    if (!unblocked.empty()) measure(mode::kColdPlain, all_, by({.cold = true}), budget_);
    measure(mode::kWarmPlain, unblocked, by({}), budget_);
    measure(mode::kHost, all_, [](BoundKernel& bound) { return bound.call(); }, budget_.halved());
    for (TimedVariant* variant : unblocked) {
      variant->row->timingNote =
          underProfiler()
              ? "it was timed under a profiler, so its times include launch overhead"
              : "it synchronises with the GPU, or fills the launch queue, so it cannot wait behind "
                "a blocking kernel, and its times include launch overhead";
    }
    if (blocked.empty()) return;
    if (!unblocked.empty()) {
      for (TimedVariant* variant : blocked)
        variant->row->timingNote = fmt::format(
            "{} cannot wait behind a blocking kernel, so a speed-up over it includes launch overhead on both "
            "sides",
            unblocked[0]->row->variant);
    }
    gpu.restoreSettingsOf("");
    const auto launchNothing = [&] { gpu.launchEmptyKernel(); };
    launchNothing();
    const auto empty = takeSamples([&] { return gpu.time(launchNothing, {.cold = true, .blocked = true}); },
                                   {budget_.milliseconds, 5, 20});
    for (TimedVariant* variant : blocked) variant->row->emptyKernelMs = summarise(empty).median;
    std::erase_if(blocked, [&](TimedVariant* variant) {
      const Activity::Turn turn(activity_, variant->row->variant, "capture");
      return !variant->bound->capture();
    });
    measure(mode::kGraph, blocked, [](BoundKernel& bound) { return bound.timeReplay(); }, budget_.halved());
  }

  // On a GPU warm, since the stage before would have left the cache so.
  void timeStages(BoundKernel& bound, Case& row) {
    std::vector<Stage> stages = bound.stages();
    for (std::size_t stage = 0; stage < stages.size(); ++stage) {
      const Activity::Turn turn(activity_, row.variant, "time " + stages[stage].name);
      if (stage == 0) bound.call();
      const auto sample = [&](bool blocked) {
        return takeSamples([&] { return bound.time({.blocked = blocked}, stage); }, budget_.halved());
      };
      auto blocked = bound.onGpu() && !underProfiler() ? sample(true) : std::vector<double>();
      const char* plain = bound.onGpu() ? mode::kWarmPlain : mode::kWall;
      stages[stage].time =
          blocked.empty() ? Series::of(plain, sample(false)) : Series::of(mode::kWarm, std::move(blocked));
      row.stages.push_back(stages[stage]);
    }
  }

  void timeTransfers(BoundKernel& bound, Case& row) {
    Outputs host = bound.outputs();
    const auto transfer = [&](Stage::Kind kind, const std::function<void()>& copy) {
      const auto samples = takeSamples([&] { return device_.time(copy, {}); }, budget_.halved());
      row.stages.push_back({Stage::nameOf(kind), Series::of(mode::kWarmPlain, samples), kind});
    };
    transfer(Stage::Kind::HostToDevice, [&] { bound.ports().upload(setup_.problem); });
    transfer(Stage::Kind::DeviceToHost, [&] {
      for (std::size_t port = 0; port < host.size(); ++port)
        device_.copy(host[port].bytes().data(), bound.ports().outputs[port].data(),
                     host[port].bytes().size());
    });
  }

  Setup& setup_;
  Activity& activity_;
  DeviceId deviceId_;
  Device& device_;
  Budget budget_;
  TimedVariants all_;
  std::map<const TimedVariant*, double> callMs_;
  std::optional<GpuState> state_;
  Clock::time_point observed_;
};

}  // namespace

void takeFirstTime(BoundKernel& bound, double callMs, Case& row) {
  constexpr Budget kBudget{30, 1, 5};
  const char* plain = bound.onGpu() ? mode::kColdPlain : mode::kWall;
  row.isProvisional = true;
  if (callMs > 2 * kBudget.milliseconds) {
    row.timings = {Series::of(plain, {callMs})};
    return;
  }
  const auto samplesBy = [&](Method method) {
    return takeSamples([&] { return bound.time(method); }, kBudget);
  };
  row.timings = {Series::of(plain, samplesBy({.cold = true}))};
  // A reference often synchronises, and would then wait for the blocking kernel's time-out.
  if (!bound.onGpu() || row.isReference() || underProfiler()) return;
  if (auto samples = samplesBy({.cold = true, .blocked = true}); !samples.empty())
    row.timings.push_back(Series::of(mode::kCold, std::move(samples)));
}

void timeTogether(Setup& setup, std::span<TimedVariant> variants, const Budget& budget) {
  InterleavedTimer timer(setup, variants.front().row->device, budget);
  {
    const auto phase = setup.machine.activity.phase("warm-up");
    for (TimedVariant& variant : variants) timer.enter(variant);
  }
  timer.run();
}

}  // namespace ks
