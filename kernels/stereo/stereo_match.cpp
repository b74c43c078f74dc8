#include "kernels/stereo/stereo_match.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/common/launcher.h"

namespace ks {
namespace {

constexpr std::ptrdiff_t kRadius = 3;
constexpr std::ptrdiff_t kWindow = (2 * kRadius) + 1;
constexpr std::ptrdiff_t kFeatures = (kWindow * kWindow) - 1;
static_assert(kFeatures == kDescriptionChannels);
// A thread takes a band of this many rows, and recomputes the halo of three rows above and three below.
constexpr std::ptrdiff_t kBandRows = 64;

struct Grey {
  std::ptrdiff_t width, height;
  std::vector<std::uint8_t> pixels;

  int at(std::ptrdiff_t x, std::ptrdiff_t y) const {
    return pixels[(std::clamp<std::ptrdiff_t>(y, 0, height - 1) * width) +
                  std::clamp<std::ptrdiff_t>(x, 0, width - 1)];
  }
  /// The grey level of one of the 48 other pixels in the window centred on (x, y).
  int neighbour(std::ptrdiff_t x, std::ptrdiff_t y, std::ptrdiff_t channel) const {
    const auto place = channel < kFeatures / 2 ? channel : channel + 1;
    return at(x + (place % kWindow) - kRadius, y + (place / kWindow) - kRadius);
  }
};

Grey toGrey(const Array& image, std::ptrdiff_t shrink) {
  Grey grey{image.dim(1) / shrink, image.dim(0) / shrink, {}};
  const auto* colours = image.data<std::uint8_t>();
  for (std::ptrdiff_t pixel = 0; pixel < grey.width * grey.height; ++pixel) {
    double sum = 0;
    for (std::ptrdiff_t part = 0; part < shrink * shrink; ++part) {
      const auto y = ((pixel / grey.width) * shrink) + (part / shrink);
      const auto* rgb =
          colours + (((y * image.dim(1)) + ((pixel % grey.width) * shrink) + (part % shrink)) * 3);
      sum += (0.299 * rgb[0]) + (0.587 * rgb[1]) + (0.114 * rgb[2]);
    }
    grey.pixels.push_back(static_cast<std::uint8_t>(std::lround(sum / static_cast<double>(shrink * shrink))));
  }
  return grey;
}

// Writes the descriptors of one row, with `pitch` floats from one channel to the next.
void describeRow(const Grey& grey, std::ptrdiff_t y, float* features, std::ptrdiff_t pitch) {
  static const auto kTanh = [] {
    std::array<float, 511> table{};
    for (int i = 0; i < 511; ++i) table[i] = std::tanh(static_cast<float>(i - 255) / 4);
    return table;
  }();
  for (std::ptrdiff_t x = 0; x < grey.width; ++x) {
    std::array<float, kFeatures> feature{};
    float squares = 0;
    const int centre = grey.at(x, y);
    for (std::ptrdiff_t c = 0; c < kFeatures; ++c) {
      feature[c] = kTanh[grey.neighbour(x, y, c) - centre + 255];
      squares += feature[c] * feature[c];
    }
    const float scale = squares > 0 ? 1 / std::sqrt(squares) : 0;
    for (std::ptrdiff_t c = 0; c < kFeatures; ++c) features[(c * pitch) + x] = feature[c] * scale;
  }
}

// One row's dot products at one disparity, summed over the window's width. `padded` has kRadius zeros at each
// end.
KS_SIMD_CLONES void scoreRow(const float* left, const float* right, std::ptrdiff_t width,
                             std::ptrdiff_t disparity, float* padded, float* sums) {
  float* dots = padded + kRadius;
  std::fill_n(dots, width, 0.0F);
  constexpr std::ptrdiff_t kAtOnce = 8;
  for (std::ptrdiff_t first = 0; first < kFeatures; first += kAtOnce) {
#pragma omp simd
    for (std::ptrdiff_t x = disparity; x < width; ++x) {
      float dot = dots[x];
#pragma GCC unroll 8
      for (std::ptrdiff_t c = 0; c < kAtOnce; ++c)
        dot += left[((first + c) * width) + x] * right[((first + c) * width) + x - disparity];
      dots[x] = dot;
    }
  }
#pragma omp simd
  for (std::ptrdiff_t x = 0; x < width; ++x) {
    sums[x] = padded[x] + padded[x + 1] + padded[x + 2] + padded[x + 3] + padded[x + 4] + padded[x + 5] +
              padded[x + 6];
  }
}

void offer(Matches& best, std::ptrdiff_t disparity, float score) {
  int place = kMatches;
  for (; place > 0 && score > best.score[place - 1]; --place) {
    if (place == kMatches) continue;
    best.score[place] = best.score[place - 1];
    best.disparity[place] = best.disparity[place - 1];
  }
  if (place == kMatches) return;
  best.score[place] = score;
  best.disparity[place] = static_cast<std::uint16_t>(disparity);
}

// Calls take(pixel, disparity, score) for every valid disparity of every pixel in the band that starts at
// `top`.
template <class Take>
void scoreBand(const Grey& left, const Grey& right, std::ptrdiff_t disparities, std::ptrdiff_t top,
               Take take) {
  const auto width = left.width;
  std::vector<float> leftFeatures(kFeatures * width);
  std::vector<float> rightFeatures(kFeatures * width);
  std::vector<float> padded(width + (2 * kRadius));
  std::vector<float> lastRows(disparities * kWindow * width);  // for each disparity, a ring of seven rows
  const auto bottom = std::min(top + kBandRows, left.height);
  for (auto y = top - kRadius; y < bottom + kRadius; ++y) {
    describeRow(left, y, leftFeatures.data(), width);
    describeRow(right, y, rightFeatures.data(), width);
    for (std::ptrdiff_t disparity = 0; disparity < disparities; ++disparity) {
      float* ring = lastRows.data() + (disparity * kWindow * width);
      scoreRow(leftFeatures.data(), rightFeatures.data(), width, disparity, padded.data(),
               ring + (((y + kRadius) % kWindow) * width));
      if (y - kRadius < top) continue;
      for (auto x = disparity; x < width; ++x) {
        float sum = 0;
        for (std::ptrdiff_t row = 0; row < kWindow; ++row) sum += ring[(row * width) + x];
        take(((y - kRadius) * width) + x, disparity, sum * (1.0F / (kWindow * kWindow)));
      }
    }
  }
}

template <class Take>
void scoreAll(const Grey& left, const Grey& right, std::ptrdiff_t disparities, Take take) {
#pragma omp parallel for schedule(dynamic)
  for (std::ptrdiff_t top = 0; top < left.height; top += kBandRows)
    scoreBand(left, right, disparities, top, take);
}

std::vector<Matches> match(const Grey& left, const Grey& right, std::ptrdiff_t disparities) {
  Matches none{};
  none.score.fill(-std::numeric_limits<float>::infinity());
  std::vector<Matches> matches(left.pixels.size(), none);
  scoreAll(left, right, disparities, [&](std::ptrdiff_t pixel, std::ptrdiff_t disparity, float score) {
    offer(matches[pixel], disparity, score);
  });
  return matches;
}

// The uniqueness test. The best score must exceed `minScore`, and be well above that of every match that is
// more than one pixel away from it.
bool isClear(const Matches& matches, float minScore) {
  const auto* rival =
      std::ranges::find_if(matches.disparity, [&](int d) { return std::abs(d - matches.disparity[0]) > 1; });
  return matches.score[0] > minScore &&
         matches.score[rival - matches.disparity.begin()] < 0.75F * matches.score[0];
}

// Sub-pixel refinement: the vertex of the parabola through the scores of the best disparity and its two
// neighbours. A neighbour that is not among the matches takes the lowest of their scores.
float refined(const Matches& matches) {
  const int best = matches.disparity[0];
  const auto scoreOf = [&](int disparity) {
    const auto place = std::ranges::find(matches.disparity, disparity) - matches.disparity.begin();
    return matches.score[std::min<std::ptrdiff_t>(place, kMatches - 1)];
  };
  const float before = scoreOf(best - 1);
  const float after = scoreOf(best + 1);
  const float shift = (after - before) / ((4 * matches.score[0]) - (2 * (before + after)));
  return static_cast<float>(best) + (std::isfinite(shift) ? shift : 0);
}

}  // namespace

Array describePixels(const Array& image) {
  const Grey grey = toGrey(image, 1);
  Array features(DType::Float32, {kFeatures, grey.height, grey.width});
  auto* first = features.data<float>();
#pragma omp parallel for
  for (std::ptrdiff_t y = 0; y < grey.height; ++y)
    describeRow(grey, y, first + (y * grey.width), grey.height * grey.width);
  return features;
}

Array neighbourDifferences(const Array& image) {
  const Grey grey = toGrey(image, 1);
  Array differences(DType::Float32, {grey.height * grey.width, kFeatures});
  auto* difference = differences.data<float>();
  for (std::ptrdiff_t y = 0; y < grey.height; ++y) {
    for (std::ptrdiff_t x = 0; x < grey.width; ++x) {
      for (std::ptrdiff_t c = 0; c < kFeatures; ++c)
        *difference++ = static_cast<float>(grey.neighbour(x, y, c) - grey.at(x, y)) / 4;
    }
  }
  return differences;
}

Array scoreVolume(const Array& left, const Array& right, int disparities) {
  Array volume(DType::Float32, {disparities, left.dim(0), left.dim(1)});
  auto* scores = volume.data<float>();
  std::fill_n(scores, volume.size(), -std::numeric_limits<float>::infinity());
  scoreAll(toGrey(left, 1), toGrey(right, 1), disparities,
           [scores, area = left.dim(0) * left.dim(1)](std::ptrdiff_t pixel, std::ptrdiff_t disparity,
                                                      float score) {
             scores[(disparity * area) + pixel] = score;
           });
  return volume;
}

Array clearDisparities(const Array& left, const Array& right) {
  Array disparities(DType::Float32, {left.dim(0), left.dim(1)});
  std::ranges::transform(matchRows(left, right, static_cast<int>(estimateDisparities(left, right))),
                         disparities.data<float>(), [](const Matches& matches) {
                           return isClear(matches, 0.35F) && matches.disparity[0] > 0 ? refined(matches)
                                                                                      : NAN;
                         });
  return disparities;
}

std::vector<Matches> matchRows(const Array& left, const Array& right, int disparities) {
  return match(toGrey(left, 1), toGrey(right, 1), disparities);
}

std::int64_t estimateDisparities(const Array& left, const Array& right) {
  constexpr std::int64_t kSmallWidth = 400;
  constexpr std::int64_t kStep = 16;
  const auto width = left.dim(1);
  const auto shrink = std::min(divideUp(width, kSmallWidth), left.dim(0));
  const Grey small = toGrey(left, shrink);
  std::vector<int> clear;
  for (const auto& matches : match(small, toGrey(right, shrink), divideUp<std::int64_t>(small.width, 2))) {
    if (isClear(matches, 0.6F)) clear.push_back(matches.disparity[0]);
  }
  // If there are almost no unambiguous matches, assume a range that is typical of stereo rigs.
  std::int64_t largest = width / 8;
  if (clear.size() > small.pixels.size() / 200) {
    // The 99.9th percentile discards false matches on repetitive texture.
    const auto nearLast = clear.end() - 1 - (std::ssize(clear) / 1000);
    std::ranges::nth_element(clear, nearLast);
    largest = (*nearLast + 1) * shrink;
  }
  return std::min({divideUp(largest + (largest / 4) + 1, kStep) * kStep, width, std::int64_t{4096}});
}

}  // namespace ks
