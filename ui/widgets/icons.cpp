#include "ui/widgets/icons.h"

#include <QApplication>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <QPixmapCache>
#include <QSvgRenderer>

namespace ks::ui {
namespace {

QPixmap blank(QSize size) {
  QPixmap pixmap(size);
  pixmap.fill(Qt::transparent);
  return pixmap;
}

class TintedIcon : public QIconEngine {
 public:
  explicit TintedIcon(QString name) : name_(std::move(name)) {}

  QIconEngine* clone() const override { return new TintedIcon(name_); }

  void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State state) override {
    painter->drawPixmap(rect, pixmap(rect.size() * painter->device()->devicePixelRatioF(), mode, state));
  }

  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State /*state*/) override {
    const QColor colour = QApplication::palette().color(
        mode == QIcon::Disabled ? QPalette::Disabled : QPalette::Active,
        mode == QIcon::Selected ? QPalette::HighlightedText : QPalette::WindowText);
    const QString key = QString("icon %1 %2 %3").arg(name_, colour.name()).arg(size.width());
    return keptPixmap(key, [&] {
      QPixmap pixmap = blank(size);
      QPainter painter(&pixmap);
      QSvgRenderer(QString(":/icons/actions.svg")).render(&painter, name_, pixmap.rect());
      painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
      painter.fillRect(pixmap.rect(), colour);
      return pixmap;
    });
  }

 private:
  QString name_;
};

QPixmap verdictMark(Verdict verdict) {
  QPixmap pixmap = blank({64, 64});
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
  return pixmap;
}

QIcon keptIcon(const QString& key, const std::function<QPixmap()>& draw) {
  const QPixmap pixmap = keptPixmap(key, draw);
  QIcon icon(pixmap);
  icon.addPixmap(pixmap, QIcon::Selected);
  return icon;
}

}  // namespace

QPixmap keptPixmap(const QString& key, const std::function<QPixmap()>& draw) {
  QPixmap pixmap;
  if (!QPixmapCache::find(key, &pixmap)) {
    pixmap = draw();
    QPixmapCache::insert(key, pixmap);
  }
  return pixmap;
}

QIcon icon(const QString& name) { return QIcon(new TintedIcon(name)); }

QIcon applicationIcon() {
  QIcon icon;
  QSvgRenderer drawing(QString(":/icons/kernelscope.svg"));
  for (const int side : {16, 32, 64, 192}) {
    QPixmap pixmap = blank({side, side});
    {
      QPainter painter(&pixmap);
      drawing.render(&painter);
    }
    icon.addPixmap(pixmap);
  }
  return icon;
}

QIcon verdictIcon(Verdict verdict) {
  return keptIcon(QString("verdict %1").arg(static_cast<int>(verdict)), [&] { return verdictMark(verdict); });
}

QIcon swatchIcon(const QColor& colour) {
  return keptIcon("swatch " + colour.name(), [&] {
    QPixmap swatch(16, 48);
    swatch.fill(colour);
    return swatch;
  });
}

}  // namespace ks::ui
