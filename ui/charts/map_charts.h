// The charts that stand beside an op's maps.
#pragma once

#include "profiling/pictures/maps.h"
#include "ui/charts/chart.h"

namespace ks::ui {

/// The score of each disparity at a pixel, and the true one.
void drawMatchingCurve(Chart& chart, const MapSet& set, double x, double y, const std::string& variant);
/// The error against float64 and the tolerance, by the activation's input.
void drawErrorsByInput(Chart& chart, const MapSet& set, const std::string& variant);
/// One row of one layer.
void drawRow(Chart& chart, const StoredMap& map, std::int64_t layer, std::int64_t row,
             const std::string& variant);

}  // namespace ks::ui
