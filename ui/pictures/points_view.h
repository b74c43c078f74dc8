#pragma once

#include <QPushButton>

#include "profiling/pictures/points.h"
#include "ui/pictures/cloud_colours.h"
#include "ui/pictures/cloud_tools.h"
#include "ui/pictures/result_view.h"
#include "ui/widgets/icons.h"

namespace ks::ui {

/// An output of a user's op in its cloud: the reference's beside the kernel's, and the errors where there are
/// any.
class PointsView : public ResultView {
  Q_OBJECT

 public:
  PointsView();
  Showing read(const Run& run, const Case& reference, const Case& kernel) override;
  void goToError() override;
  QString reportCaption(const Panel& panel) const override;

 private:
  void present(const DrawnPoints& drawn, const InputFacts* facts, const Case& kernel);
  void showOutput();
  void showSide(const PanelOf<CloudScene>& target, const QString& title,
                const PointArrays::Output& side) const;
  const DrawnPoints::Output& output() const { return drawn_.outputs.at(output_->currentIndex()); }

  std::shared_ptr<Orbit> orbit_ = std::make_shared<Orbit>();
  PanelOf<CloudScene> reference_{"points-reference", orbit_};
  PanelOf<CloudScene> kernel_{"points-kernel", orbit_};
  PanelOf<CloudScene> errors_{"points-errors", orbit_};
  QComboBox* output_ = new QComboBox;
  QLabel* legend_ = new QLabel;
  CloudColours* colours_ = new CloudColours("points-colours", /*underDots=*/true);
  CloudTools* tools_ = new CloudTools("points", this, {&reference_, &kernel_, &errors_});
  QPushButton* error_ = new QPushButton(icon("target"), tr("Go to the worst error"));
  DrawnPoints drawn_;
  bool atError_ = false;
  QString variant_;  ///< empty when the reference is shown alone
};

}  // namespace ks::ui
