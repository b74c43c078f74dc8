// The charts that stand beside an op's maps.
#pragma once

#include "profiling/pictures/maps.h"
#include "profiling/report/chart.h"

namespace ks {

/// The score of each disparity at a pixel, and the ground truth.
ChartModel matchingCurveChart(const MapSet& set, double x, double y, const std::string& variant);
/// The error against float64 and the tolerance, by the activation's input.
ChartModel errorsByInputChart(const MapSet& set, const std::string& variant);
/// One row of one layer.
ChartModel rowChart(const StoredMap& map, std::int64_t layer, std::int64_t row, const std::string& variant);

}  // namespace ks
