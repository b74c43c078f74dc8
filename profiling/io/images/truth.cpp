#include "profiling/io/images/truth.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <span>

#include "profiling/base/text.h"
#include "profiling/io/images/pair_matches.h"
#include "profiling/io/images/stored_truth.h"

namespace ks {
namespace {

constexpr float kUnknown = std::numeric_limits<float>::quiet_NaN();
constexpr std::size_t kMinMatches = 20;

double medianOf(std::vector<double> values) {
  const auto middle = values.begin() + (std::ssize(values) / 2);
  std::ranges::nth_element(values, middle);
  return values.empty() ? NAN : *middle;
}

// The roundest number within the 2% to which the images tell a scale.
double roundScale(double scale) {
  const auto rounded = [&](int digits) {
    return toNumber(fmt::format("{:.{}g}", scale, digits)).value_or(1);
  };
  for (const double candidate : {rounded(1), std::exp2(std::round(std::log2(scale))), rounded(2)}) {
    if (std::abs((candidate / scale) - 1) < 0.02) return candidate;
  }
  return rounded(3);
}

// A few hundred pixels with a positive value, spread over the image, and as many with one below -1.
std::vector<std::int64_t> pixelsToCheck(const Array& stored) {
  constexpr std::int64_t kPixels = 400;
  const auto values = stored.values<float>();
  std::vector<std::int64_t> pixels;
  for (const bool negative : {false, true}) {
    const auto isKnown = [&](float value) {
      return std::isfinite(value) && (negative ? value < -1 : value > 0);
    };
    const std::int64_t step = (std::ranges::count_if(values, isKnown) / kPixels) + 1;
    // The steps vary, so that they do not fall in with the rows.
    for (std::int64_t pixel = 0, known = 0; pixel < stored.size(); ++pixel) {
      if (!isKnown(values[pixel])) continue;
      if (known % step == ((known / step) * 7919) % step) pixels.push_back(pixel);
      ++known;
    }
  }
  return pixels;
}

// Compares encodings with the disparities that the images show.
class Checker {
 public:
  Checker(const StoredTruth& stored, const Views& views)
      : stored_(stored),
        matches_(matchPixels(views, pixelsToCheck(stored.values))),
        tolerance_(matchTolerance(views)) {}

  bool canTell() const { return matches_.size() >= kMinMatches; }

  /// The mean error as a share of the tolerance, with each cut off at 1. Nothing unless most matches are
  /// within the tolerance, with no bias.
  std::optional<double> errorOf(const TruthEncoding& encoding) const {
    // A LiDAR's ground truth is off by a few percent. An 8-bit preview may be near a data set's scale by
    // chance.
    const double relative = stored_.type == StoredTruth::Type::Byte ? 0.01 : 0.04;
    std::vector<double> errors;
    double sum = 0;
    for (const auto& [pixel, disparity] : matches_) {
      const double decoded = encoding.disparity(valueAt(pixel));
      if (std::isnan(decoded)) continue;
      errors.push_back((decoded - disparity) / (tolerance_ + (relative * std::abs(disparity))));
      sum += std::min(std::abs(errors.back()), 1.0);
    }
    const auto within = std::ranges::count_if(errors, [](double error) { return std::abs(error) <= 1; });
    if (errors.size() < kMinMatches || 5 * within < 3 * std::ssize(errors) ||
        std::abs(medianOf(errors)) > 0.6)
      return std::nullopt;
    return sum / static_cast<double>(errors.size());
  }

  /// A later one must be clearly better than an earlier one. Null if none fits.
  const TruthEncoding* bestOf(const std::vector<TruthEncoding>& encodings) const {
    const TruthEncoding* best = nullptr;
    double least = HUGE_VAL;
    for (const TruthEncoding& encoding : encodings) {
      if (const auto error = errorOf(encoding); error && *error < (0.8 * least) - 0.02) {
        best = &encoding;
        least = *error;
      }
    }
    return best;
  }

