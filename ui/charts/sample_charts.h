// The Timing tab's charts of a case's samples, which it must have, and of its sweeps.
#pragma once

#include "profiling/analysis/sweep.h"
#include "ui/charts/chart.h"
#include "ui/widgets/case_view.h"

namespace ks::ui {

void drawDistribution(Chart& chart, const Selection& selection);
/// In the order taken.
void drawSequence(Chart& chart, const Case& row);
/// With the size from which the GPU wins. `before` is the baseline's, and may have no curves.
void drawSweep(Chart& chart, const Sweep& sweep, const Sweep& before);

}  // namespace ks::ui
