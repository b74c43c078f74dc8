// How many samples are taken, and in what order.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace ks {

/// For each mode of each case.
struct Budget {
  double milliseconds;
  std::size_t minSamples;  ///< taken even past the budget
  std::size_t maxSamples;

  static Budget quick() { return {250, 1, 5}; }
  static Budget interactive() { return {750, 1, 400}; }
  static Budget benchmark() { return {2000, 3, 400}; }
  Budget halved() const { return {milliseconds / 2, 1, maxSamples}; }
};

struct Sampler {
  /// Giving nothing voids the samples so far, and ends them.
  std::function<std::optional<double>()> sample;
  /// Called with what takes each block of samples.
  std::function<void(const std::function<void()>&)> around = [](const auto& block) { block(); };
  std::vector<double> samples{};
};

/// Gives the samplers short blocks in turn, in a new random order each round, so that a drift in clocks or
/// heat falls on all alike. It ends once every median is known to 0.5%, or its noise has settled, or its
/// budget is spent.
void interleave(
    std::span<Sampler> samplers, const Budget& budget, const std::function<void()>& afterRound = [] {});

std::vector<double> takeSamples(const std::function<std::optional<double>()>& sample, const Budget& budget);

}  // namespace ks
