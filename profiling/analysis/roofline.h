// Cases against their device's peak bandwidth and compute. docs/measuring.md gives the method.
#pragma once

#include "profiling/model/run_folder.h"

namespace ks {

struct Roofline {
  struct Point {
    const Case* row;
    double intensity;  ///< FLOP/byte
    double rate;       ///< FLOP/s
    bool isMeasured;   ///< by hardware counters; otherwise the counts are the textbook algorithm's
  };

  double operationsPerSecond = 0, bytesPerSecond = 0;
  std::vector<Point> points;  ///< of every case on the same device; none if the case itself has no place
  /// Where the case stands, or why it has no place.
  std::string sentence;
  bool isMeasured = false;
  /// Where its FLOPs and bytes come from.
  std::string method{};

  static Roofline around(const Run& run, const Case& row);
  double roofAt(double intensity) const { return std::min(operationsPerSecond, bytesPerSecond * intensity); }
};

}  // namespace ks
