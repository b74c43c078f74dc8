#include "profiling/io/images/ground_truth.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <span>

#include "profiling/io/images/companions.h"
#include "profiling/io/images/ground_truth_check.h"
#include "profiling/io/images/stored_ground_truth.h"

namespace ks {
namespace {

constexpr float kUnknown = std::numeric_limits<float>::quiet_NaN();

std::string whyUnchecked(const StoredGroundTruth& stored) {
  return stored.type == StoredGroundTruth::Type::Colour
             ? "it is a colour image, and the pair has too few clear "
               "matches to tell how disparity is packed in it"
             : "it is named like a depth map; name the pair's "
               "calibration with --calib, and its units in a metre "
               "with --truth-scale";
}

// Sets `fits`, and adds a note where the check failed or could not be made.
DisparityEncoding chooseEncoding(const StoredGroundTruth& stored,
                                 const std::vector<DisparityEncoding>& encodings,
                                 const GroundTruthCheck& check, std::optional<double> scale,
                                 GroundTruth& result) {
  if (!check.hasEnoughMatches()) {
    const auto implied = std::ranges::find_if(encodings, &DisparityEncoding::isImplied);
    if (implied == encodings.end()) throw InputError(whyUnchecked(stored));
    result.notes.emplace_back("the pair has too few clear matches to check the ground truth against");
    return *implied;
  }
  const DisparityEncoding* best = check.bestOf(encodings, StereoView::Left);
  if (best == nullptr) {
    const DisparityEncoding* asRight = check.bestOf(encodings, StereoView::Right);
    if (asRight != nullptr && check.viewOf(*asRight) == StereoView::Right) return *asRight;
    if (!scale) throw check.diagnose();
    const std::string option = check.diagnose().choices[0].flags[0];
    result.fits = false;
    result.notes.push_back(fmt::format(
        "divided by {}, the ground truth does not fit the pair, so no error is reported against it{}", *scale,
        option.starts_with("--truth-scale") ? "; the images suggest " + option : ""));
    return encodings[0];
  }
  // A preview is stretched to end at 255, which can bring it within a few percent of a data set's scale.
  if (!scale && stored.type == StoredGroundTruth::Type::Byte &&
      std::ranges::max(stored.values.values<float>()) == 255)
    throw check.diagnose("its values end at 255");
  if (check.showsScaleOf(*best)) {
    result.fits = true;
  } else if (best->isImplied) {
    result.notes.emplace_back(
        "the pair's disparities are too small to check the ground truth's scale against");
  } else {
    throw AmbiguousInput(
        "the pair's disparities are too small to tell its scale, which --truth-scale DIVISOR would give",
        {withoutGroundTruth()});
  }
  return *best;
}

// The images decide. The file's name decides only where the two views' maps would be alike.
void requireLeftView(std::optional<StereoView> shown, const Source& source) {
  if (shown ? shown == StereoView::Left : !namedLikeRightView(source.folder / source.name())) return;
  throw AmbiguousInput(fmt::format("{} the right view's ground truth; name the left view's with --truth",
                                   shown ? "its depth edges show that it is" : "it is named like"),
                       {withoutGroundTruth()});
}

}  // namespace

GroundTruth readGroundTruth(Source& source, const Views& views, std::optional<double> scale,
                            const std::optional<Calibration>& calibration) {
  StoredGroundTruth stored = readStoredGroundTruth(source, views.left);
  const GroundTruthCheck check(stored, views);
  GroundTruth truth{stored.values};
  const DisparityEncoding chosen =
      chooseEncoding(stored, encodingsOf(stored, source, scale, calibration), check, scale, truth);
  if (truth.fits != false) requireLeftView(check.viewOf(chosen), source);
  if (!chosen.description.empty())
    truth.notes.push_back(fmt::format("the ground truth is {}{}", chosen.description,
                                      truth.fits == true ? ", which fits the pair" : ""));
  std::int64_t holes = 0;
  const std::span values(truth.disparities.data<float>(), truth.disparities.size());
  for (float& value : values) {
    const auto disparity = static_cast<float>(chosen.disparity(value));
    holes += std::isfinite(value) && std::isnan(disparity) ? 1 : 0;
    value = disparity;
  }
  if (std::ranges::all_of(values, [](float value) { return std::isnan(value); }))
    throw InputError("none of its pixels has a known disparity");
  if (stored.type == StoredGroundTruth::Type::Float && holes > 0)
    truth.notes.push_back(
        fmt::format("{} pixels of the ground truth are taken as unknown, since they hold a marker for holes, "
                    "such as 0 or -1",
                    holes));
  return truth;
}

GroundTruthFacts describeGroundTruth(const Array& truth) {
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
