// Compares a ground truth, in each encoding that it may have, with the disparities that the two images show.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "profiling/io/images/pair_matches.h"
#include "profiling/io/images/stored_ground_truth.h"

namespace ks {

/// The image whose pixels a disparity map is aligned with.
enum class StereoView : std::uint8_t { Left, Right };

/// The choice that opens the pair with no ground truth.
AmbiguousInput::Choice withoutGroundTruth();

class GroundTruthCheck {
 public:
  /// Both must outlive the check.
  GroundTruthCheck(const StoredGroundTruth& stored, const Views& views);

  bool hasEnoughMatches() const;
  /// The encoding that fits the matches best, or null if none fits. A later one must be clearly better than
  /// an earlier one.
  const DisparityEncoding* bestOf(const std::vector<DisparityEncoding>& encodings, StereoView view) const;
  /// False if even the largest disparities are so small that a wrong scale would fit as well.
  bool showsScaleOf(const DisparityEncoding& encoding) const;
  /// Which view the map belongs to. The two views' maps agree on most pixels, so this matches only those
  /// where they would differ, beside depth edges and on steep slopes. Nothing if there are too few such
  /// pixels.
  std::optional<StereoView> viewOf(const DisparityEncoding& encoding) const;
  /// Why no encoding fits, and what could be done. `cause` is given if some other scale would fit.
  AmbiguousInput diagnose(
      const std::string& cause = "it does not fit the pair at the scale of any data set") const;

 private:
  /// One pixel's disparity according to the ground truth, and according to the images.
  struct Sample {
    double decoded;
    double matched;
  };

  double valueAt(std::int64_t pixel) const { return stored_.values.data<float>()[pixel]; }
  double toleranceAt(double disparity) const;
  std::vector<Sample> samplesOf(const DisparityEncoding& encoding, StereoView view) const;
  static std::vector<Sample> nearest(std::vector<Sample> samples);
  std::optional<double> errorOf(const DisparityEncoding& encoding, StereoView view = StereoView::Left) const;
  bool fitsBetterRescaled(const std::vector<Sample>& samples) const;
  double suggestedDivisor() const;

  const StoredGroundTruth& stored_;
  const Views& views_;
  std::vector<PairMatch> matches_;
};

}  // namespace ks
