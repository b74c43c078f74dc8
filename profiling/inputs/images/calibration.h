#pragma once

#include <string>
#include <string_view>

#include "kernels/api/calibration.h"

namespace ks {

struct CalibrationFile {
  std::string format;
  Calibration camera;
  double width = 0;  ///< of the images that it is for; 0 if it does not say
};

/// Middlebury's calib.txt, or one of KITTI's, where `grey` chooses cameras 0 and 1 over 2 and 3. Throws
/// InputError.
CalibrationFile readCalibration(std::string_view text, bool grey);

}  // namespace ks
