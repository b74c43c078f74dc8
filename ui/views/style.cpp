#include "ui/views/style.h"

#include <QApplication>
#include <QPainter>
#include <map>

namespace ks::ui {

void applyStyle() { QApplication::setStyle("Fusion"); }

QColor variantColour(const std::string& variant) {
  static std::map<std::string, QRgb> colours{{"reference", 0x8A8F98},
                                             {"reference-cpu", 0xB8A98F},
                                             {"cuda-basic", 0x56B4E9},
                                             {"cuda", 0x009E73},
                                             {"cpu", 0xE69F00}};
  static std::size_t owned = 0;
  constexpr std::array<QRgb, 6> kForOwn{0xCC79A7, 0x0072B2, 0xD55E00, 0x882255, 0x999933, 0x6A5ACD};
  if (!colours.contains(variant)) colours[variant] = kForOwn.at(owned++ % kForOwn.size());
  return QColor::fromRgb(colours.at(variant));
}

QIcon verdictIcon(Verdict verdict) {
  QPixmap pixmap(64, 64);
  pixmap.fill(Qt::transparent);
  QPainter painter(&pixmap);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  const QRgb otherwise = isFailure(verdict) ? 0xD0402B : 0x9AA0A8;
  painter.setBrush(QColor::fromRgb(isRight(verdict) ? 0x1A9163 : otherwise));
  painter.drawEllipse(2, 2, 60, 60);
  painter.setPen(QPen(Qt::white, 8, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  if (isRight(verdict)) {
    painter.drawPolyline(QPolygon({{18, 33}, {28, 43}, {46, 23}}));
  } else if (isFailure(verdict)) {
    painter.drawLines(QList<QLine>{{21, 21, 43, 43}, {21, 43, 43, 21}});
  } else {
    painter.drawLine(19, 32, 45, 32);
  }
  QIcon icon(pixmap);
  icon.addPixmap(pixmap, QIcon::Selected);
  return icon;
}

QLabel* plainLabel(const QString& text, bool wraps) {
  auto* label = new QLabel(text);
  label->setTextFormat(Qt::PlainText);
  label->setWordWrap(wraps);
  // A long name is cut off; it must not widen the window.
  label->setMinimumWidth(1);
  return label;
}

QLabel* mutedLabel(const QString& text, bool wraps) {
  QLabel* label = plainLabel(text, wraps);
  QPalette palette = label->palette();
  QColor colour = palette.color(QPalette::WindowText);
  colour.setAlpha(165);
  palette.setColor(QPalette::WindowText, colour);
  label->setPalette(palette);
  return label;
}

QLabel* headingLabel(const QString& text) {
  QLabel* label = plainLabel(text);
  QFont font = label->font();
  font.setBold(true);
  label->setFont(font);
  return label;
}

QString legendKey(Rgb colour, const QString& meaning) {
  return QString("<span style='color:%1'>●</span>&nbsp;%2 &nbsp; ")
      .arg(toQt(colour).name(), meaning.toHtmlEscaped());
}

QLabel* cloudHint(const QString& click) {
  const QString moves = QObject::tr("Drag to turn, right-drag to pan, scroll to zoom, double-click to fit");
  QLabel* hint = mutedLabel(click.isEmpty() ? moves : click + ". " + moves);
  hint->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  hint->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  return hint;
}

}  // namespace ks::ui
