#include "ui/pictures/cloud_colours.h"

namespace ks::ui {

CloudColours::CloudColours(const QString& name, bool underDots) : underDots_(underDots) {
  setObjectName(name);
  setAccessibleName(tr("What the cloud is coloured by"));
  setSizeAdjustPolicy(QComboBox::AdjustToContents);
  connect(this, &QComboBox::textActivated, this, [this](const QString& text) { preferred_ = text; });
}

void CloudColours::setCloud(const Array& points, const Array& colours, const Array& intensity) {
  clear();
  choices_ = {points ? Cloud::byHeight(points) : Cloud()};
  if (!underDots_) choices_[0].ramp.ramp = Ramp::Relief;
  addItem(tr("Colour by height"));
  if (intensity) {
    const auto sample = sampleOf(intensity);
    choices_.push_back(
        {points,
         {underDots_ ? Ramp::Depth : Ramp::Relief, percentile(sample, 0.02), percentile(sample, 0.98)},
         intensity});
    addItem(tr("Colour by intensity"));
  }
  if (colours) {
    choices_.push_back({points, {}, {}, colours});
    addItem(tr("The file's colours"));
  }
  if (!underDots_ && colours) setCurrentIndex(count() - 1);
  setCurrentText(preferred_);
  setVisible(count() > 1);
}

void CloudColours::askForRedraw() {
  if (!choices_.empty() && cloud().points) emit activated(currentIndex());
}

void CloudColours::draw(const PanelOf<CloudScene>& target, const QString& title,
                        const std::vector<Dots>& dots) const {
  Cloud shown = cloud();
  if (const UpAxis upAxis = target.scene->look().upAxis;
      currentIndex() == 0 && shown.points && upAxis != shown.upAxis) {
    shown = Cloud::byHeight(shown.points, upAxis);
    shown.ramp.ramp = cloud().ramp.ramp;
  }
  target.scene->show(shown, dots);
  target.panel->describe(title, shown.colours ? std::nullopt : std::optional(shown.ramp), {},
                         shown.values ? tr("intensity") : tr("height"));
}

}  // namespace ks::ui
