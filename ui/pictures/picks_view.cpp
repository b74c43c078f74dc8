#include "ui/pictures/picks_view.h"

#include <QBoxLayout>
#include <algorithm>
#include <cmath>

#include "profiling/analysis/answer.h"
#include "profiling/model/wording.h"
#include "ui/models/text.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

constexpr Rgb kPick{255, 176, 46};
constexpr Rgb kLatest{255, 255, 255};
constexpr Rgb kFirstBad{60, 230, 60};
constexpr int kFrameMs = 70;

QString count(std::int64_t number) { return qt(formatCount(number)); }

}  // namespace

PicksView::PicksView() : stepText_(plainLabel()) {
  legend_->setObjectName("picks-legend");
  legend_->setTextFormat(Qt::RichText);
  legend_->setWordWrap(true);
  step_->setObjectName("picks-step");
  step_->setAccessibleName(tr("Picks shown"));
  stepText_->setObjectName("picks-step-text");
  stepText_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  play_->setObjectName("picks-replay");
  play_->setCheckable(true);
  error_->setObjectName("picks-error");
  connect(error_, &QPushButton::clicked, this, &PicksView::goToError);
  tools_->allowPicking();
  tools_->allowHidingDots(tr("Show the picks"));
  connect(step_, &QSlider::valueChanged, this, &PicksView::showStep);
  connect(step_, &QSlider::actionTriggered, this, [this] { play_->setChecked(false); });
  connect(colours_, &QComboBox::activated, this, &PicksView::showStep);
  connect(play_, &QPushButton::toggled, this, &PicksView::play);
  // The replay starts at one pick a frame, since the early picks are the most informative, and then speeds
  // up.
  connect(&clock_, &QTimer::timeout, this, [this] {
    step_->setValue(step_->value() + 1 + step_->value() / 16);
    if (step_->value() == step_->maximum()) play_->setChecked(false);
  });

  auto* panels = new QHBoxLayout;
  panels->setSpacing(10);
  for (auto* panel : {reference_.panel, kernel_.panel, difference_.panel}) panels->addWidget(panel, 1);
  linkViews({reference_.panel->view(), kernel_.panel->view(), difference_.panel->view()});
  auto* replay = new QHBoxLayout;
  replay->addWidget(error_);
  replay->addWidget(play_);
  replay->addWidget(step_, 1);
  replay->addWidget(stepText_);
  replay->addWidget(colours_);
  auto* footer = new QHBoxLayout;
  footer->addWidget(legend_, 1);
  footer->addWidget(tools_);
  auto* layout = new QVBoxLayout(this);
  layout->setSpacing(3);
  layout->addLayout(panels, 1);
  layout->addLayout(replay);
  layout->addLayout(footer);
}

ResultView::Showing PicksView::read(const Run& run, const Case& reference, const Case& kernel) {
  return [this, &kernel, picks = Picks::load(run, reference, kernel), facts = inputOf(run, kernel)] {
    present(picks, facts, kernel);
  };
}

void PicksView::present(const Picks& picks, const InputFacts* facts, const Case& kernel) {
  const bool sameProblem =
      !atError_ && picks.cloud().points == picks_.cloud().points && picks.steps() == picks_.steps();
  if (std::exchange(atError_, false) || picks.cloud().points != picks_.cloud().points)
    *orbit_ = Orbit::fitting(picks.cloud().points);
  tools_->setFacts(facts);
  picks_ = picks;
  const Picks::Moment end = picks_.after(picks_.steps());
  orbit_->include(end.firstBad);  // early picks are a cloud's far points
  colours_->setCloud(picks_.cloud().points, picks_.cloud().colours, picks_.cloud().intensity);
  error_->setVisible(picks_.badStep() >= 0 && picks_.badStep() < picks_.steps());
  variant_ = kernel.isReference() ? QString() : qt(kernel.variant);
  kernel_.panel->setVisible(!kernel.isReference());
  difference_.panel->setVisible(end.stepsThatDiffer > 0);
  if (!sameProblem) {
    const QSignalBlocker shownBelow(step_);
    play_->setChecked(false);
    step_->setRange(1, static_cast<int>(picks_.steps()));
    step_->setPageStep(std::max(step_->maximum() / 20, 1));
    step_->setValue(step_->maximum());
    // The label gets its final width now, or the slider would move while it is dragged.
    stepText_->setMinimumWidth(
        fontMetrics().horizontalAdvance(tr("pick %1 of %1").arg(count(picks_.steps()))) + 6);
  }
  showStep();
}

// Both sides' picks of that step are then the latest, and so are marked.
void PicksView::goToError() {
  if (error_->isHidden()) return;
  play_->setChecked(false);
  step_->setValue(static_cast<int>(picks_.badStep()) + 1);
  const Picks::Moment now = picks_.after(step_->value());
  atError_ = true;
  if (now.firstBad.dim(0) > 0) {
    const Position bad = positionsIn(now.firstBad)[0];
    orbit_->closeIn(bad, Orbit::fitting(picks_.cloud().points).radius / 3);
    orbit_->include(now.latestReference);
    tools_->pick(bad, tr("At step %1, %2 picks ").arg(picks_.badStep()).arg(variant_));
  }
  showStep();
}

QString PicksView::reportCaption(const Panel& panel) const {
  if (&panel != difference_.panel) return panel.caption();
  return panel.caption() +
         ". Blue points were picked only by the reference, and red ones only by the kernel; green is the "
         "first bad step";
}

void PicksView::play(bool playing) {
  play_->setText(playing ? tr("Pause") : tr("Replay"));
  if (!playing) {
    clock_.stop();
    return;
  }
  if (step_->value() == step_->maximum()) step_->setValue(1);
  clock_.start(kFrameMs);
}

void PicksView::showStep() {
  const Picks::Moment now = picks_.after(step_->value());

  const float size = dotSizeFor(now.reference.dim(0));
  const Dots missed{now.onlyReference, kOnlyReference, size + 1.5F};
  const Dots extra{now.onlyKernel, kOnlyKernel, size + 1.5F};
  const Dots firstBad{now.firstBad, kFirstBad, size + 7, /*inFront=*/true};
  const auto latest = [&](const Array& pick) { return Dots{pick, kLatest, size + 4, /*inFront=*/true}; };

  colours_->draw(reference_, tr("Reference"),
                 {{now.reference, kPick, size}, missed, latest(now.latestReference)});
  if (!variant_.isEmpty()) {
    colours_->draw(kernel_, tr("Kernel: %1").arg(variant_),
                   {{now.kernel, kPick, size}, extra, latest(now.latestKernel), firstBad});
  }
  QString legend = legendKey(kPick, tr("%1 picked").arg(count(now.reference.dim(0))));
  if (!difference_.panel->isHidden()) {
    colours_->draw(difference_, tr("Steps that differ: %1").arg(count(now.stepsThatDiffer)),
                   {missed, extra, firstBad});
    legend += legendKey(kOnlyReference, tr("%1 only in the reference").arg(count(now.onlyReference.dim(0)))) +
              legendKey(kOnlyKernel, tr("%1 only in the kernel").arg(count(now.onlyKernel.dim(0))));
    if (now.firstBad.dim(0) > 0) legend += legendKey(kFirstBad, tr("the first bad step"));
  } else if (!variant_.isEmpty()) {
    legend += tr("No difference: every step picks the same point.");
  }
  legend_->setText(legend);
  stepText_->setText(tr("pick %1 of %2").arg(count(step_->value()), count(picks_.steps())));
}

}  // namespace ks::ui
