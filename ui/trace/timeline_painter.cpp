#include "ui/trace/timeline_painter.h"

#include <array>
#include <cmath>
#include <utility>

#include "profiling/model/wording.h"
#include "ui/models/text.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

using Kind = Event::Kind;

constexpr int kNewLabelsPerPaint = 24;
constexpr int kLongestLabel = 80;
constexpr double kMinLabelled = 26;
constexpr int kThin = 5;
constexpr QRgb kInk = 0xFF16191D;
constexpr QRgb kHighlight = 0xFFD5301A;
// All are light enough for dark text, in either theme.
constexpr std::array<QRgb, 8> kRanges{0xFFF3D08A, 0xFFB5DDB0, 0xFFE6BBD4, 0xFFA8DBD6,
                                      0xFFF2BFA0, 0xFFCDC3EA, 0xFFDDDD9A, 0xFFD8C4AE};
constexpr std::array<QRgb, 4> kKernels{0xFF7DBDF0, 0xFF9CCBF2, 0xFF6CAAE4, 0xFF8FB4EE};
constexpr std::array<QRgb, 3> kCalls{0xFFC3C9D1, 0xFFB1B9C4, 0xFFD0D4DA};

QRgb colourOf(const Event& event) {
  if (event.kind == Kind::Kernel || event.kind == Kind::Graph)
    return kKernels.at(event.name % kKernels.size());
  if (event.isGpuWork()) return event.kind == Kind::Copy ? 0xFFF0A640 : 0xFFC99AE0;
  if (event.kind == Kind::Mark) return 0xFF7A828C;
  return event.kind == Kind::Call ? kCalls.at(event.name % kCalls.size())
                                  : kRanges.at(event.name % kRanges.size());
}

// Opaque, since Qt hands each tall translucent line to its threads, which takes far longer than drawing it.
QColor faintOn(const QColor& paper, const QColor& ink) {
  const auto mix = [](int from, int to) { return from + (to - from) / 9; };
  return {mix(paper.red(), ink.red()), mix(paper.green(), ink.green()), mix(paper.blue(), ink.blue())};
}

// With as many digits as a multiple of `step` needs.
QString roundTime(double nanoseconds, double step, double largest) {
  const int unit = std::clamp(static_cast<int>(std::log10(std::max(largest, 1.0)) / 3), 0, 3);
  const double scale = std::pow(1000, unit);
  return QString::number(nanoseconds / scale + 0.0, 'f',
                         std::max(0, -static_cast<int>(std::floor(std::log10(step / scale) + 1e-6)))) +
         std::array{" ns", " µs", " ms", " s"}.at(unit);
}

}  // namespace

bool TimelinePainter::paint(QPainter& painter, int scrolled) {
  const QRect span = spanBox();
  paintBackground(painter, span);
  if (timeline_.lines.empty()) return true;
  labelsLeft_ = kNewLabelsPerPaint;
  gutter_ = gutter();
  lineHeight_ = lineHeight();
  thin_ = QImage(static_cast<int>(timeline_.view.width), 1, QImage::Format_ARGB32_Premultiplied);
  thin_.fill(0);
  paintRuler(painter);
  const Trace& trace = *timeline_.trace;
  const TimeView& view = timeline_.view;
  const std::size_t first = scrolled / lineHeight();
  for (std::size_t i = first; i < timeline_.lines.size(); ++i) {
    const int y = rulerHeight() + static_cast<int>(i) * lineHeight() - scrolled;
    if (y > paper_.height()) break;
    painter.setClipRect(0, rulerHeight(), paper_.width(), paper_.height());
    paintTitle(painter, i, y, i == first);
    if (const auto [lane, row] = timeline_.lines[i]; row != TimelineLine::kHeading)
      forEachPiece(trace.within(trace.lanes[lane], row, view.between(0, view.width)), view,
                   [&](const Piece& piece) { paintPiece(painter, piece, y); });
    paintThinBoxes(painter, y);
  }
  painter.setClipRect(gutter(), 0, paper_.width(), paper_.height());
  if (!span.isEmpty()) {
    const QColor highlight = paper_.palette().highlight().color();
    painter.fillRect(span.left(), 0, span.width(), rulerHeight(), withAlpha(highlight, 28));
    for (const int x : {span.left(), span.right()}) painter.fillRect(x, 0, 1, span.height(), highlight);
  }
  painter.setClipRect(gutter(), rulerHeight(), paper_.width(), paper_.height());
  paintSelection(painter, scrolled);
  return labelsLeft_ >= 0;
}

