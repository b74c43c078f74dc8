#include "ui/widgets/panel.h"

#include <QBoxLayout>
#include <cmath>

#include "ui/widgets/icons.h"
#include "ui/widgets/saver.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

constexpr int kRampWidth = 72;

}  // namespace

Panel::Panel(const QString& name, std::unique_ptr<Scene> scene)
    : view_(new SceneWidget(std::move(scene))),
      title_(headingLabel()),
      low_(mutedLabel()),
      ramp_(new QLabel),
      high_(mutedLabel()) {
  view_->setObjectName(name);
  ramp_->setObjectName(name + "-colour-bar");
  ramp_->setFixedSize(kRampWidth, 10);
  ramp_->setScaledContents(true);
  title_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  auto* header = new QHBoxLayout;
  header->setSpacing(4);
  header->addWidget(title_, 1);
  for (auto* part : {low_, ramp_, high_}) header->addWidget(part);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(3);
  layout->addLayout(header);
  layout->addWidget(view_, 1);
  view_->addAction(icon("fit"), tr("&Fit"), view_, &SceneWidget::resetView);
  view_->addAction(icon("picture"), tr("&Save this picture…"), this,
                   [this] { Saver::of(this).savePicture(this); });
  view_->setAccessibleName(name);
  // Panels share their row equally, whatever their titles say.
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
}

QString Panel::caption() const {
  return low_->isHidden()
             ? title_->text()
             : tr("%1; %2 (dark) to %3").arg(title_->text(), low_->text().simplified(), high_->text());
}

void Panel::describe(const QString& title, const std::optional<ColourMap>& colours, const QString& unit,
                     const QString& quantity) {
  title_->setText(title);
  view_->setAccessibleName(title);
  view_->refresh();
  for (auto* part : {low_, ramp_, high_}) part->setVisible(colours.has_value());
  if (!colours) return;
  const auto number = [](float value) {
    return std::abs(value) >= 100 && std::abs(value) < 1e6F ? QString::number(value, 'f', 0)
                                                            : QString::number(value, 'g', 2);
  };
  low_->setText(
      (quantity + (colours->logarithmic ? tr(" log") : QString()) + "  " + number(colours->low)).trimmed());
  high_->setText((number(colours->high) + " " + unit).trimmed());
  ramp_->setPixmap(keptPixmap(QString("ramp %1").arg(static_cast<int>(colours->ramp)), [&] {
    QImage ramp(kRampWidth, 1, QImage::Format_RGB32);
    const ColourMap alongTheBar{colours->ramp, 0, kRampWidth - 1};
    for (int x = 0; x < kRampWidth; ++x) ramp.setPixelColor(x, 0, toQt(alongTheBar(static_cast<float>(x))));
    return QPixmap::fromImage(ramp);
  }));
}

}  // namespace ks::ui
