#include "ui/counters/memory_diagram.h"

#include <QPainter>
#include <QPainterPath>

#include "profiling/model/wording.h"
#include "ui/models/text.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

QString bytesText(double bytes) {
  return qt(formatBytes(static_cast<std::size_t>(std::fmin(std::fmax(bytes, 0), 1e18))));
}

}  // namespace

MemoryDiagram::MemoryDiagram() {
  setObjectName("memory-diagram");
  setAccessibleName(tr("Traffic through L1, L2 and DRAM"));
  setToolTip(
      tr("Each level is filled as far as it is busy. Arrows to the left are reads, and those to the right "
         "are writes."));
  setFixedHeight(5 * fontMetrics().height());
  setMinimumWidth(52 * fontMetrics().averageCharWidth());
}

void MemoryDiagram::setValues(const CounterValues& values, const QColor& colour) {
  const auto hits = [](const CounterValues::Value& percent) {
    return percent ? tr("%1% hits").arg(*percent, 0, 'f', 0) : QString();
  };
  const auto requested =
      values.globalBytes ? std::optional(*values.globalBytes + values.localBytes.value_or(0)) : std::nullopt;
  levels_ = {{tr("SMs"), {}, values.smPercent},
             {"L1", hits(values.l1HitPercent), values.l1Percent, requested, {}, true},
             {"L2", hits(values.l2HitPercent), values.l2Percent, values.l2ReadBytes, values.l2WriteBytes},
             {"DRAM", {}, values.dramPercent, values.dramReadBytes, values.dramWriteBytes}};
  colour_ = colour;
  mostBytes_ = 1;
  QStringList spoken;
  for (const Level& level : levels_) {
    mostBytes_ = std::max({mostBytes_, level.readBytes.value_or(0), level.writtenBytes.value_or(0)});
    spoken << level.name + " " + tr("%1% busy").arg(level.percent.value_or(0), 0, 'f', 0);
  }
  setAccessibleDescription(spoken.join(", "));
  setVisible(values.dramPercent || values.l2Percent);
  update();
}

void MemoryDiagram::paintLevel(QPainter& painter, const Level& level, const QRectF& box) const {
  QPainterPath outline;
  outline.addRoundedRect(box, 5, 5);
  painter.fillPath(outline, palette().base());
  painter.setClipPath(outline);
  const double idle = 1 - std::clamp(level.percent.value_or(0) / 100, 0.0, 1.0);
  painter.fillRect(box.adjusted(0, idle * box.height(), 0, 0), withAlpha(colour_, 110));
  painter.setClipping(false);
  painter.strokePath(outline, palette().color(QPalette::PlaceholderText));
  QStringList lines{level.name, level.percent ? tr("%1% busy").arg(*level.percent, 0, 'f', 0) : QString(),
                    level.detail};
  lines.removeAll("");
  painter.setPen(palette().color(QPalette::Text));
  painter.drawText(box, Qt::AlignCenter, lines.join('\n'));
}

void MemoryDiagram::paintArrow(QPainter& painter, double bytes, QLineF line, bool isBothWays,
                               Qt::Alignment side) const {
  const double half = 0.6 + (3 * std::clamp(bytes / mostBytes_, 0.0, 1.0));
  const double head = line.dx() > 0 ? 9 : -9;
  const QBrush ink = palette().placeholderText();
  const auto paintHead = [&](QPointF tip, double length) {
    QPainterPath path;
    path.addPolygon(QPolygonF{tip, tip + QPointF(-length, half + 3), tip + QPointF(-length, -half - 3)});
    painter.fillPath(path, ink);
  };
  paintHead(line.p2(), head);
  if (isBothWays) paintHead(line.p1(), -head);
  painter.fillRect(QRectF(line.p1() + QPointF(isBothWays ? head : 0, -half), line.p2() + QPointF(-head, half))
                       .normalized(),
                   ink);
  const double height = fontMetrics().height();
  const QRectF label(std::min(line.x1(), line.x2()) - 4, line.y1() + (side == Qt::AlignTop ? -height - 6 : 6),
                     std::abs(line.dx()) + 8, height);
  painter.setPen(palette().color(QPalette::WindowText));
  painter.drawText(label, Qt::AlignCenter, bytesText(bytes));
}

void MemoryDiagram::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  const QRectF area = QRectF(rect()).adjusted(1, 1, -1, -1);
  const double step = area.width() / static_cast<double>((2 * levels_.size()) - 1);
  const double middle = area.center().y();
  double left = area.left();
  for (const Level& level : levels_) {
    paintLevel(painter, level, {left, area.top(), step, area.height()});
    const double from = left - step + 4;
    const double to = left - 4;
    const double apart = level.isUndivided ? 0 : 8;
    if (level.readBytes)
      paintArrow(painter, *level.readBytes, {to, middle - apart, from, middle - apart}, level.isUndivided,
                 Qt::AlignTop);
    if (level.writtenBytes)
      paintArrow(painter, *level.writtenBytes, {from, middle + apart, to, middle + apart}, false,
                 Qt::AlignBottom);
    left += 2 * step;
  }
}

}  // namespace ks::ui
