#include "ui/pictures/cloud_tools.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMenu>
#include <QToolButton>
#include <cmath>

#include "ui/models/settings.h"
#include "ui/pictures/cloud_overlay.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/saver.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

// Until then, a cloud says how.
bool hasBeenMoved = false;

}  // namespace

CloudTools::CloudTools(const QString& name, QWidget* subject, std::vector<Part> parts,
                       const std::vector<Part>& apart)
    : parts_(std::move(parts)),
      all_(parts_),
      copy_(new QAction(icon("copy"), tr("&Copy the picked point's coordinates"), this)) {
  all_.insert(all_.end(), apart.begin(), apart.end());
  setObjectName(name + "-tools");
  setIconSize({16, 16});
  setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
  size_->setObjectName(name + "-point-size");
  size_->setAccessibleName(tr("Point size"));
  size_->setRange(-2, 6);
  size_->setPageStep(2);
  size_->setFixedWidth(70);
  connect(size_, &QSlider::valueChanged, this, [this](int size) {
    remembered().setValue("cloud/size", size);
    applyLook();
  });
  addWidget(mutedLabel(tr("Point size") + " "));
  addWidget(size_);
  shading_ = addSwitch("shading", tr("Depth shading"));
  axes_ = addSwitch("axes", tr("Axes and scale"));
  addViews();
  addAction(icon("fit"), tr("Fit the cloud"), QKeySequence("Ctrl+0"), parts_[0]->panel->view(),
            &SceneWidget::resetView);
  addAction(icon("picture"), tr("Save the picture…"), subject,
            [subject] { Saver::of(subject).savePicture(subject); });
  for (auto* button : findChildren<QToolButton*>()) button->setFocusPolicy(Qt::TabFocus);

  copy_->setEnabled(false);
  connect(copy_, &QAction::triggered, this, [this] { QGuiApplication::clipboard()->setText(coordinates_); });
  for (const Part part : all_) {
    SceneWidget* view = part->panel->view();
    view->setOverlay([this, part](QPainter& painter) { paintOverlay(painter, part); });
    view->addActions({shading_, axes_, copy_});
    connect(view, &SceneWidget::viewMoved, this, [] { hasBeenMoved = true; });
  }
}

QAction* CloudTools::addSwitch(const QString& name, const QString& text) {
  QAction* action = addAction(icon(name), text);
  action->setObjectName(objectName() + "-" + name);
  action->setCheckable(true);
  connect(action, &QAction::triggered, this, [this, name](bool on) {
    remembered().setValue("cloud/" + name, on);
    applyLook();
  });
  return action;
}

void CloudTools::addViews() {
  struct View {
    QString name;
    double azimuth, elevation;
  };
  auto* menu = new QMenu(tr("Standard views"), this);
  menu->setIcon(icon("views"));
  for (const View& view : {View{tr("&Oblique"), Orbit().azimuth, Orbit().elevation},
                           {tr("From &above"), 270, 90},
                           {tr("Along &x"), 180, 0},
                           {tr("Along &y"), 270, 0},
                           {tr("Against x"), 0, 0},
                           {tr("Against y"), 90, 0},
                           {tr("From &below"), 270, -90}}) {
    menu->addAction(view.name, QKeySequence(QString("Alt+%1").arg(menu->actions().size() + 1)), this,
                    [this, view] {
                      Orbit& orbit = parts_[0]->scene->orbit();
                      orbit.azimuth = view.azimuth;
                      orbit.elevation = view.elevation;
                      emit parts_[0]->panel->view()->viewMoved();
                    });
  }
  addAction(menu->menuAction());
  static_cast<QToolButton*>(widgetForAction(menu->menuAction()))->setPopupMode(QToolButton::InstantPopup);
  for (const Part part : parts_) part->panel->view()->addAction(menu->menuAction());
}

void CloudTools::showEvent(QShowEvent* event) {
  QToolBar::showEvent(event);
  const QSignalBlocker appliedBelow(size_);
  size_->setValue(remembered().value("cloud/size", 0).toInt());
  shading_->setChecked(remembered().value("cloud/shading", true).toBool());
  axes_->setChecked(remembered().value("cloud/axes", true).toBool());
  applyLook();
}

void CloudTools::applyLook() {
  for (const Part part : all_) {
    part->scene->setLook({std::pow(1.3, size_->value()), shading_->isChecked()});
    part->panel->view()->refresh();
  }
}

void CloudTools::allowPicking() {
  for (const Part part : parts_) {
    SceneWidget* view = part->panel->view();
    view->setCursor(Qt::CrossCursor);
    connect(view, &SceneWidget::clicked, this, [this, part, view](QPointF at) {
      if (!part->scene->points()) return;
      picking_.start(
          [this, at, points = part->scene->points(),
           projection = Projection(part->scene->orbit(), view->viewSize())](const Progress& /*progress*/) {
            const auto index = projection.pointAt(at.x(), at.y(), points);
            return [this, point = index ? positionsIn(points)[*index] : Position{NAN}] { pick(point, {}); };
          });
    });
  }
}

void CloudTools::setFacts(const InputFacts* facts) {
  origin_ = facts != nullptr && facts->cloud ? facts->cloud->origin : CloudFacts::Point{};
  picking_.cancel();
  pick({NAN}, {});
}

void CloudTools::pick(const Position& point, const QString& words) {
  picked_ = std::isnan(point[0]) ? std::nullopt : std::optional(point);
  QStringList numbers;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    // Six digits of the view, and as many more as its distance from zero takes up.
    const double value = origin_.at(axis) + point.at(axis);
    const double ratio = std::abs(value) / parts_[0]->scene->orbit().radius;
    numbers << QString::number(value, 'g', 6 + static_cast<int>(std::log10(std::clamp(ratio, 1.0, 1e9))));
  }
  coordinates_ = numbers.join(' ');
  pickedWords_ =
      picked_ ? words + QString("x %1,  y %2,  z %3").arg(numbers[0], numbers[1], numbers[2]) : QString();
  copy_->setEnabled(picked_.has_value());
  for (const Part part : parts_) {
    part->panel->view()->setAccessibleDescription(pickedWords_);
    part->panel->view()->update();
  }
}

void CloudTools::paintOverlay(QPainter& painter, Part part) const {
  const Size size = part->panel->view()->viewSize();
  if (axes_->isChecked()) paintAxesAndScale(painter, part->scene->orbit(), size);
  if (picked_ && std::ranges::count(parts_, part) > 0)
    paintPickedPoint(painter, part->scene->orbit(), size, *picked_, pickedWords_);
  if (!hasBeenMoved && part == parts_[0] && part->panel->view()->underMouse())
    paintHint(painter, size, tr("Click to pick, drag to turn, right-drag to pan, scroll to zoom"));
}

}  // namespace ks::ui
