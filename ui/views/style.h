// Colours and small widgets that every view shares.
#pragma once

#include <QColor>
#include <QIcon>
#include <QLabel>
#include <string>

#include "kernels/api/verdict.h"
#include "profiling/results/colour_map.h"

class QTableView;

namespace ks::ui {

void applyStyle();

inline QColor toQt(Rgb colour) { return {colour[0], colour[1], colour[2]}; }
inline QColor variantColour(const std::string& variant) { return toQt(colourOfVariant(variant)); }
/// Markup for one entry of a legend: a dot, and plain text.
QString legendKey(Rgb colour, const QString& meaning);
/// Says what the mouse does in a cloud, beginning with what a click does, if anything.
QLabel* cloudHint(const QString& click = {});
/// A tick, a cross or a dash on a coloured disc.
QIcon verdictIcon(Verdict verdict);

/// Compact rows, of which one is selected at a time.
void setUpAsList(QTableView& table);

/// Shows its text as it is, never as markup.
QLabel* plainLabel(const QString& text = {}, bool wraps = false);
QLabel* mutedLabel(const QString& text = {}, bool wraps = false);
QLabel* headingLabel(const QString& text = {});

}  // namespace ks::ui
