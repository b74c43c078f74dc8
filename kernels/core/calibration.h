#pragma once

#include "kernels/core/array.h"

namespace ks {

/// Of a rectified pair, whose arrays hold it as `calibration` [5] float64, in this order.
struct Calibration {
  double focal = 0;  ///< in pixels, as are the principal point and `doffs`
  double cx = 0;
  double cy = 0;
  double doffs = 0;     ///< how far the right image's principal point lies to the right of the left's
  double baseline = 0;  ///< in metres

  double depthAt(double disparity) const { return focal * baseline / (disparity + doffs); }
  double disparityAt(double depth) const { return focal * baseline / depth - doffs; }

  static constexpr const char* kDefault =
      "a focal length of the image's width, a central principal point and a baseline of 0.1 m";

  /// The pair's own, or the default.
  static Calibration of(const Arrays& pair) {
    if (pair.contains("calibration")) {
      const auto values = pair.at("calibration").values<double>();
      return {values[0], values[1], values[2], values[3], values[4]};
    }
    const auto width = static_cast<double>(pair.at("left").dim(1));
    return {width, (width - 1) / 2, static_cast<double>(pair.at("left").dim(0) - 1) / 2, 0, 0.1};
  }
  Array toArray() const { return Array::of<double>({5}, {focal, cx, cy, doffs, baseline}); }
};

}  // namespace ks
