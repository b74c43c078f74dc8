#include "ui/pictures/points_view.h"

#include <QBoxLayout>

#include "profiling/analysis/answer.h"
#include "profiling/model/wording.h"
#include "profiling/pictures/stored.h"
#include "ui/models/text.h"
#include "ui/widgets/style.h"

namespace ks::ui {

PointsView::PointsView() {
  legend_->setObjectName("points-legend");
  legend_->setTextFormat(Qt::RichText);
  legend_->setWordWrap(true);
  output_->setObjectName("points-output");
  output_->setAccessibleName(tr("Output"));
  output_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  error_->setObjectName("points-error");
  connect(error_, &QPushButton::clicked, this, &PointsView::goToError);
  for (QComboBox* box : std::array<QComboBox*, 2>{output_, colours_})
    connect(box, &QComboBox::activated, this, &PointsView::showOutput);
  tools_->allowPicking();
  tools_->allowHidingDots(tr("Show the output's points"));

  auto* panels = new QHBoxLayout;
  panels->setSpacing(10);
  for (auto* panel : {reference_.panel, kernel_.panel, errors_.panel}) panels->addWidget(panel, 1);
  linkViews({reference_.panel->view(), kernel_.panel->view(), errors_.panel->view()});
  auto* controls = new QHBoxLayout;
  controls->addWidget(output_);
  controls->addWidget(error_);
  controls->addWidget(legend_, 1);
  controls->addWidget(colours_);
  controls->addWidget(tools_);
  auto* layout = new QVBoxLayout(this);
  layout->setSpacing(3);
  layout->addLayout(panels, 1);
  layout->addLayout(controls);
}

ResultView::Showing PointsView::read(const Run& run, const Case& reference, const Case& kernel) {
  return [this, &kernel, drawn = DrawnPoints::load(run, reference, kernel), facts = inputOf(run, kernel)] {
    present(drawn, facts, kernel);
  };
}

void PointsView::present(const DrawnPoints& drawn, const InputFacts* facts, const Case& kernel) {
  if (std::exchange(atError_, false) || drawn.cloud.points != drawn_.cloud.points)
    *orbit_ = Orbit::fitting(drawn.cloud.points);
  drawn_ = drawn;
  tools_->setFacts(facts);
  colours_->setCloud(drawn_.cloud.points, drawn_.cloud.colours, drawn_.cloud.intensity);
  variant_ = kernel.isReference() ? QString() : qt(kernel.variant);
  kernel_.panel->setVisible(!kernel.isReference());
  const QString before = output_->currentText();
  output_->clear();
  for (const auto& each : drawn_.outputs) output_->addItem(qt(each.name));
  output_->setVisible(output_->count() > 1);
  output_->setCurrentIndex(static_cast<int>(drawn_.mostTelling()));
  error_->setVisible(output().hasErrors());
  if (!output().hasErrors()) output_->setCurrentText(before);
  showOutput();
}

void PointsView::goToError() {
  if (error_->isHidden()) return;
  if (!output().hasErrors()) output_->setCurrentIndex(static_cast<int>(drawn_.mostTelling()));
  // The reference's point comes first, since a wrong one may lie anywhere.
  const bool isMissing = output().kernel.missing.dim(0) > 0;
  if (const auto marked = positionsIn(isMissing ? output().kernel.missing : output().kernel.wrong);
      !marked.empty()) {
    atError_ = true;
    orbit_->closeIn(marked[0], Orbit::fitting(drawn_.cloud.points).radius / 8);
    tools_->pick(marked[0], (isMissing ? tr("%1 lacks the point at ") : tr("%1 is wrong at ")).arg(variant_));
  }
  showOutput();
}

QString PointsView::reportCaption(const Panel& panel) const {
  if (&panel != errors_.panel) return panel.caption();
  return panel.caption() + ". Red points are wrong in the kernel, and blue ones are only in the reference";
}

void PointsView::showSide(const PanelOf<CloudScene>& target, const QString& title,
                          const PointArrays::Output& side) const {
  const Dots dots{side.positions, TopView::kHighlight, dotSizeFor(side.positions.dim(0)), false,
                  output().coloursOf(side)};
  if (side.isOnCloud && side.values) {
    target.scene->show({side.positions, output().colours, side.values});
  } else {
    colours_->draw(target, title, {dots});
  }
  if (side.values) target.panel->describe(title, output().colours, {}, qt(output().name));
}

void PointsView::showOutput() {
  const DrawnPoints::Output& shown = output();
  const auto counted = [](const QString& words, std::int64_t number) {
    return words.arg(qt(formatCount(number)));
  };
  showSide(reference_, tr("Reference: %1").arg(qt(shown.name)), shown.reference);
  if (!variant_.isEmpty()) showSide(kernel_, tr("Kernel: %1").arg(variant_), shown.kernel);
  errors_.panel->setVisible(shown.hasErrors());
  const QString total = counted(tr("%1 points"), shown.kernel.count);
  QString legend = shown.kernel.values ? total + "&nbsp;&nbsp;&nbsp;" : legendKey(TopView::kHighlight, total);
  if (shown.hasErrors()) {
    const float size = dotSizeFor(std::max(shown.kernel.wrongCount, shown.kernel.missingCount)) + 1.5F;
    colours_->draw(errors_, tr("Errors"),
                   {{shown.kernel.missing, kOnlyReference, size + 2, /*inFront=*/true},
                    {shown.kernel.wrong, kOnlyKernel, size, /*inFront=*/true}});
    if (shown.kernel.wrongCount > 0)
      legend += legendKey(kOnlyKernel, counted(tr("%1 wrong"), shown.kernel.wrongCount));
    if (shown.kernel.missingCount > 0)
      legend += legendKey(kOnlyReference, counted(tr("%1 only in the reference"), shown.kernel.missingCount));
  } else if (!variant_.isEmpty()) {
    legend += tr("All are within tolerance.");
  }
  legend_->setText(legend);
}

}  // namespace ks::ui
