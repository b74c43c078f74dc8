#include "ui/trace/comparison_dialog.h"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QPushButton>

#include "profiling/report/save.h"
#include "profiling/report/trace_tables.h"
#include "ui/models/text.h"
#include "ui/widgets/saver.h"
#include "ui/widgets/style.h"

namespace ks::ui {

ComparisonDialog::ComparisonDialog(QWidget* parent, const TraceTotals& before, const TraceTotals& after)
    : QDialog(parent),
      comparison_(compareTraces(before, after)),
      headline_(headingLabel()),
      caveat_(mutedLabel({}, true)),
      warnings_(plainLabel({}, true)),
      oldSteps_(stepsBox("old-steps", comparison_.steps.before)),
      newSteps_(stepsBox("new-steps", comparison_.steps.after)),
      work_(new SortedTable("kernel-changes", tr("By kernel"))),
      operators_(new SortedTable("operator-changes", tr("By operator"))) {
  setAttribute(Qt::WA_DeleteOnClose);
  setWindowTitle(tr("Comparison of two traces"));
  headline_->setObjectName("comparison-headline");
  enlarge(headline_, 1.2);
  tabs_->addTab(work_, tr("By kernel"));
  tabs_->addTab(operators_, tr("By operator"));
  tabs_->setTabVisible(1, !comparison_.operators.empty());

  auto* files = new QGridLayout;
  for (const auto& [row, title, totals, steps] : {std::tuple(0, tr("Old trace"), &before, oldSteps_),
                                                  std::tuple(1, tr("New trace"), &after, newSteps_)}) {
    files->addWidget(mutedLabel(title), row, 0);
    files->addWidget(plainLabel(qt(totals->file.string())), row, 1);
    files->addWidget(mutedLabel(tr("Steps")), row, 2);
    files->addWidget(steps, row, 3);
    steps->setAccessibleName(title + ": " + tr("Steps"));
  }
  files->setColumnStretch(1, 1);
  auto* buttons = new QDialogButtonBox;
  QPushButton* save = buttons->addButton(tr("Export…"), QDialogButtonBox::ActionRole);
  save->setObjectName("export-trace-comparison");
  // Enter belongs to the boxes of steps.
  for (QPushButton* button : {save, buttons->addButton(tr("Close"), QDialogButtonBox::RejectRole)})
    button->setAutoDefault(false);
  connect(save, &QPushButton::clicked, this, &ComparisonDialog::askForReport);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

  auto* layout = new QVBoxLayout(this);
  layout->addWidget(headline_);
  layout->addWidget(caveat_);
  layout->addLayout(files);
  layout->addWidget(warnings_);
  layout->addWidget(tabs_, 1);
  layout->addWidget(buttons);
  resize(parent->window()->size() * 0.85);
  present();
}

QSpinBox* ComparisonDialog::stepsBox(const char* name, std::int64_t steps) {
  constexpr int kMostSteps = 9'999'999;
  auto* box = new QSpinBox;
  box->setObjectName(name);
  box->setRange(1, kMostSteps);
  box->setValue(static_cast<int>(std::min<std::int64_t>(steps, kMostSteps)));
  box->setToolTip(tr("This trace's calls and times are divided by this number."));
  connect(box, &QSpinBox::valueChanged, this, [this] {
    givenSteps_ = StepCounts{oldSteps_->value(), newSteps_->value()};
    comparison_ = compareTraces(comparison_.before, comparison_.after, givenSteps_);
    present();
  });
  return box;
}

void ComparisonDialog::present() {
  headline_->setText(qt(headlineOf(comparison_)));
  caveat_->setText(qt(caveatOf(comparison_)));
  QStringList warnings;
  for (const auto& warning : comparison_.warnings) warnings << "⚠ " + qt(warning);
  warnings_->setText(warnings.join('\n'));
  warnings_->setVisible(!warnings.empty());
  work_->setTable(workChangeTable(comparison_));
  operators_->setTable(operatorChangeTable(comparison_));
}

// It is compared anew on the saver's thread, so that the report's warnings are in English.
void ComparisonDialog::askForReport() {
  ReportOrder order{
      .results = comparison_.after.file, .file = {}, .before = comparison_.before.file, .steps = givenSteps_};
  const TraceComparison shown = comparison_;
  Saver& saver = Saver::of(parentWidget());
  order.file =
      saver.askForFile("comparison", {tr("Web page (*.html)"), tr("PDF (*.pdf)"), tr("Markdown (*.md)"),
                                      tr("JSON (*.json)"), tr("Summary as CSV (*.csv)")});
  saver.save(order.file, [order, shown](const Progress& progress) {
    saveReport(order, compareTraces(shown.before, shown.after, order.steps), [&] { progress(0); });
  });
}

}  // namespace ks::ui
