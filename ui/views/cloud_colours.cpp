#include "ui/views/cloud_colours.h"

namespace ks::ui {

CloudColours::CloudColours(const QString& name) {
  setObjectName(name);
  setAccessibleName(tr("What the cloud is coloured by"));
  setSizeAdjustPolicy(QComboBox::AdjustToContents);
}

void CloudColours::setCloud(const Array& points, const Array& colours, const Array& intensity,
                            bool preferOwn) {
  const QString before = points == points_ ? currentText() : QString();
  points_ = points;
  heights_ = heightColours(points);
  clear();
  choices_ = {{{}, heights_, tr("height")}};
  addItem(tr("Colour by height"));
  if (intensity) {
    const ColourMap bar{Ramp::Depth, percentile(intensity.values<float>(), 0.02),
                        percentile(intensity.values<float>(), 0.98)};
    choices_.push_back({bar.paint(intensity.reshaped({intensity.size(), 1})), bar, tr("intensity")});
    addItem(tr("Colour by intensity"));
  }
  if (colours) {
    choices_.push_back({colours, {}, {}});
    addItem(tr("The file's colours"));
  }
  if (preferOwn && colours) setCurrentIndex(count() - 1);
  setCurrentText(before);
  setVisible(count() > 1);
}

void CloudColours::draw(const PanelOf<CloudScene>& target, const QString& title,
                        const std::vector<Dots>& dots) const {
  const Choice& choice = choices_.at(currentIndex());
  target.scene->show(points_, heights_, dots, choice.colours);
  target.panel->describe(title, choice.bar, {}, choice.quantity);
}

}  // namespace ks::ui
