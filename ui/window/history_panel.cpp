#include "ui/window/history_panel.h"

#include <QEvent>

#include "profiling/report/history_chart.h"
#include "ui/models/text.h"
#include "ui/widgets/style.h"

namespace ks::ui {

HistoryPanel::HistoryPanel(const RunCatalogue& catalogue)
    : catalogue_(catalogue),
      title_(headingLabel()),
      previous_(addButton("history-previous", tr("The step before"), tr("The step before") + "  (Alt+Left)")),
      next_(addButton("history-next", tr("The step after"), tr("The step after") + "  (Alt+Right)")) {
  setObjectName("history");
  title_->setObjectName("history-title");
  previous_->setArrowType(Qt::LeftArrow);
  previous_->setShortcut(QKeySequence("Alt+Left"));
  next_->setArrowType(Qt::RightArrow);
  next_->setShortcut(QKeySequence("Alt+Right"));
  connect(previous_, &QToolButton::clicked, this, [this] { chooseStep(shown_ - 1); });
  connect(next_, &QToolButton::clicked, this, [this] { chooseStep(shown_ + 1); });
  buttons_->setSpacing(2);
  buttons_->addStretch();
  connect(addButton("history-diff", tr("Diff"), tr("Show what changed in the source at this step")),
          &QToolButton::clicked, changes_, &ChangesDialog::bringUp);
  asBaseline_ = addButton("history-baseline", tr("Baseline"), tr("Compare every run with this step"));
  asBaseline_->setCheckable(true);
  connect(asBaseline_, &QToolButton::clicked, this,
          [this](bool chosen) { emit baselineWanted(chosen ? folder_ : QString()); });
  connect(addButton("history-name", tr("Name…"), tr("Name this step, which also keeps it for good")),
          &QToolButton::clicked, this, [this] { emit nameWanted(folder_); });
  // Queued, since the chart is drawn anew for that step.
  connect(chart_, &Chart::rowChosen, this, &HistoryPanel::chooseStep, Qt::QueuedConnection);
  chart_->setMinimumSize(150, 90);
  chart_->setContentsMargins({});
  setMaximumHeight(260);
  QSizePolicy policy = sizePolicy();
  policy.setVerticalStretch(10);
  setSizePolicy(policy);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(2);
  layout->addWidget(title_);
  layout->addWidget(chart_, 1);
  layout->addLayout(buttons_);
  hide();
}

QToolButton* HistoryPanel::addButton(const char* name, const QString& text, const QString& tip) {
  auto* button = new QToolButton;
  button->setObjectName(name);
  button->setText(text);
  button->setToolTip(tip);
  buttons_->addWidget(button);
  return button;
}

QSize HistoryPanel::sizeHint() const { return {200, 12 * fontMetrics().height()}; }

void HistoryPanel::present(const QString& folder, const QString& kernel) {
  folder_ = folder;
  kernel_ = kernel;
  refresh();
}

void HistoryPanel::setBaseline(const QString& folder) {
  baseline_ = folder;
  refresh();
}

void HistoryPanel::chooseStep(int step) {
  const auto steps = catalogue_.stepsOf(kernel_.toStdString());
  if (step >= 0 && step < std::ssize(steps)) emit stepChosen(qt(steps[step]->folder.string()));
}

void HistoryPanel::refresh() {
  const std::string kernel = kernel_.toStdString();
  const auto runs = catalogue_.stepsOf(kernel);
  const auto indexOf = [&](const QString& folder) {
    const auto found = std::ranges::find(runs, toPath(folder), &RunSummary::folder);
    return found == runs.end() ? -1 : static_cast<int>(found - runs.begin());
  };
  shown_ = indexOf(folder_);
  setVisible(shown_ >= 0);
  if (shown_ < 0) return changes_->hide();
  std::vector<HistoryStep> steps;
  steps.reserve(runs.size());
  for (const RunSummary* run : runs)
    steps.push_back(
        {RunCatalogue::titleOfStep(*run, std::ssize(steps) + 1).toStdString(), *run->resultOf(kernel)});
  const int baseline = indexOf(baseline_);
  title_->setText(kernel_.section('/', -1) + ", " + qt(steps[shown_].title));
  chart_->setModel(historyChart(steps, shown_, baseline));
  chart_->canvas()->setAccessibleName(tr("Time and verdict at each step"));
  previous_->setEnabled(shown_ > 0);
  next_->setEnabled(shown_ + 1 < std::ssize(steps));
  asBaseline_->setChecked(baseline == shown_);
  const auto copyOf = [&](int step) { return step >= 0 ? std::optional(*runs[step]) : std::nullopt; };
  changes_->present({title_->text(), kernel, *runs[shown_], copyOf(shown_ - 1), copyOf(baseline)});
}

// A chart's marks keep the colours that they were made with.
void HistoryPanel::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange)
    QMetaObject::invokeMethod(this, &HistoryPanel::refresh, Qt::QueuedConnection);
}

}  // namespace ks::ui
