// An input's facts, in words.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "profiling/base/language.h"
#include "profiling/io/input.h"

namespace ks {
namespace {

using Argv = std::vector<std::string>;

void describeCloud(const Json& facts, Argv& lines) {
  const auto clouds = facts.value("clouds", 1);
  const bool colour = facts.value("colour", false);
  const bool intensity = facts.value("intensity", false);
  const std::int64_t count = facts.at("finite_points");
  std::string points = count == 1 ? phrase("1 point") : phrase("{} points", count);
  if (clouds > 1) points = phrase("{} in {} clouds", points, clouds);
  lines.push_back(fmt::format("{} ({}){}{}", points, facts.at("format").get<std::string>(),
                              colour ? phrase(", colour") : "", intensity ? phrase(", intensity") : ""));
  for (int axis = 0; axis < 3 && !facts.at("min").is_null(); ++axis) {
    const double low = facts.at("min").at(axis);
    const double high = facts.at("max").at(axis);
    // Enough digits to tell the two ends apart.
    const double ratio = high > low ? std::max(std::abs(low), std::abs(high)) / (high - low) : 1e6;
    const int digits = std::clamp(5 + static_cast<int>(std::log10(ratio)), 5, 15);
    lines.push_back(phrase("{:c} from {:.{}g} to {:.{}g}", 'x' + axis, low, digits, high, digits));
  }
}

void describePair(const Json& facts, Argv& lines) {
  lines.push_back(
      phrase("stereo pair, {} × {}", facts.at("width").get<int>(), facts.at("height").get<int>()));
  if (const Json& truth = facts.at("truth"); truth.is_null()) {
    lines.emplace_back(phrase("no true disparity"));
  } else {
    lines.push_back(phrase("true disparity {:.3g} to {:.3g}, at {} pixels", truth.at("min").get<double>(),
                           truth.at("max").get<double>(), truth.at("valid_pixels").get<std::int64_t>()));
  }
  if (const Json& calibration = facts.at("calibration"); !calibration.is_null()) {
    lines.push_back(phrase("focal length {:.5g} px, baseline {:.3g} m", calibration.at("focal").get<double>(),
                           calibration.at("baseline").get<double>()));
  }
}

void describeUnused(const Json& facts, Argv& lines) {
  constexpr std::size_t kMaxNamed = 100;
  const Json unused = facts.value("unused", Json::object());
  const auto listOf = [&](const char* kind) {
    Argv names = unused.value(kind, Argv());
    if (names.size() > kMaxNamed) {
      names.resize(kMaxNamed);
      names.push_back(phrase("and more, which `inspect --json` lists"));
    }
    return fmt::format("{}", fmt::join(names, ", "));
  };
  if (const auto names = listOf("columns"); !names.empty())
    lines.push_back(phrase("columns not used: {}", names));
  if (const auto names = listOf("arrays"); !names.empty())
    lines.push_back(facts.at("kind") == kCloud ? phrase("arrays not used for the cloud: {}", names)
                                               : phrase("arrays not used: {}", names));
  if (const auto names = listOf("files"); !names.empty())
    lines.push_back(phrase("files not used: {}", names));
}

}  // namespace

Argv describeInput(const Json& facts) {
  constexpr std::size_t kMaxTensors = 100;
  Argv lines;
  if (facts.at("kind") == kCloud) describeCloud(facts, lines);
  if (facts.at("kind") == kPair) describePair(facts, lines);
  const Json tensors = facts.value("tensors", Json::object());
  if (facts.at("kind") == kTensors)
    lines.push_back(phrase("{} tensors ({})", tensors.size(), facts.at("format").get<std::string>()));
  std::size_t listed = 0;
  for (const auto& [name, shape] : tensors.items()) {
    if (listed++ < kMaxTensors) lines.push_back(name + " " + toString(shape.get<Shape>()));
  }
  for (const auto& note : facts.at("notes")) lines.push_back(note);
  describeUnused(facts, lines);
  return lines;
}

}  // namespace ks
