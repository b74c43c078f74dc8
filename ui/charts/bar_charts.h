// The Timing tab's charts of bars. Each hides its chart if it has no bars; the baseline's are ghosts.
#pragma once

#include "ui/charts/chart.h"
#include "ui/widgets/case_view.h"

namespace ks::ui {

/// The variants of the case's problem. A `narrow` chart has half of the width.
void drawVariants(Chart& chart, const Selection& selection, bool narrow);
/// The ways that the case was timed on a GPU.
void drawModes(Chart& chart, const Selection& selection);
/// Each of the case's stages, under the reference's.
void drawStages(Chart& chart, const Selection& selection);

/// The variant's own for the headline, and a paler one for any other mode.
QColor colourOf(const Case& row, const Series* series);

}  // namespace ks::ui
