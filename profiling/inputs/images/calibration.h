#pragma once

#include <string>
#include <string_view>

namespace ks {

/// Of a rectified pair. Depth is focal * baseline / (disparity + doffs).
struct Calibration {
  std::string format;
  double focal = 0;  ///< in pixels, as are the principal point and `doffs`
  double cx = 0;
  double cy = 0;
  double doffs = 0;
  double baseline = 0;  ///< in metres
  double width = 0;     ///< of the images that it is for; 0 if it does not say
};

/// Middlebury's calib.txt, or one of KITTI's, where `grey` chooses cameras 0 and 1 over 2 and 3. Throws
/// InputError.
Calibration readCalibration(std::string_view text, bool grey);

}  // namespace ks
