#pragma once

#include <QIcon>
#include <functional>

#include "kernels/core/verdict.h"

namespace ks::ui {

/// Draws once for each key. Qt keeps a scaled copy of every pixmap that it paints, so new ones would pile up.
QPixmap keptPixmap(const QString& key, const std::function<QPixmap()>& draw);

/// One of resources/icons/actions.svg, by its id, in the theme's colour for text.
QIcon icon(const QString& name);
QIcon applicationIcon();
/// A tick, a cross or a dash on a coloured disc.
QIcon verdictIcon(Verdict verdict);
/// An upright bar of one colour.
QIcon swatchIcon(const QColor& colour);

}  // namespace ks::ui
