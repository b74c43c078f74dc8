#include "profiling/io/images/pair_matches.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>

namespace ks {
namespace {

constexpr std::int64_t kRadius = 4;
constexpr std::int64_t kSide = (2 * kRadius) + 1;
constexpr float kTaps = kSide * kSide;

// The spacing of a patch's taps, so that it covers as much of the scene in a large image as in a small one.
std::int64_t spacingOf(const Views& views) { return std::max<std::int64_t>(views.left.dim(1) / 1000, 1); }

float greyOf(const std::uint8_t* pixel) {
  return static_cast<float>(pixel[0] + (2 * pixel[1]) + pixel[2]) / 4;
}

// The correlation of the left patch at (x, y) with the right patch at each place of that row, counted from
// the first that is inside the image. Empty if the left one is flat.
std::vector<float> correlations(const Views& views, std::int64_t x, std::int64_t y) {
  constexpr float kMinVariance = 2;
  const std::int64_t width = views.left.dim(1);
  const std::int64_t spacing = spacingOf(views);
  const auto rowOf = [&](const Array& image, std::int64_t tap) {
    return image.data<std::uint8_t>() + (3 * (y + ((tap - kRadius) * spacing)) * width);
  };
  std::array<float, kSide * kSide> patch{};
  for (std::int64_t tap = 0; tap < kSide * kSide; ++tap)
    patch.at(tap) =
        greyOf(rowOf(views.left, tap / kSide) + (3 * (x + (((tap % kSide) - kRadius) * spacing))));
  const float mean = std::reduce(patch.begin(), patch.end()) / kTaps;
  for (float& value : patch) value -= mean;
  const float energy = std::inner_product(patch.begin(), patch.end(), patch.begin(), 0.0F);
  if (energy < kMinVariance * kTaps) return {};

  const std::int64_t places = width - (2 * kRadius * spacing);
  std::vector<float> products(places);
  std::vector<float> row(width);
  std::vector<float> columnSums(width);
  std::vector<float> columnSquares(width);
  for (std::int64_t down = 0; down < kSide; ++down) {
    const std::uint8_t* pixels = rowOf(views.right, down);
    for (std::int64_t i = 0; i < width; ++i) {
      row[i] = greyOf(pixels + (3 * i)) - mean;
      columnSums[i] += row[i];
      columnSquares[i] += row[i] * row[i];
    }
    for (std::int64_t across = 0; across < kSide; ++across) {
      const float weight = patch.at((down * kSide) + across);
      for (std::int64_t i = 0; i < places; ++i) products[i] += weight * row[i + (across * spacing)];
    }
  }
  for (std::int64_t i = 0; i < places; ++i) {
    float sum = 0;
    float squares = 0;
    for (std::int64_t across = 0; across < kSide; ++across) {
      sum += columnSums[i + (across * spacing)];
      squares += columnSquares[i + (across * spacing)];
    }
    products[i] /= std::sqrt(energy * std::max(squares - (sum * sum / kTaps), kMinVariance * kTaps / 4));
  }
  return products;
}

// The peak's sub-pixel position, if its score is high and no other peak's score comes close.
std::optional<double> clearPeak(const std::vector<float>& scores, std::int64_t spacing) {
  constexpr float kMinScore = 0.75F;
  const auto best = std::ranges::max_element(scores) - scores.begin();
  if (scores.empty() || best == 0 || best + 1 == std::ssize(scores) || scores[best] < kMinScore)
    return std::nullopt;
  for (std::int64_t i = 0; i < std::ssize(scores); ++i) {
    if (std::abs(i - best) > 2 * spacing && 1 - scores[i] < (2 * (1 - scores[best])) + 0.01F)
      return std::nullopt;
  }
  const double curvature = scores[best - 1] + scores[best + 1] - (2 * scores[best]);
  return static_cast<double>(best) +
         (curvature < 0 ? (scores[best - 1] - scores[best + 1]) / (2 * curvature) : 0);
}

}  // namespace

std::vector<PairMatch> matchPixels(const Views& views, const std::vector<std::int64_t>& pixels) {
  const std::int64_t width = views.left.dim(1);
  const std::int64_t margin = kRadius * spacingOf(views);
  std::vector<PairMatch> matches;
  for (const std::int64_t pixel : pixels) {
    const std::int64_t x = pixel % width;
    const std::int64_t y = pixel / width;
    if (std::min({x, y, width - 1 - x, views.left.dim(0) - 1 - y}) < margin) continue;
    if (const auto peak = clearPeak(correlations(views, x, y), spacingOf(views)))
      matches.push_back({pixel, static_cast<double>(x - margin) - *peak});
  }
  return matches;
}

double matchTolerance(const Views& views) { return 0.5 + (0.75 * static_cast<double>(spacingOf(views))); }

double medianMatchTolerance(const Views& views) { return 0.2 * static_cast<double>(spacingOf(views)); }

}  // namespace ks
