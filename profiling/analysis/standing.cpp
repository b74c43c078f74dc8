#include "profiling/analysis/standing.h"

#include <algorithm>

#include "profiling/model/diagnosis_text.h"
#include "profiling/model/measurements.h"
#include "profiling/model/wording.h"

namespace ks {
namespace {

// From this bandwidth utilisation on, little but less traffic makes a kernel faster.
constexpr double kBandwidthBound = 0.6;
// Up to this multiple of an empty kernel's time, the launch itself is the cost.
constexpr double kLaunchBound = 2;

bool isRanked(const Case& row) { return isRight(row.judgement.verdict) && row.headline() != nullptr; }
double timeToRank(const Case* row) { return row->headline()->summary.median; }

std::string describeLaunchShape(const Case& row) {
  const auto longest = std::ranges::max_element(row.gpuWork, {}, &GpuWork::ms);
  if (longest == row.gpuWork.end() || !longest->occupancy) return "";
  const Occupancy occupancy = longest->occupancy.value_or(Occupancy());
  return " " + phrase("Its longest kernel has {:.0f}% theoretical occupancy, and fills {:.2g} waves.",
                      occupancy.percent, occupancy.waves);
}

}  // namespace

std::vector<const Case*> rankedVariants(std::span<const Case> cases, const Case& row) {
  std::vector<const Case*> ranked;
  for (const Case& other : cases) {
    if (other.group == row.group && other.device.isCpu() == row.device.isCpu() && isRanked(other))
      ranked.push_back(&other);
  }
  std::ranges::stable_sort(ranked, {}, timeToRank);
  return ranked;
}

const Case* fastestOf(std::span<const Case> group) {
  const auto rank = [](const Case& row) { return std::pair(row.device.isCpu(), timeToRank(&row)); };
  const Case* fastest = nullptr;
  for (const Case& row : group) {
    if (isRanked(row) && (fastest == nullptr || rank(row) < rank(*fastest))) fastest = &row;
  }
  return fastest;
}

std::string comparedWith(const Case& row, const Case& other) {
  const auto gain = speedup(row, other);
  if (!gain) return "";
  const std::string name = other.isReference() ? phrase("the reference") : other.variant;
  const std::string change = formatGain(gain->factor);
  const std::string doubtful = gain->tooFewSamples
                                   ? phrase("perhaps {} than {} (too few samples)", change, name)
                                   : phrase("within noise of {}", name);
  const std::string outcome = gain->different ? phrase("{} than {}", change, name) : doubtful;
  return gain->mode == mode::kColdPlain ? phrase("{} (with launch overhead on both sides)", outcome)
                                        : outcome;
}

std::string describeStanding(std::span<const Case> cases, const Case& row, std::string_view base) {
  const auto ranked = rankedVariants(cases, row);
  if (ranked.size() < 2 || !isRanked(row)) return "";
  const bool isFastest = ranked[0]->variant == row.variant;
  const Case& rival = *ranked[isFastest ? 1 : 0];
  const Case* ofBase = sibling(cases, row, base);
  const std::string toRival = comparedWith(row, rival);
  const std::string toBase =
      ofBase != nullptr && ofBase != &rival && base != row.variant ? comparedWith(row, *ofBase) : "";
  if (toRival.empty() || ranked.size() == 2) return toRival.empty() ? toBase : toRival;
  if (isFastest)
    return toBase.empty() ? phrase("the fastest of {}, {}", ranked.size(), toRival)
                          : phrase("the fastest of {}, {} and {}", ranked.size(), toRival, toBase);
  return toBase.empty() ? phrase("{}, which is the fastest of {}", toRival, ranked.size())
                        : phrase("{}, which is the fastest of {}, and {}", toRival, ranked.size(), toBase);
}

std::string describeLimit(const Case& row) {
  if (!row.diagnosis.empty()) return describe(row.diagnosis.front()).headline;
  if (row.headline() == nullptr) return "";
  const double empty = row.emptyKernelMs.value_or(0);
  if (timeToRank(&row) < kLaunchBound * empty)
    return phrase("Bound by the launch itself: an empty kernel takes {}.", formatTime(empty));
  const auto utilisation = row.metrics.find(metric::kBandwidthUtilisation);
  const auto bandwidth = row.metrics.find(metric::kEffectiveBandwidth);
  if (utilisation == row.metrics.end() || bandwidth == row.metrics.end()) return "";
  const std::string rate = formatRate(bandwidth->second, "B/s");
  const std::string percent =
      utilisation->second < 1e-3 ? "< 0.1" : formatOfTime(100 * utilisation->second, row);
  if (utilisation->second >= kBandwidthBound)
    return phrase("Bound by memory bandwidth: it moves its minimum traffic at {}, {}% of a copy's rate.",
                  rate, percent);
  return phrase("It moves its minimum traffic at {}, {}% of a copy's rate.", rate, percent) +
         describeLaunchShape(row);
}

std::span<const Case> largestOf(std::span<const std::span<const Case>> problems) {
  return *std::ranges::max_element(problems, {}, [](std::span<const Case> group) {
    double elements = 0;
    for (const TensorInfo& tensor : group.front().tensors) {
      double product = 1;
      for (const auto length : tensor.shape) product *= static_cast<double>(length);
      elements += product;
    }
    double slowest = 0;
    for (const Case& row : group) slowest = std::max(slowest, medianOf(row.headline()).value_or(0));
    return std::tuple(slowest > 0, elements, slowest);
  });
}

}  // namespace ks