QRect TimelinePainter::spanBox() const {
  if (!timeline_.span) return {};
  const TimeView& view = timeline_.view;
  const auto xOf = [&](std::int64_t time) {
    return gutter() + static_cast<int>(std::clamp(view.xOf(time), -2.0, view.width + 2));
  };
  return {QPoint(xOf(timeline_.span->start), 0), QPoint(xOf(timeline_.span->end), paper_.height())};
}

// Each pixel once, since a large screen takes milliseconds to fill.
void TimelinePainter::paintBackground(QPainter& painter, QRect span) const {
  const QColor base = paper_.palette().base().color();
  span &= paper_.rect().adjusted(gutter(), 0, 0, 0);
  for (const QRect& rest : QRegion(paper_.rect()) - span) painter.fillRect(rest, base);
  if (!span.isEmpty()) painter.fillRect(span, faintOn(base, paper_.palette().highlight().color()));
}

// Far into a trace, the gutter gives a round time, and the ticks count from it.
void TimelinePainter::paintRuler(QPainter& painter) const {
  const TimeView& view = timeline_.view;
  const double length = view.right - view.left;
  const double step =
      std::max(roundStep(length * 14 * paper_.fontMetrics().averageCharWidth() / view.width), 1.0);
  const double coarse = std::pow(10, std::ceil(std::log10(length)));
  const double base = view.left > 20 * length ? std::floor(view.left / coarse) * coarse : 0;
  const QColor ink = paper_.palette().text().color();
  painter.fillRect(0, 0, paper_.width(), rulerHeight(), paper_.palette().window());
  painter.setPen(ink);
  if (base > 0)
    painter.drawText(QRect(0, 0, gutter() - 6, rulerHeight()), Qt::AlignRight | Qt::AlignVCenter,
                     roundTime(base, coarse, base) + " +");
  for (int i = 0; i < 100; ++i) {
    const double time = (std::ceil((view.left - base) / step) + i) * step;
    if (base + time > view.right) break;
    const int x = gutter() + static_cast<int>(view.xOf(base + time));
    painter.fillRect(x, 0, 1, rulerHeight(), faintOn(paper_.palette().window().color(), ink));
    painter.fillRect(x, rulerHeight(), 1, paper_.height(), faintOn(paper_.palette().base().color(), ink));
    painter.drawText(QRect(x + 4, 0, 200, rulerHeight()), Qt::AlignVCenter,
                     roundTime(time, step, view.right - base));
  }
}

void TimelinePainter::paintTitle(QPainter& painter, std::size_t line, int y, bool isFirst) const {
  const auto [index, row] = timeline_.lines[line];
  const Lane& lane = timeline_.trace->lanes[index];
  const QColor ink = paper_.palette().text().color();
  QFont font = paper_.font();
  font.setBold(row == TimelineLine::kHeading);
  painter.setFont(font);
  painter.setPen(ink);
  if (row == TimelineLine::kHeading) {
    painter.fillRect(0, y, paper_.width(), lineHeight(), paper_.palette().window());
    painter.drawText(QRect(4, y, paper_.width(), lineHeight()), Qt::AlignVCenter, qt(lane.owner).left(200));
    return;
  }
  if (row == 0) painter.fillRect(0, y, paper_.width(), 1, faintOn(paper_.palette().base().color(), ink));
  if (row == 0 || isFirst)
    painter.drawText(QRect(14, y, gutter() - 18, lineHeight()), Qt::AlignVCenter,
                     painter.fontMetrics().elidedText(qt(lane.title), Qt::ElideMiddle, gutter() - 18));
}