  /// Why no encoding fits, and what could be done.
  AmbiguousInput diagnose(
      const std::string& doubt = "it does not fit the pair at the scale of any data set") const {
    const AmbiguousInput::Choice without{"the pair without a ground truth", {"--truth=none"}};
    const auto typical = [&](auto measure) {
      std::vector<double> values;
      for (const auto& [pixel, disparity] : matches_) {
        if (disparity != 0) values.push_back(measure(std::abs(valueAt(pixel)), disparity));
      }
      return medianOf(values);
    };
    const std::string misfit = "it does not fit the pair";
    if (typical([](double /*value*/, double disparity) { return disparity; }) < 0)
      return {misfit + ", whose matches lie to the right; the left and the right image may be swapped",
              {without}};
    if (stored_.type == StoredTruth::Type::Colour)
      return {
          "it is a colour image that fits the pair in neither Sintel's packing nor FoundationStereo's, so it "
          "may be a preview",
          {without}};
    const double divisor = roundScale(typical(std::divides()));
    const double product = typical(std::multiplies());
    const TruthEncoding asDepth{"", [=](double value) { return value > 0 ? product / value : NAN; }};
    const double scaledError = std::min(errorOf(dividedBy(stored_, divisor)).value_or(HUGE_VAL),
                                        errorOf(dividedBy(stored_, -divisor)).value_or(HUGE_VAL));
    if (errorOf(asDepth).value_or(HUGE_VAL) < scaledError)
      return {fmt::format("it is a depth map, which becomes disparity only with the pair's calibration, and "
                          "the pair shows a focal length × "
                          "baseline of about {:.3g} in its units; name a calibration that fits with --calib, "
                          "and its units in a metre with --truth-scale",
                          product),
              {without}};
    const std::string preview =
        stored_.type == StoredTruth::Type::Byte ? ", so it may be an 8-bit preview" : "";
    if (scaledError == HUGE_VAL) return {misfit + " at any scale" + preview, {without}};
    return {doubt + preview,
            {{"the scale that the images suggest", {fmt::format("--truth-scale={}", divisor)}}, without}};
  }

 private:
  double valueAt(std::int64_t pixel) const { return stored_.values.data<float>()[pixel]; }

  const StoredTruth& stored_;
  std::vector<PairMatch> matches_;
  double tolerance_;
};

}  // namespace

Truth readTruth(Source& source, const Views& views, std::optional<double> scale,
                const std::optional<Calibration>& calibration) {
  StoredTruth stored = readStoredTruth(source, views.left);
  const auto encodings = encodingsOf(stored, source, scale, calibration);
  const Checker checker(stored, views);
  Truth truth{stored.values};
  const TruthEncoding* chosen = checker.bestOf(encodings);
  // A preview is stretched to end at 255, which can bring it within a few percent of a data set's scale.
  if (chosen != nullptr && !scale && stored.type == StoredTruth::Type::Byte &&
      std::ranges::max(stored.values.values<float>()) == 255)
    throw checker.diagnose("its values end at 255");
  if (checker.canTell()) truth.fits = chosen != nullptr;
  if (truth.fits == false) {
    if (!scale) throw checker.diagnose();
    const std::string why = checker.diagnose().choices[0].flags[0];
    truth.notes.push_back(
        fmt::format("divided by {}, the truth does not fit the pair, so no error is reported against it{}",
                    *scale, why.starts_with("--truth-scale") ? "; the images suggest " + why : ""));
    chosen = encodings.data();
  } else if (!truth.fits) {
    const auto implied = std::ranges::find_if(encodings, &TruthEncoding::isImplied);
    if (implied == encodings.end())
      throw InputError(stored.type == StoredTruth::Type::Colour
                           ? "it is a colour image, and the pair has too few clear matches to tell how "
                             "disparity is packed in it"
                           : "it is named like a depth map; name the pair's calibration with --calib, and "
                             "its units in a metre with --truth-scale");
    chosen = &*implied;
    truth.notes.emplace_back("the pair has too few clear matches to check the truth against");
  }
  if (!chosen->description.empty())
    truth.notes.push_back(fmt::format("the truth is {}{}", chosen->description,
                                      truth.fits == true ? ", which fits the pair" : ""));
  std::int64_t holes = 0;
  const std::span values(truth.disparities.data<float>(), truth.disparities.size());
  for (float& value : values) {
    const auto disparity = static_cast<float>(chosen->disparity(value));
    holes += std::isfinite(value) && std::isnan(disparity) ? 1 : 0;
    value = disparity;
  }
  if (std::ranges::all_of(values, [](float value) { return std::isnan(value); }))
    throw InputError("none of its pixels has a known disparity");
  if (stored.type == StoredTruth::Type::Float && holes > 0)
    truth.notes.push_back(
        fmt::format("{} pixels of the truth that are not above 0 are taken as unknown", holes));
  return truth;
}

GroundTruthFacts describeTruth(const Array& truth) {
  std::int64_t known = 0;
  double sum = 0;
  float low = kUnknown;
  float high = kUnknown;
  for (const float value : truth.values<float>()) {
    if (std::isnan(value)) continue;
    ++known;
    sum += value;
    low = std::fmin(low, value);
    high = std::fmax(high, value);
  }
  return {known, low, high, sum / static_cast<double>(known)};
}

}  // namespace ks
