#pragma once

#include <QIcon>

#include "kernels/api/verdict.h"

namespace ks::ui {

/// One of resources/icons/actions.svg, by its id, in the theme's colour for text.
QIcon icon(const QString& name);
QIcon applicationIcon();
/// A tick, a cross or a dash on a coloured disc.
QIcon verdictIcon(Verdict verdict);
/// An upright bar of one colour.
QIcon swatchIcon(const QColor& colour);

}  // namespace ks::ui
