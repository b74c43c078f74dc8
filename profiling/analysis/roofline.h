// Cases against their device's two ceilings. docs/measuring.md gives the method.
#pragma once

#include "profiling/model/run_folder.h"

namespace ks {

struct Roofline {
  struct Point {
    const Case* row;
    double intensity;  ///< operations a byte
    double rate;       ///< operations a second
  };

  double operationsPerSecond = 0, bytesPerSecond = 0;
  std::vector<Point> points;  ///< of every case on the same device; none if the case itself has no place
  /// Where the case stands, or why it has no place.
  std::string sentence;

  static Roofline around(const Run& run, const Case& row);
  double roofAt(double intensity) const { return std::min(operationsPerSecond, bytesPerSecond * intensity); }
};

/// "2.51 TFLOP/s", from the unit "FLOP/s".
std::string formatRate(double perSecond, const std::string& unit);

}  // namespace ks
