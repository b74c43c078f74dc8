#include "ui/pictures/image_tools.h"

#include "ui/widgets/icons.h"
#include "ui/widgets/style.h"

namespace ks::ui {

void followMouse(const PanelOf<ImageScene>& part, const std::function<void(Spot)>& clicked,
                 const std::function<void(Spot)>& hovered) {
  SceneWidget* view = part.panel->view();
  view->setCursor(Qt::CrossCursor);
  for (const auto& [signal, action] :
       {std::pair(&SceneWidget::clicked, clicked), {&SceneWidget::hovered, hovered}}) {
    QObject::connect(view, signal, view, [view, scene = part.scene, action](QPointF position) {
      action(scene->toImage(view->viewSize(), position.x(), position.y()));
    });
  }
}

void arrangeSix(QGridLayout& grid, const std::array<QWidget*, 6>& parts, bool wideImages, bool differs) {
  const int columns = wideImages ? 2 : 3;
  int place = 0;
  for (const int part : wideImages ? std::array{0, 1, 3, 4, 2, 5} : std::array{0, 1, 2, 3, 4, 5}) {
    grid.removeWidget(parts.at(part));
    const int span = part == 2 && !differs ? 2 : 1;
    grid.addWidget(parts.at(part), place / columns, place % columns, wideImages ? 1 : span,
                   wideImages ? span : 1);
    ++place;
  }
  parts.back()->setVisible(differs);
  grid.setHorizontalSpacing(10);
  for (int i = 0; i < 3; ++i) {
    grid.setColumnStretch(i, i < columns ? 1 : 0);
    grid.setRowStretch(i, i < 6 / columns ? 1 : 0);
  }
}

QSpinBox* numberPicker(const QString& name, const QString& label) {
  auto* box = new QSpinBox;
  box->setObjectName(name);
  box->setAccessibleName(label);
  box->setPrefix(label + " ");
  return box;
}

QPushButton* worstErrorButton(const QString& name) {
  auto* button = new QPushButton(icon("target"), Panel::tr("Go to the worst error"));
  button->setObjectName(name);
  return button;
}

void offerWorstError(QPushButton& button, bool exists) {
  button.setEnabled(exists);
  button.setToolTip(
      exists ? Panel::tr("The element whose error against float64 is the largest relative to its tolerance")
             : Panel::tr("There is no error to go to"));
}

QLabel* readout(const QString& name) {
  QLabel* label = plainLabel();
  label->setObjectName(name);
  label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  return label;
}

}  // namespace ks::ui
