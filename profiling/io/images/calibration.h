#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kernels/core/calibration.h"

namespace ks {

inline constexpr double kVirtualKittiBaseline = 0.532725;

struct CalibrationFile {
  std::string format;
  Calibration camera;         ///< its baseline is 0 if the file gives none
  double width = 0;           ///< of the images that it is for; 0 if it does not say
  bool statesUnit = true;     ///< OpenCV's baseline is in the unit that the chessboard was measured in
  bool isTransposed = false;  ///< the file has the principal point in the camera matrix's last row
};

/// Reads a calibration from Middlebury, KITTI, Virtual KITTI, Cityscapes, OpenCV, ROS or a K.txt. `grey`
/// chooses KITTI's cameras 0 and 1 instead of 2 and 3. Throws InputError.
CalibrationFile readCalibration(std::string_view text, bool grey);
/// ROS has a file for each camera, and only the right one's holds the baseline.
CalibrationFile joinCameras(CalibrationFile left, const CalibrationFile& right);
/// Replaces the file's baseline with `given`, if there is one. Throws InputError unless the baseline is then
/// known in metres.
void settleBaseline(CalibrationFile& file, std::optional<double> given);

}  // namespace ks
