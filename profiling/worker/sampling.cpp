#include "profiling/worker/sampling.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <random>

#include "profiling/model/statistics.h"

namespace ks {
namespace {

constexpr std::size_t kBlockSamples = 5;
constexpr double kBlockMs = 10;
constexpr std::size_t kSamplesPerLook = 20;
constexpr double kNoise = 0.005;
// Noise has settled once the quartiles' distance has moved by less than this share, at so many looks in a
// row.
constexpr double kSettled = 0.05;
constexpr int kSettledLooks = 4;

struct SamplerState {
  Sampler* sampler;
  double spentMs = 0;
  bool spent = false;
  bool known = false;
  std::size_t looks = 0;
  double spread = 0;
  int steadyLooks = 0;

  void takeBlock(const Budget& budget) {
    auto& samples = sampler->samples;
    const auto start = std::chrono::steady_clock::now();
    double blockMs = 0;
    for (std::size_t taken = 0; taken < kBlockSamples && blockMs < kBlockMs && !spent; ++taken) {
      const auto milliseconds = sampler->sample();
      blockMs = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
      if (!milliseconds) {
        samples.clear();
        spent = true;
        return;
      }
      samples.push_back(*milliseconds);
      spent =
          samples.size() >= budget.maxSamples ||
          (samples.size() >= budget.minSamples && spentMs + blockMs + *milliseconds > budget.milliseconds);
    }
    spentMs += blockMs;
  }

  void look() {
    if (spent || sampler->samples.size() / kSamplesPerLook == looks) return;
    ++looks;
    const Summary summary = summarise(sampler->samples);
    const double now = summary.upperQuartile - summary.lowerQuartile;
    steadyLooks = std::abs(now - spread) < kSettled * now ? steadyLooks + 1 : 0;
    spread = now;
    known =
        summary.medianHigh - summary.medianLow <= 2 * kNoise * summary.median || steadyLooks >= kSettledLooks;
  }
};

}  // namespace

void interleave(std::span<Sampler> samplers, const Budget& budget, const std::function<void()>& afterRound) {
  std::vector<SamplerState> active;
  for (Sampler& sampler : samplers) active.push_back({&sampler});
  std::mt19937 random(std::random_device{}());
  while (!std::ranges::all_of(active, &SamplerState::known)) {
    std::ranges::shuffle(active, random);
    for (SamplerState& progress : active) progress.sampler->around([&] { progress.takeBlock(budget); });
    afterRound();
    for (SamplerState& progress : active) progress.look();
    std::erase_if(active, [](const SamplerState& progress) { return progress.spent; });
  }
}

std::vector<double> takeSamples(const std::function<std::optional<double>()>& sample, const Budget& budget) {
  Sampler sampler{sample};
  interleave({&sampler, 1}, budget);
  return sampler.samples;
}

}  // namespace ks
