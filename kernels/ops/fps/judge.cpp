// One near-tie changes every later pick, so a list that differs from the reference's is checked against its
// own earlier picks: each must be the farthest, within rounding.
#include <fmt/format.h>

#include <algorithm>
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

std::optional<BadStep> firstBadStep(std::span<const Point> points, std::span<const std::int64_t> expected,
                                    std::span<const std::int64_t> actual) {
  std::vector<float> distances(points.size(), std::numeric_limits<float>::infinity());
  const auto agreed = std::ranges::mismatch(expected, actual).in1 - expected.begin();
  for (std::int64_t step = 0; step < std::ssize(actual); ++step) {
    const std::int64_t pick = actual[step];
    if (step >= std::ssize(points)) {
      if (pick != -1)
        return BadStep{step, -1, fmt::format("holds {}, not -1, past the end of a short cloud", pick)};
      continue;
    }
    if (step >= agreed) {
      if (step == 0)
        return BadStep{0, expected[0], fmt::format("starts at point {}, not {}", pick, expected[0])};
      const auto farthest = std::ranges::max_element(distances) - distances.begin();
      if (pick < 0 || pick >= std::ssize(points)) {
        return BadStep{step, farthest, fmt::format("holds {}, which is not the index of a point", pick)};
      }
      if (distances[pick] == kPicked)
        return BadStep{step, farthest, fmt::format("picks point {} again", pick)};
      if (distances[pick] < distances[farthest] * (1 - kDistanceRounding)) {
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

}  // namespace

Judgement FpsOp::judge(const Problem& problem, const Outputs& expected, const Outputs& actual) const {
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
      return {Verdict::Wrong,
              fmt::format("step {}{} {}", bad->step, batch > 1 ? fmt::format(" of cloud {}", cloud) : "",
                          bad->reason),
              {{"indices", cloud * samples + bad->step, static_cast<double>(bad->expected),
                static_cast<double>(got[bad->step])}}};
    }
  }
  const auto first = std::ranges::mismatch(allExpected, allActual).in1 - allExpected.begin();
  return {Verdict::Equivalent,
          fmt::format("takes another side of a tie at step {}; every pick is the farthest, within rounding",
                      first % samples),
          {}};
}

}  // namespace ks::fps
