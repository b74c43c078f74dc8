// What is painted over a cloud: its axes, a scale, and the picked point.
#pragma once

#include <QPainter>

#include "ui/scene/orbit.h"

namespace ks::ui {

/// In the lower corners. The scale is true at the focus.
void paintAxesAndScale(QPainter& painter, const Orbit& orbit, Size size);
/// At the bottom, between those.
void paintHint(QPainter& painter, Size size, const QString& text);
/// A ring on the point, and the text in the top corner.
void paintPickedPoint(QPainter& painter, const Orbit& orbit, Size size, const Position& point,
                      const QString& text);

}  // namespace ks::ui
