#pragma once

#include <QActionGroup>
#include <QSlider>
#include <QToolBar>

#include "profiling/io/facts.h"
#include "ui/models/job.h"
#include "ui/scene/cloud_scene.h"
#include "ui/widgets/panel.h"

namespace ks::ui {

/// The controls of linked panels of a cloud: point size, shading, axes, standard views, the up axis, fit and
/// saving; and picking in them. The look is remembered, and is the same for all clouds.
class CloudTools : public QToolBar {
  Q_OBJECT

 public:
  using Part = const PanelOf<CloudScene>*;

  /// `subject` is what is saved. The parts that are `apart` have a camera of their own, and only take the
  /// look.
  CloudTools(const QString& name, QWidget* subject, std::vector<Part> parts,
             const std::vector<Part>& apart = {});

  /// Makes a click pick a point of the cloud.
  void allowPicking();
  /// Adds a switch that takes the dots off the cloud.
  void allowHidingDots(const QString& text);
  /// Of the input, whose origin is added to coordinates. It drops the picked point.
  void setFacts(const InputFacts* facts);
  /// Rings it and gives its coordinates, after the words.
  void pick(const Position& point, const QString& words);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void addViews();
  void addUpAxes(QMenu* menu);
  void nameSideViews(UpAxis upAxis);
  QAction* addSwitch(const QString& name, const QString& text);
  void applyLook();
  void paintOverlay(QPainter& painter, Part part) const;

  std::vector<Part> parts_, all_;
  QSlider* size_ = new QSlider(Qt::Horizontal);
  QAction *shading_, *axes_, *copy_;
  QAction* dots_ = nullptr;
  QList<QAction*> sideViews_;
  QActionGroup* upAxes_ = new QActionGroup(this);
  QWidget* subject_;
  std::array<double, 3> origin_{};
  std::optional<Position> picked_;
  QString pickedWords_, coordinates_;
  Job picking_{this, Job::kPicture};
};

}  // namespace ks::ui
