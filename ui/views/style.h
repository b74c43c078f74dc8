// Colours and small widgets that every view shares.
#pragma once

#include <QColor>
#include <QIcon>
#include <QLabel>
#include <string>

#include "kernels/api/verdict.h"
#include "ui/scene/colour_map.h"

namespace ks::ui {

void applyStyle();

inline QColor toQt(Rgb colour) { return {colour[0], colour[1], colour[2]}; }
/// One colour for each variant, from Okabe and Ito's and Tol's sets for colour-blind readers. The user's own
/// get theirs as they are first seen.
QColor variantColour(const std::string& variant);
/// Points of a cloud that only one side has.
inline constexpr Rgb kOnlyReference{70, 190, 255};
inline constexpr Rgb kOnlyKernel{255, 50, 110};
/// Markup for one entry of a legend: a dot, and plain text.
QString legendKey(Rgb colour, const QString& meaning);
/// Says what the mouse does in a cloud, beginning with what a click does, if anything.
QLabel* cloudHint(const QString& click = {});
/// A tick, a cross or a dash on a coloured disc.
QIcon verdictIcon(Verdict verdict);

/// Shows its text as it is, never as markup.
QLabel* plainLabel(const QString& text = {}, bool wraps = false);
QLabel* mutedLabel(const QString& text = {}, bool wraps = false);
QLabel* headingLabel(const QString& text = {});

}  // namespace ks::ui
