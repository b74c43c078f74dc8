#include "ui/pictures/cloud_overlay.h"

#include <QRegularExpression>
#include <cmath>

#include "profiling/model/wording.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

constexpr QRgb kInk = 0xE4E7EC;

void paintLabel(QPainter& painter, const QRect& room, Qt::Alignment where, const QString& text) {
  const int flags = static_cast<int>(where) | Qt::TextWordWrap;
  painter.setPen(Qt::NoPen);
  painter.setBrush(withAlpha(Qt::black, 190));
  painter.drawRoundedRect(painter.fontMetrics().boundingRect(room, flags, text).adjusted(-6, -3, 6, 3), 3, 3);
  painter.setPen(QColor(kInk));
  painter.drawText(room, flags, text);
}

}  // namespace

void paintAxesAndScale(QPainter& painter, const Orbit& orbit, Size size) {
  constexpr double kArm = 20;
  constexpr std::array<QRgb, 3> kColours{0xF08A5D, 0x8FD694, 0x7DBDF0};
  if (size.width < 170 || size.height < 110) return;
  const auto [back, right, up] = orbit.axes();
  const QPointF origin(kArm + 16, size.height - kArm - 16);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (std::abs(back.at(axis)) > 0.98) continue;  // seen end on
    const QPointF arm(kArm * right.at(axis), -kArm * up.at(axis));
    const QPointF name = origin + arm * (1 + 8 / std::hypot(arm.x(), arm.y()));
    painter.setPen(QPen(QColor(kColours.at(axis)), 1.6, Qt::SolidLine, Qt::RoundCap));
    painter.drawLine(origin, origin + arm);
    painter.drawText(QRectF(name - QPointF(10, 11), QSizeF(20, 20)), Qt::AlignCenter,
                     QString("xyz").at(static_cast<int>(axis)));
  }
  const double perUnit = Projection(orbit, size).pixelsPerUnit();
  const double units = roundStep(32 / perUnit);
  const QPointF end(size.width - 12, size.height - 12);
  const QPointF start = end - QPointF(units * perUnit, 0);
  painter.setPen(QPen(QColor(kInk), 1));
  painter.drawPolyline(QPolygonF{start - QPointF(0, 4), start, end, end - QPointF(0, 4)});
  painter.drawText(QRectF(start - QPointF(20, 24), end + QPointF(20, -2)), Qt::AlignHCenter | Qt::AlignBottom,
                   QString::number(units));
}

void paintPickedPoint(QPainter& painter, const Orbit& orbit, Size size, const Position& point,
                      const QString& text) {
  painter.setBrush(Qt::NoBrush);
  if (const auto place = Projection(orbit, size).of(point);
      place.depth > 0 && std::abs(place.x) + std::abs(place.y) < 1e5) {
    for (const auto& pen : {QPen(Qt::black, 3.5), QPen(Qt::white, 1.5)}) {
      painter.setPen(pen);
      painter.drawEllipse(QPointF(place.x, place.y), 10, 10);
    }
  }
  // No line breaks between an axis and its number.
  paintLabel(painter, QRect(12, 9, size.width - 24, size.height), Qt::AlignTop,
             QString(text).replace(QRegularExpression(R"((?<=\b[xyz]) )"), QChar(QChar::Nbsp)));
}

void paintHint(QPainter& painter, Size size, const QString& text) {
  paintLabel(painter, QRect(90, 0, size.width - 180, size.height - 9), Qt::AlignBottom | Qt::AlignHCenter,
             text);
}

}  // namespace ks::ui
