#include "ui/views/style.h"

#include <QApplication>
#include <QHeaderView>
#include <QPainter>
#include <QTableView>

namespace ks::ui {

void applyStyle() { QApplication::setStyle("Fusion"); }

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

void setUpAsList(QTableView& table) {
  table.setSelectionBehavior(QAbstractItemView::SelectRows);
  table.setSelectionMode(QAbstractItemView::SingleSelection);
  table.setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
  table.setAlternatingRowColors(true);
  table.setShowGrid(false);
  table.setWordWrap(false);
  table.setTabKeyNavigation(false);
  table.verticalHeader()->hide();
  table.verticalHeader()->setDefaultSectionSize(table.fontMetrics().height() + 7);
  table.horizontalHeader()->setStretchLastSection(true);
  table.horizontalHeader()->setHighlightSections(false);
  table.horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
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
