#include "profiling/io/images/ground_truth_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "profiling/base/text.h"

namespace ks {
namespace {

constexpr std::size_t kMinMatches = 20;

// The median of `measure` over the items; NaN if there are none.
template <class Item, class Measure>
double medianOf(const std::vector<Item>& items, Measure measure) {
  std::vector<double> values(items.size());
  std::ranges::transform(items, values.begin(), measure);
  std::erase_if(values, [](double value) { return std::isnan(value); });
  const auto middle = values.begin() + (std::ssize(values) / 2);
  std::ranges::nth_element(values, middle);
  return values.empty() ? NAN : *middle;
}

// The roundest number whose relative distance from `scale` is below `precision`.
double roundScale(double scale, double precision) {
  const auto rounded = [&](int digits) {
    return toNumber(fmt::format("{:.{}g}", scale, digits)).value_or(1);
  };
  for (const double candidate : {rounded(1), std::exp2(std::round(std::log2(scale))), rounded(2)}) {
    if (std::abs((candidate / scale) - 1) < precision) return candidate;
  }
  return rounded(3);
}

// Appends up to 400 of the pixels that pass the test, spread over the image.
template <class Test>
void pickPixels(std::int64_t size, Test test, std::vector<std::int64_t>& picked) {
  constexpr std::int64_t kPixels = 400;
  std::int64_t count = 0;
  for (std::int64_t pixel = 0; pixel < size; ++pixel) count += test(pixel) ? 1 : 0;
  const std::int64_t step = (count / kPixels) + 1;
  // The steps vary, so that they do not fall in with the rows.
  for (std::int64_t pixel = 0, seen = 0; pixel < size; ++pixel) {
    if (!test(pixel)) continue;
    if (seen % step == ((seen / step) * 7919) % step) picked.push_back(pixel);
    ++seen;
  }
}

// Pixels with a positive value, and as many with a value below -1. The others are holes in every encoding.
std::vector<std::int64_t> pixelsToCheck(const Array& stored) {
  const auto values = stored.values<float>();
  std::vector<std::int64_t> pixels;
  for (const bool negative : {false, true}) {
    const auto isKnown = [&](std::int64_t pixel) {
      return std::isfinite(values[pixel]) && (negative ? values[pixel] < -1 : values[pixel] > 0);
    };
    pickPixels(stored.size(), isKnown, pixels);
  }
  return pixels;
}

}  // namespace

AmbiguousInput::Choice withoutGroundTruth() { return {"the pair without a ground truth", {"--truth=none"}}; }

GroundTruthCheck::GroundTruthCheck(const StoredGroundTruth& stored, const Views& views)
    : stored_(stored), views_(views), matches_(matchPixels(views, pixelsToCheck(stored.values))) {}

bool GroundTruthCheck::hasEnoughMatches() const { return matches_.size() >= kMinMatches; }

// A LiDAR's ground truth is off by a few percent. An 8-bit preview may be near a data set's scale by chance.
double GroundTruthCheck::toleranceAt(double disparity) const {
  return matchTolerance(views_) +
         ((stored_.type == StoredGroundTruth::Type::Byte ? 0.01 : 0.04) * std::abs(disparity));
}

// A right view's map holds a match's disparity at the match's other end.
std::vector<GroundTruthCheck::Sample> GroundTruthCheck::samplesOf(const DisparityEncoding& encoding,
                                                                  StereoView view) const {
  std::vector<Sample> samples;
  for (const auto& [pixel, disparity] : matches_) {
    const double decoded =
        encoding.disparity(valueAt(pixel - (view == StereoView::Right ? std::lround(disparity) : 0)));
    if (!std::isnan(decoded)) samples.push_back({decoded, disparity});
  }
  return samples;
}

// The samples nearest to the camera, where a wrong scale shows most: those with at least half of the tenth
// largest disparity.
std::vector<GroundTruthCheck::Sample> GroundTruthCheck::nearest(std::vector<Sample> samples) {
  constexpr std::size_t kMinSamples = 10;
  if (samples.size() <= kMinSamples) return samples;
  const auto size = [](const Sample& sample) { return std::abs(sample.decoded); };
  std::ranges::nth_element(samples, samples.begin() + (kMinSamples - 1), std::greater(), size);
  const double least = size(samples[kMinSamples - 1]) / 2;
  std::erase_if(samples, [&](const Sample& sample) { return size(sample) < least; });
  return samples;
}

// The tolerance of one match is over a pixel, so disparities of 1 or 2 pixels are within it at twice their
// size. The median of many matches is far more exact than that.
bool GroundTruthCheck::fitsBetterRescaled(const std::vector<Sample>& samples) const {
  constexpr double kMaxScaleError = 0.08;
  const auto near = nearest(samples);
  const double factor = medianOf(near, [](const Sample& sample) { return sample.matched / sample.decoded; });
  const double bias = medianOf(near, [](const Sample& sample) { return sample.matched - sample.decoded; });
  const bool isRounded = std::ranges::all_of(
      near, [](const Sample& sample) { return sample.decoded == std::round(sample.decoded); });
  const double precision = medianMatchTolerance(views_);
  if (std::abs(factor - 1) <= kMaxScaleError || std::abs(bias) <= precision + (isRounded ? 0.5 : 0))
    return false;
  std::int64_t better = 0;
  std::int64_t worse = 0;
  for (const auto& [decoded, matched] : samples) {
    const double gain = std::abs(decoded - matched) - std::abs((factor * decoded) - matched);
    better += gain > precision ? 1 : 0;
    worse += gain < -precision ? 1 : 0;
  }
  return better > 3 * worse;
}

// The mean error as a share of the tolerance, with each error cut off at 1. Nothing unless 60% of the matches
// are within the tolerance, with no bias and at the right scale.
std::optional<double> GroundTruthCheck::errorOf(const DisparityEncoding& encoding, StereoView view) const {
  const auto samples = samplesOf(encoding, view);
  const auto error = [&](const Sample& sample) {
    return (sample.decoded - sample.matched) / toleranceAt(sample.matched);
  };
  double sum = 0;
  std::int64_t within = 0;
  for (const Sample& sample : samples) {
    sum += std::min(std::abs(error(sample)), 1.0);
    within += std::abs(error(sample)) <= 1 ? 1 : 0;
  }
  if (samples.size() < kMinMatches || 5 * within < 3 * std::ssize(samples) ||
      std::abs(medianOf(samples, error)) > 0.6 || fitsBetterRescaled(samples))
    return std::nullopt;
  return sum / static_cast<double>(samples.size());
}

const DisparityEncoding* GroundTruthCheck::bestOf(const std::vector<DisparityEncoding>& encodings,
                                                  StereoView view) const {
  const DisparityEncoding* best = nullptr;
  double least = HUGE_VAL;
  for (const DisparityEncoding& encoding : encodings) {
    if (const auto error = errorOf(encoding, view); error && *error < (0.8 * least) - 0.02) {
      best = &encoding;
      least = *error;
    }
  }
  return best;
}

bool GroundTruthCheck::showsScaleOf(const DisparityEncoding& encoding) const {
  const auto size = [](const Sample& sample) { return std::abs(sample.matched); };
  return medianOf(nearest(samplesOf(encoding, StereoView::Left)), size) > 3 * medianMatchTolerance(views_);
}

std::optional<StereoView> GroundTruthCheck::viewOf(const DisparityEncoding& encoding) const {
  constexpr std::int64_t kMinVotes = 8;
  const std::int64_t width = stored_.values.dim(1);
  const auto decodedAt = [&](std::int64_t pixel) { return encoding.disparity(valueAt(pixel)); };
  // The left pixels to which the map would give clearly different disparities as the left's and as the
  // right's.
  std::vector<bool> differs(stored_.values.size());
  for (std::int64_t pixel = 0; pixel < stored_.values.size(); ++pixel) {
    const double disparity = decodedAt(pixel);
    const double column = std::round(static_cast<double>(pixel % width) + disparity);
    if (std::isnan(column) || column < 0 || column >= static_cast<double>(width)) continue;
    const std::int64_t left = pixel - (pixel % width) + static_cast<std::int64_t>(column);
    if (std::abs(decodedAt(left) - disparity) > matchTolerance(views_)) differs[left] = true;
  }
  std::vector<std::int64_t> pixels;
  pickPixels(std::ssize(differs), [&](std::int64_t pixel) -> bool { return differs[pixel]; }, pixels);
  std::int64_t forLeft = 0;
  std::int64_t forRight = 0;
  for (const auto& [pixel, disparity] : matchPixels(views_, pixels)) {
    const double asLeft = std::abs(decodedAt(pixel) - disparity);
    const double asRight = std::abs(decodedAt(pixel - std::lround(disparity)) - disparity);
    const double margin = matchTolerance(views_) / 2;
    forLeft += asLeft <= toleranceAt(disparity) && asLeft + margin < asRight ? 1 : 0;
    forRight += asRight <= toleranceAt(disparity) && asRight + margin < asLeft ? 1 : 0;
  }
  if (std::max(forLeft, forRight) < std::max(kMinVotes, 3 * std::min(forLeft, forRight))) return std::nullopt;
  return forLeft > forRight ? StereoView::Left : StereoView::Right;
}

// The images tell a scale to 2% at best, and less exactly where the disparities are small.
double GroundTruthCheck::suggestedDivisor() const {
  // Dividing first keeps large stored values from being taken for the markers of holes.
  const double largeDivisor = stored_.type == StoredGroundTruth::Type::Float ? 256 : 65536;
  const auto near = nearest(
      samplesOf(dividedBy(stored_, stored_.isNegated ? -largeDivisor : largeDivisor), StereoView::Left));
  const double divisor = largeDivisor * medianOf(near, [](const Sample& sample) {
                           return std::abs(sample.decoded / sample.matched);
                         });
  const double disparity = medianOf(near, [](const Sample& sample) { return std::abs(sample.matched); });
  return roundScale(divisor, std::clamp(medianMatchTolerance(views_) / 2 / disparity, 0.02, 0.06));
}

AmbiguousInput GroundTruthCheck::diagnose(const std::string& cause) const {
  const std::string misfit = "it does not fit the pair";
  if (medianOf(matches_, &PairMatch::disparity) < -medianMatchTolerance(views_))
    return {misfit + ", whose matches lie to the right; the left and the right image may be swapped",
            {withoutGroundTruth()}};
  if (stored_.type == StoredGroundTruth::Type::Colour)
    return {
        "it is a colour image that fits the pair in neither Sintel's packing nor FoundationStereo's, so it "
        "may be a preview",
        {withoutGroundTruth()}};
  const double divisor = suggestedDivisor();
  const double product = medianOf(matches_, [&](const PairMatch& match) {
    return valueAt(match.pixel) > 0 ? valueAt(match.pixel) * match.disparity : NAN;
  });
  const DisparityEncoding asDepth{"", [=](double value) { return value > 0 ? product / value : NAN; }};
  const double scaledError =
      errorOf(dividedBy(stored_, stored_.isNegated ? -divisor : divisor)).value_or(HUGE_VAL);
  if (errorOf(asDepth).value_or(HUGE_VAL) < scaledError)
    return {fmt::format("it is a depth map, which becomes disparity only with the pair's calibration, and "
                        "the pair shows a focal length × baseline of about {:.3g} in its units; name a "
                        "calibration that fits with --calib, and its units in a metre with --truth-scale",
                        product),
            {withoutGroundTruth()}};
  const std::string preview =
      stored_.type == StoredGroundTruth::Type::Byte ? ", so it may be an 8-bit preview" : "";
  if (scaledError == HUGE_VAL) return {misfit + " at any scale" + preview, {withoutGroundTruth()}};
  return {cause + preview,
          {{"the scale that the images suggest", {fmt::format("--truth-scale={}", divisor)}},
           withoutGroundTruth()}};
}

}  // namespace ks