const QPixmap* TimelinePainter::labelOf(const Event& event) {
  if (const QPixmap* known = labels_.object(event.name)) return known;
  if (--labelsLeft_ < 0) return nullptr;
  const QString text = qt(timeline_.trace->labelOf(event)).left(kLongestLabel);
  const QSize size(paper_.fontMetrics().horizontalAdvance(text) + 1, lineHeight() - 1);
  QPixmap label(size * paper_.devicePixelRatioF());
  label.setDevicePixelRatio(paper_.devicePixelRatioF());
  label.fill(Qt::transparent);
  {
    QPainter painter(&label);
    painter.setFont(paper_.font());
    painter.setPen(kInk);
    painter.drawText(QRect({}, size), Qt::AlignVCenter, text);
  }
  labels_.insert(event.name, new QPixmap(label), qsizetype{4} * label.width() * label.height());
  return labels_.object(event.name);
}

void TimelinePainter::paintThinBoxes(QPainter& painter, int y) {
  if (!std::exchange(hasThin_, false)) return;
  for (int line = 1; line < lineHeight_; ++line) painter.drawImage(gutter_, y + line, thin_);
  thin_.fill(0);
}

void TimelinePainter::paintPiece(QPainter& painter, const Piece& piece, int y) {
  // A fold takes the colour of a match, if one of its first few events is one.
  const auto sample = piece.events.first(std::min<std::size_t>(piece.events.size(), 64));
  const auto shown = std::ranges::find_if(
      sample, [&](const Event& event) { return timeline_.matches.empty() || timeline_.matches[event.name]; });
  const int from = static_cast<int>(std::max(piece.from, 0.0));
  const int width = std::max(static_cast<int>(std::min(piece.to, timeline_.view.width + 2)) - from, 1);
  const QRect box(gutter_ + from, y + 1, width > kThin ? width - 1 : width, lineHeight_ - 1);
  const bool isMatch = shown != sample.end();
  const QRgb colour = isMatch ? colourOf(*shown) : paper_.palette().window().color().rgb();
  if (width < kMinLabelled && !(isMatch && timeline_.isAlsoLaunched(*shown))) {
    // Darker, if it is too thin for its colour to show.
    const int room = std::clamp(thin_.width() - from, 0, box.width());
    if (room > 0)
      std::fill_n(reinterpret_cast<QRgb*>(thin_.bits()) + from, room,
                  isMatch && width <= kThin ? colour - (colour >> 3U & 0x1F1F1FU) : colour);
    hasThin_ = true;
    return;
  }
  painter.fillRect(box, colour);
  if (!isMatch) return;
  if (timeline_.isAlsoLaunched(*shown)) painter.fillRect(box.adjusted(0, box.height() - 3, 0, 0), kHighlight);
  if (const QPixmap* label = width >= kMinLabelled ? labelOf(*shown) : nullptr) {
    const int room = static_cast<int>((width - 6) * label->devicePixelRatio());
    painter.drawPixmap(box.topLeft() + QPoint(3, 0), *label,
                       QRect(0, 0, std::min(room, label->width()), label->height()));
  }
}

// Outlines, which show however narrow the events are, and a line from one to the other.
void TimelinePainter::paintSelection(QPainter& painter, int scrolled) const {
  if (timeline_.selected == kNoEvent) return;
  const TimeView& view = timeline_.view;
  QList<QPointF> starts;
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(QColor(kHighlight), 2));
  painter.setBrush(Qt::NoBrush);
  for (const auto index : {timeline_.selected, timeline_.trace->events[timeline_.selected].link}) {
    if (index == kNoEvent) continue;
    const Event& event = timeline_.trace->events[index];
    const double y = rulerHeight() + static_cast<double>(timeline_.lineOf(index)) * lineHeight() - scrolled;
    const auto xOf = [&](std::int64_t time, double margin) {
      return gutter() + std::clamp(view.xOf(time), -margin, view.width + margin);
    };
    painter.drawRect(
        QRectF(QPointF(xOf(event.start, 9), y), QPointF(xOf(event.end, 9), y + lineHeight() + 1)));
    starts << QPointF(xOf(event.start, 2e4), y + lineHeight() / 2.0);
  }
  painter.setPen(QPen(QColor(kHighlight), 1));
  if (starts.size() == 2) painter.drawLine(starts[0], starts[1]);
}

}  // namespace ks::ui
