// One near-tie changes every later pick, so a list that differs from the reference's is checked against its
// own earlier picks: each must be the farthest, within rounding.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include "kernels/ops/fps/launchers.h"
#include "kernels/ops/fps/op.h"

namespace ks::fps {
namespace {

struct BadStep {
  std::int64_t step;
  std::int64_t expected;
  std::string reason;
};

// How a library departs from the op's definition.
struct Rule {
  const char* library = "";
  const char* behaviour = "";
  float leastSquaredNorm = -1;  // nearer to the origin, a point is never picked
  bool startsAnywhere = false;
  float cap = std::numeric_limits<float>::infinity();

  bool skips(Point point) const { return squaredDistance(point, {0, 0, 0}) <= leastSquaredNorm; }
  // No library stops a point from being picked again once all distances are zero.
  bool repeats() const { return *library != '\0'; }
};

constexpr std::array kRules{
    Rule{.library = "pointnet2_ops",
         .behaviour = "skips points whose squared norm is at most 1e-3",
         .leastSquaredNorm = 1e-3F},
    Rule{.library = "torch_cluster", .behaviour = "chooses its own first point", .startsAnywhere = true},
    Rule{.library = "torch_cluster", .behaviour = "caps squared distances at 5e4", .cap = 5e4F},
    Rule{.library = "torch_cluster",
         .behaviour = "chooses its own first point, and caps squared distances at 5e4",
         .startsAnywhere = true,
         .cap = 5e4F}};

std::optional<BadStep> firstBadStep(std::span<const Point> points, std::span<const std::int64_t> expected,
                                    std::span<const std::int64_t> actual, const Rule& rule = {}) {
  std::vector<float> distances(points.size(), rule.cap);
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (rule.skips(points[i])) distances[i] = kPicked;
  }
  const auto agreed = rule.repeats() ? 0 : std::ranges::mismatch(expected, actual).in1 - expected.begin();
  for (std::int64_t step = 0; step < std::ssize(actual); ++step) {
    const std::int64_t pick = actual[step];
    if (step >= std::ssize(points)) {
      if (pick != -1)
        return BadStep{step, -1, fmt::format("holds {}, not -1, past the end of a short cloud", pick)};
      continue;
    }
    const bool isPoint = pick >= 0 && pick < std::ssize(points);
    if (step == 0 && pick != expected[0] && !(rule.startsAnywhere && isPoint))
      return BadStep{0, expected[0], fmt::format("starts at point {}, not {}", pick, expected[0])};
    if (step > 0 && step >= agreed) {
      const auto farthest = std::ranges::max_element(distances) - distances.begin();
      if (!isPoint)
        return BadStep{step, farthest, fmt::format("holds {}, which is not the index of a point", pick)};
      // With no candidate left, pointnet2_ops gives point 0, and never another that it skips.
      if (rule.repeats() && distances[farthest] <= 0 && (pick == 0 || !rule.skips(points[pick]))) continue;
      if (distances[pick] == kPicked)
        return BadStep{step, farthest, fmt::format("picks point {} again", pick)};
      // Below the least normal float32, squares lose their digits, or are flushed to zero.
      if (distances[pick] < (distances[farthest] * (1 - kDistanceRounding)) - kDenormalRounding) {
        return BadStep{step, farthest,
                       fmt::format("picks point {} at distance {:.7g}, but point {} is at {:.7g}", pick,
                                   std::sqrt(distances[pick]), farthest, std::sqrt(distances[farthest]))};
      }
    }
    const Point picked = points[pick];
    for (std::size_t i = 0; i < points.size(); ++i) {
      distances[i] = std::min(distances[i], squaredDistance(points[i], picked));
    }
    distances[pick] = kPicked;
  }
  return std::nullopt;
}

// The first rule under which every pick of every cloud is right, and that is the cause of the difference.
void nameRule(const Clouds& clouds, std::span<const std::int64_t> expected,
              std::span<const std::int64_t> actual, Judgement& judgement) {
  const std::size_t samples = expected.size() / clouds.batch;
  const auto follows = [&](const Rule& rule) {
    for (int cloud = 0; cloud < clouds.batch; ++cloud) {
      if (firstBadStep(std::span(clouds.cloud(cloud), clouds.length(cloud)),
                       expected.subspan(cloud * samples, samples), actual.subspan(cloud * samples, samples),
                       rule))
        return false;
    }
    return true;
  };
  if (follows({.library = "any"})) {
    judgement.reason += "; every point left is a duplicate, and most libraries then repeat an index too";
  } else if (const auto* rule = std::ranges::find_if(kRules, follows); rule != kRules.end()) {
    judgement.rule = rule->library;
    judgement.reason += fmt::format("; it follows the rule of {}, which {}", rule->library, rule->behaviour);
  }
}

}  // namespace

Judgement FpsOp::validate(const Problem& problem, const Outputs& expected, const Outputs& actual) const {
  const Clouds clouds = viewClouds(problem.inputs[0], problem.inputs[1]);
  const int batch = clouds.batch;
  const auto samples = expected[0].dim(1);
  const auto allExpected = asIndices(expected[0]);
  const auto allActual = asIndices(actual[0]);

  for (int cloud = 0; cloud < batch; ++cloud) {
    const auto wanted = std::span(allExpected).subspan(cloud * samples, samples);
    const auto got = std::span(allActual).subspan(cloud * samples, samples);
    if (std::ranges::equal(wanted, got)) continue;

    if (const auto bad = firstBadStep(std::span(clouds.cloud(cloud), clouds.length(cloud)), wanted, got)) {
      Judgement judgement{Verdict::Wrong,
                          fmt::format("step {}{} {}", bad->step,
                                      batch > 1 ? fmt::format(" of cloud {}", cloud) : "", bad->reason),
                          {{"indices", cloud * samples + bad->step, static_cast<double>(bad->expected),
                            static_cast<double>(got[bad->step])}}};
      nameRule(clouds, allExpected, allActual, judgement);
      return judgement;
    }
  }
  const auto first = std::ranges::mismatch(allExpected, allActual).in1 - allExpected.begin();
  return {
      Verdict::Equivalent,
      fmt::format(
          "breaks a tie differently at step {}; every sample is the farthest point, within rounding error",
          first % samples),
      {}};
}

}  // namespace ks::fps
