// A ground-truth file's values as they are stored, and the ways in which data sets mean them.
#pragma once

#include <functional>
#include <optional>

#include "kernels/core/calibration.h"
#include "profiling/io/source.h"

namespace ks {

struct StoredGroundTruth {
  enum class Type : std::uint8_t { Float, Byte, Word, OtherInteger, Colour };
  Array values;  ///< [H,W] float32. A colour is R × 65536 + G × 256 + B
  Type type;
  /// It is a PFM with a range of both positive and negative values, as cameras that converge give. In any
  /// other file, a value of the wrong sign marks a hole.
  bool hasBothSigns = false;
  bool isNegated =
      false;  ///< the disparities are stored as a flow to the left, as FlyingThings3D's subset has them
};

/// From an image or an array of the left image's size. Throws InputError.
StoredGroundTruth readStoredGroundTruth(Source& source, const Array& left);
/// Throws InputError unless that is the left image's size.
void requireSameSize(std::int64_t width, std::int64_t height, const Array& left);

struct DisparityEncoding {
  std::string description;  ///< follows "the ground truth is"; blank for disparities as they are
  std::function<double(double)> disparity;  ///< NaN where it is unknown
  bool isImplied = false;  ///< by the file's name and type, for a pair that cannot confirm it
};

DisparityEncoding dividedBy(const StoredGroundTruth& stored, double divisor, const char* whose = nullptr);
/// The encodings that the file may have, with the likeliest first. The user's `scale`, if given, replaces the
/// data sets' scales.
std::vector<DisparityEncoding> encodingsOf(const StoredGroundTruth& stored, const Source& source,
                                           std::optional<double> scale,
                                           const std::optional<Calibration>& calibration);

}  // namespace ks
