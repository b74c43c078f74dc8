#include "ui/pictures/cloud_tools.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMenu>
#include <QToolButton>
#include <cmath>

#include "ui/models/settings.h"
#include "ui/pictures/cloud_colours.h"
#include "ui/pictures/cloud_overlay.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/saver.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

// Until then, a cloud says how.
bool hasBeenMoved = false;

// As "+z".
UpAxis parseUpAxis(const QString& name) {
  const auto axis = QString("xyz").indexOf(name.right(1));
  return name.size() == 2 && axis >= 0 ? UpAxis{static_cast<int>(axis), name[0] == '-' ? -1.0F : 1.0F}
                                       : UpAxis();
}

QString rememberedUpAxis() { return remembered().value("cloud/up", "+z").toString(); }

}  // namespace

CloudTools::CloudTools(const QString& name, QWidget* subject, std::vector<Part> parts,
                       const std::vector<Part>& apart)
    : parts_(std::move(parts)),
      all_(parts_),
      copy_(new QAction(icon("copy"), tr("&Copy the picked point's coordinates"), this)),
      subject_(subject) {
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
  auto* menu = new QMenu(tr("Standard views, and the up axis"), this);
  menu->setIcon(icon("views"));
  for (const View& view : {View{tr("&Oblique"), Orbit().azimuth, Orbit().elevation},
                           {tr("From &above"), 270, 90},
                           {{}, 180, 0},
                           {{}, 270, 0},
                           {{}, 0, 0},
                           {{}, 90, 0},
                           {tr("From &below"), 270, -90}}) {
    menu->addAction(view.name, QKeySequence(QString("Alt+%1").arg(menu->actions().size() + 1)), this,
                    [this, view] {
                      Orbit& orbit = parts_[0]->scene->orbit();
                      orbit.azimuth = view.azimuth * (view.name.isEmpty() ? orbit.upAxis.sign : 1);
                      orbit.elevation = view.elevation;
                      emit parts_[0]->panel->view()->viewMoved();
                    });
  }
  sideViews_ = menu->actions().sliced(2, 4);
  nameSideViews({});
  addUpAxes(menu);
  addAction(menu->menuAction());
  static_cast<QToolButton*>(widgetForAction(menu->menuAction()))->setPopupMode(QToolButton::InstantPopup);
  for (const Part part : parts_) part->panel->view()->addAction(menu->menuAction());
}

void CloudTools::nameSideViews(UpAxis upAxis) {
  for (int view = 0; view < sideViews_.size(); ++view) {
    const QChar axis = QString("xyz").at((upAxis.axis + 1 + (view % 2)) % 3);
    sideViews_[view]->setText((view < 2 ? tr("Along &%1") : tr("Against %1")).arg(axis));
  }
}

void CloudTools::addUpAxes(QMenu* menu) {
  menu->addSeparator();
  QMenu* axes = menu->addMenu(tr("&Up axis"));
  for (const QString name : {"+z", "-z", "+y", "-y", "+x", "-x"}) {
    QAction* action = upAxes_->addAction(axes->addAction(name, this, [this, name] {
      remembered().setValue("cloud/up", name);
      applyLook();
    }));
    action->setObjectName(objectName() + "-up" + name);
    action->setData(name);
    action->setCheckable(true);
  }
}

void CloudTools::allowHidingDots(const QString& text) {
  dots_ = new QAction(icon("dots"), text, this);
  dots_->setObjectName(objectName() + "-dots");
  dots_->setCheckable(true);
  dots_->setChecked(true);
  connect(dots_, &QAction::triggered, this, &CloudTools::applyLook);
  insertAction(shading_, dots_);
  widgetForAction(dots_)->setFocusPolicy(Qt::TabFocus);
  for (const Part part : parts_) part->panel->view()->addAction(dots_);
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
  const QString upName = rememberedUpAxis();
  const UpAxis upAxis = parseUpAxis(upName);
  const bool turns = parts_[0]->scene->look().upAxis != upAxis;
  for (QAction* action : upAxes_->actions()) action->setChecked(action->data() == upName);
  nameSideViews(upAxis);
  for (const Part part : all_) {
    part->scene->setLook({std::pow(1.3, size_->value()), shading_->isChecked(), upAxis,
                          dots_ == nullptr || dots_->isChecked()});
    part->panel->view()->refresh();
  }
  if (!turns) return;
  for (CloudColours* colours : subject_->findChildren<CloudColours*>()) colours->askForRedraw();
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
