// Colours and small widgets that every view shares.
#pragma once

#include <QColor>
#include <QLabel>
#include <string>

#include "profiling/pictures/colour_map.h"

class QAbstractButton;
class QListView;
class QTableView;

namespace ks::ui {

inline QColor toQt(Rgb colour) { return {colour[0], colour[1], colour[2]}; }
inline QColor variantColour(const std::string& variant) { return toQt(colourOfVariant(variant)); }
inline QColor withAlpha(QColor colour, int alpha) {
  colour.setAlpha(alpha);
  return colour;
}
/// Markup for one entry of a legend: a dot, and plain text.
QString legendKey(Rgb colour, const QString& meaning);

/// Compact rows, of which one is selected at a time.
void setUpAsList(QTableView& table);
/// For a dock: it takes any size, and shortens its names in the middle.
void setUpAsList(QListView& list, const QString& name, const QString& accessibleName);
/// The height at which a list shows its rows, up to `maxRows` of them.
int heightOfRows(const QListView& list, int maxRows);

/// Shows its text as it is, never as markup. Unless it wraps, what does not fit is left to its tool tip.
QLabel* plainLabel(const QString& text = {}, bool wraps = false);
QLabel* mutedLabel(const QString& text = {}, bool wraps = false);
QLabel* headingLabel(const QString& text = {});
void enlarge(QWidget* widget, double factor);

/// Its text without the mark of its menu key.
QString spokenText(const QAction& action);
/// A push button that does what the action does, and follows its text and state.
QAbstractButton* buttonFor(QAction* action);
/// A context menu. `position` is in the widget.
void popUp(QWidget* widget, const QList<QAction*>& actions, QPoint position);

}  // namespace ks::ui
