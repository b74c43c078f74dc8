// An input's facts, in words.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "profiling/base/language.h"
#include "profiling/io/input.h"

namespace ks {
namespace {

using Sentences = std::vector<std::string>;

void describeCloud(const CloudFacts& cloud, const std::string& format, Sentences& lines) {
  std::string points = cloud.finitePoints == 1 ? phrase("1 point") : phrase("{} points", cloud.finitePoints);
  if (cloud.clouds > 1) points = phrase("{} in {} clouds", points, cloud.clouds);
  lines.push_back(fmt::format("{} ({}){}{}", points, format, cloud.hasColour ? phrase(", colour") : "",
                              cloud.hasIntensity ? phrase(", intensity") : ""));
  if (!cloud.min || !cloud.max) return;
  for (int axis = 0; axis < 3; ++axis) {
    const double low = cloud.min->at(axis);
    const double high = cloud.max->at(axis);
    // Enough digits to tell the two ends apart.
    const double ratio = high > low ? std::max(std::abs(low), std::abs(high)) / (high - low) : 1e6;
    const int digits = std::clamp(5 + static_cast<int>(std::log10(ratio)), 5, 15);
    lines.push_back(phrase("{:c} from {:.{}g} to {:.{}g}", 'x' + axis, low, digits, high, digits));
  }
}

void describePair(const PairFacts& pair, Sentences& lines) {
  lines.push_back(phrase("stereo pair, {} × {}", pair.width, pair.height));
  if (const auto& truth = pair.groundTruth) {
    lines.push_back(phrase("ground-truth disparity {:.3g} to {:.3g}, at {} pixels", truth->min, truth->max,
                           truth->validPixels));
  } else {
    lines.emplace_back(phrase("no ground truth"));
  }
  if (const auto& calibration = pair.calibration) {
    lines.push_back(phrase("focal length {:.5g} px, baseline {:.3g} m", calibration->values.focal,
                           calibration->values.baseline));
  }
}

void describeUnused(const InputFacts& facts, Sentences& lines) {
  constexpr std::size_t kMaxNamed = 100;
  const auto listOf = [&](std::vector<std::string> names) {
    if (names.size() > kMaxNamed) {
      names.resize(kMaxNamed);
      names.push_back(phrase("and more, which `inspect --json` lists"));
    }
    return fmt::format("{}", fmt::join(names, ", "));
  };
  if (const auto names = listOf(facts.unused.columns); !names.empty())
    lines.push_back(phrase("columns not used: {}", names));
  if (const auto names = listOf(facts.unused.arrays); !names.empty())
    lines.push_back(facts.cloud ? phrase("arrays not used for the cloud: {}", names)
                                : phrase("arrays not used: {}", names));
  if (const auto names = listOf(facts.unused.files); !names.empty())
    lines.push_back(phrase("files not used: {}", names));
}

}  // namespace

Sentences describeInput(const InputFacts& facts) {
  constexpr std::size_t kMaxTensors = 100;
  Sentences lines;
  if (facts.cloud) describeCloud(*facts.cloud, facts.format, lines);
  if (facts.pair) describePair(*facts.pair, lines);
  if (facts.kind == kTensors) lines.push_back(phrase("{} tensors ({})", facts.tensors.size(), facts.format));
  for (const auto& [name, shape] :
       std::span(facts.tensors).first(std::min(facts.tensors.size(), kMaxTensors)))
    lines.push_back(name + " " + toString(shape));
  lines.insert(lines.end(), facts.notes.begin(), facts.notes.end());
  describeUnused(facts, lines);
  return lines;
}

}  // namespace ks
