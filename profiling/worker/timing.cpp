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

class Contest {
 public:
  Contest(Setup& setup, const std::string& device, const Budget& budget)
      : setup_(setup),
        activity_(setup.machine.activity),
        deviceId_(device),
        device_(setup.machine.device(device)),
        budget_(budget) {}

  void enter(TimedVariant& timedVariant) {
    Case& row = *timedVariant.row;
    const double firstCallMs = row.firstCallMs.value_or(0);
    // On a GPU the first call also loads modules, so it can never stand as a sample.
    if (firstCallMs > budget_.milliseconds && device_.gpu() == nullptr) {
      row.timings.push_back(Series::of(mode::kWall, {firstCallMs}));
      row.timingNote = "one call is over the time budget, so the checked call is the only sample";
      return;
    }
    const Activity::Turn turn(activity_, row.variant, "warm-up");
    timedVariant.bound = setup_.bound(row.variant, deviceId_);
    timedVariant.bound->poison(kFirstPoison);
    // Never held: loading a module waits for the GPU, and so for the spinning kernel.
    const auto start = Clock::now();
    do {
      callMs_[&timedVariant] = timedVariant.bound->call();
    } while (std::chrono::duration<double, std::milli>(Clock::now() - start).count() < kWarmUpMs);
    all_.push_back(&timedVariant);
  }

  void run() {
    if (device_.gpu() == nullptr) {
      measure(mode::kWall, all_, by({}), budget_);
    } else {
      runOnGpu(*device_.gpu());
    }
    for (TimedVariant* timedVariant : all_) {
      timeStages(*timedVariant->bound, *timedVariant->row);
      if (timedVariant->withTransfers && timedVariant->bound->onGpu())
        timeTransfers(*timedVariant->bound, *timedVariant->row);
      timedVariant->row->gpuState = state_;
    }
  }

 private:
  using TimedVariants = std::vector<TimedVariant*>;

  // Returns those that gave samples.
  TimedVariants measure(const char* name, const TimedVariants& timedVariants, const Sample& sample,
                        const Budget& budget) {
    if (timedVariants.empty()) return {};
    const std::string title = fmt::format("time {}", name);
    const auto phase = activity_.phase(title);
    std::vector<Sampler> samplers;
    const TimedVariant* last = all_.size() == 1 ? all_[0] : nullptr;
    for (TimedVariant* timedVariant : timedVariants) {
      const bool warms = !std::string_view(name).starts_with(mode::kCold) &&
                         (device_.gpu() != nullptr || callMs_.at(timedVariant) < kLongCpuCallMs);
      samplers.push_back({[&sample, timedVariant] { return sample(*timedVariant->bound); },
                          [&, timedVariant, warms](const auto& block) {
                            const Activity::Turn turn(activity_, timedVariant->row->variant, title);
                            // The first call after another variant finds that one's data in the cache.
                            if (std::exchange(last, timedVariant) != timedVariant && warms)
                              sample(*timedVariant->bound);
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
      timedVariants[i]->row->timings.push_back(Series::of(name, std::move(samplers[i].samples)));
      measured.push_back(timedVariants[i]);
    }
    return measured;
  }

  void runOnGpu(Gpu& gpu) {
    TimedVariants held = measure(mode::kCold, underProfiler() ? TimedVariants() : all_,
                                 by({.cold = true, .held = true}), budget_);
    held = measure(mode::kWarm, held, by({.held = true}), budget_);
    TimedVariants loose = all_;
    std::erase_if(loose,
                  [&](TimedVariant* timedVariant) { return std::ranges::count(held, timedVariant) > 0; });
    if (!loose.empty()) measure(mode::kColdPlain, all_, by({.cold = true}), budget_);
    measure(mode::kWarmPlain, loose, by({}), budget_);
    measure(mode::kHost, all_, [](BoundKernel& bound) { return bound.call(); }, budget_.halved());
    for (TimedVariant* timedVariant : loose) {
      timedVariant->row->timingNote = underProfiler()
                                          ? "taken under a profiler, with plain events"
                                          : "it waits for the GPU, or fills the launch queue, so it "
                                            "cannot be held: timed with plain events";
    }
    if (held.empty()) return;
    if (!loose.empty()) {
      for (TimedVariant* timedVariant : held)
        timedVariant->row->timingNote =
            fmt::format("{} cannot be held, so a speed-up over it compares plain events on both sides",
                        loose[0]->row->variant);
    }
    gpu.restoreSettingsOf("");
    const auto launchNothing = [&] { gpu.launchEmptyKernel(); };
    launchNothing();
    const auto empty = takeSamples([&] { return gpu.time(launchNothing, {.cold = true, .held = true}); },
                                   {budget_.milliseconds, 5, 20});
    for (TimedVariant* timedVariant : held) timedVariant->row->emptyKernelMs = summarise(empty).median;
    std::erase_if(held, [&](TimedVariant* timedVariant) {
      const Activity::Turn turn(activity_, timedVariant->row->variant, "capture");
      return !timedVariant->bound->capture();
    });
    measure(mode::kGraph, held, [](BoundKernel& bound) { return bound.timeReplay(); }, budget_.halved());
  }

  // On a GPU warm, since the stage before would have left the cache so.
  void timeStages(BoundKernel& bound, Case& row) {
    const auto names = bound.stageNames();
    for (std::size_t stage = 0; stage < names.size(); ++stage) {
      const Activity::Turn turn(activity_, row.variant, "time " + names[stage]);
      if (stage == 0) bound.call();
      const auto sample = [&](bool held) {
        return takeSamples([&] { return bound.time({.held = held}, stage); }, budget_.halved());
      };
      auto held = bound.onGpu() && !underProfiler() ? sample(true) : std::vector<double>();
      const char* plain = bound.onGpu() ? mode::kWarmPlain : mode::kWall;
      row.stages.push_back({names[stage], held.empty() ? Series::of(plain, sample(false))
                                                       : Series::of(mode::kWarm, std::move(held))});
    }
  }

  void timeTransfers(BoundKernel& bound, Case& row) {
    Outputs host = bound.outputs();
    const auto transfer = [&](const char* name, const std::function<void()>& copy) {
      row.stages.push_back(
          {name, Series::of(mode::kWarmPlain,
                            takeSamples([&] { return device_.time(copy, {}); }, budget_.halved()))});
    };
    transfer("inputs to the GPU", [&] { bound.ports().upload(setup_.problem); });
    transfer("outputs to the host", [&] {
      for (std::size_t port = 0; port < host.size(); ++port)
        device_.copy(host[port].bytes().data(), bound.ports().outputs[port].data(),
                     host[port].bytes().size());
    });
  }

  Setup& setup_;
  Activity& activity_;
  std::string deviceId_;
  Device& device_;
  Budget budget_;
  TimedVariants all_;
  std::map<const TimedVariant*, double> callMs_;
  std::optional<GpuState> state_;
  Clock::time_point observed_;
};

}  // namespace

void timeTogether(Setup& setup, std::span<TimedVariant> timedVariants, const Budget& budget) {
  Contest contest(setup, timedVariants.front().row->device, budget);
  {
    const auto phase = setup.machine.activity.phase("warm-up");
    for (TimedVariant& timedVariant : timedVariants) contest.enter(timedVariant);
  }
  contest.run();
}

}  // namespace ks
