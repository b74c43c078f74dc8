#include "ui/counters/counters_tab.h"

#include <QBoxLayout>
#include <QProcess>
#include <QScrollArea>
#include <QSplitter>
#include <numeric>

#include "profiling/counters/ncu.h"
#include "profiling/model/diagnosis_text.h"
#include "profiling/model/wording.h"
#include "profiling/report/counter_tables.h"
#include "profiling/trace/kernel_name.h"
#include "ui/models/text.h"
#include "ui/widgets/style.h"

namespace ks::ui {

CountersTab::CountersTab() : message_(mutedLabel({}, true)), note_(mutedLabel({}, true)) {
  message_->setObjectName("counters-message");
  message_->setAlignment(Qt::AlignCenter);
  message_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  note_->setObjectName("counters-note");
  diagnosis_->setObjectName("diagnosis");
  diagnosis_->setTextFormat(Qt::RichText);
  diagnosis_->setWordWrap(true);
  diagnosis_->setTextInteractionFlags(Qt::TextBrowserInteraction);
  kernel_->setObjectName("counters-kernel");
  kernel_->setAccessibleName(tr("Kernel"));
  kernel_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  nsight_->setObjectName("open-ncu");

  auto* pictures = new QVBoxLayout(new QWidget);
  pictures->setContentsMargins(0, 0, 6, 0);
  pictures->setSpacing(10);
  pictures->addWidget(diagnosis_);
  pictures->addWidget(diagram_);
  for (Chart* chart : {throughput_, stalls_}) {
    chart->setMinimumSize(10 * fontMetrics().averageCharWidth(), 9 * fontMetrics().height());
    chart->setMaximumHeight(14 * fontMetrics().height());
    chart->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    pictures->addWidget(chart, 100);
  }
  pictures->addStretch(1);
  auto* left = new QScrollArea;
  left->setAccessibleName(tr("Diagnosis"));
  left->setFrameShape(QFrame::NoFrame);
  left->setWidgetResizable(true);
  left->setWidget(pictures->parentWidget());
  for (QWidget* part : {left->widget(), left->viewport()}) part->setAutoFillBackground(false);

  auto* tools = new QHBoxLayout;
  tools->addWidget(kernel_, 1);
  tools->addWidget(nsight_);
  auto* right = new QVBoxLayout(new QWidget);
  right->setContentsMargins({});
  right->addLayout(tools);
  right->addWidget(note_);
  right->addWidget(table_, 1);
  auto* panes = new QSplitter;
  panes->addWidget(left);
  panes->addWidget(right->parentWidget());
  panes->setSizes({5300, 4700});
  auto* content = new QVBoxLayout(content_);
  content->setContentsMargins({});
  content->addWidget(panes);
  auto* layout = new QVBoxLayout(this);
  layout->addWidget(message_);
  layout->addWidget(content_);

  connect(kernel_, &QComboBox::activated, this, &CountersTab::showView);
  connect(nsight_, &QPushButton::clicked, this, &CountersTab::openInNsight);
  connect(diagnosis_, &QLabel::linkActivated, this,
          [this](const QString& link) { emit lineWanted(bottlenecks_.at(link.toUInt())); });
}

QString CountersTab::whyNone(const Run& run, const Case& row) {
  if (row.isImported()) return tr("These results have no counters.");
  if (!row.device.isGpu() || row.headline() == nullptr)
    return tr("Only a row that was timed on a GPU can be profiled.");
  if (!run.manifest.countersProblem.empty()) return qt(run.manifest.countersProblem);
  if (run.manifest.request.ncu && run.manifest.status == RunStatus::Unfinished)
    return tr("Nsight Compute has not profiled this row yet.");
  return tr(
      "This row has not been profiled. Press Profile (Ctrl+P) to learn why it is not faster, and on which "
      "line.");
}

void CountersTab::listKernels(QComboBox& choice, std::span<const KernelCounters> kernels) {
  std::vector<std::string> names;
  std::ranges::transform(kernels, std::back_inserter(names), &KernelCounters::name);
  const auto shortNames = distinctShortNames(names);
  std::vector<qulonglong> order(kernels.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](qulonglong kernel) { return kernels[kernel].totalNs(); });
  for (const qulonglong kernel : order) {
    choice.addItem(qt(shortNames[kernel] + "  ·  " + formatTime(kernels[kernel].totalNs() / 1e6)), kernel);
    choice.setItemData(choice.count() - 1, plainTip(qt(names[kernel])), Qt::ToolTipRole);
  }
}

QString CountersTab::diagnosisHtml(const Selection& selection) const {
  const auto escaped = [](const std::string& text) { return qt(text).toHtmlEscaped(); };
  const auto paragraph = [](const QString& html) {
    return "<p style='margin-top:0; margin-bottom:6px'>" + html + "</p>";
  };
  QString html;
  for (std::size_t rank = 0; rank < bottlenecks_.size(); ++rank) {
    const auto [headline, evidence, advice] = describe(bottlenecks_[rank]);
    const QString link = bottlenecks_[rank].file.empty()
                             ? QString()
                             : QString(" <a href='%1'>%2</a>").arg(rank).arg(tr("Show the line"));
    html += paragraph(QString("<b>%1. ").arg(rank + 1) + escaped(headline) + "</b><br>" + escaped(evidence) +
                      " " + escaped(advice) + link);
  }
  if (const std::string change = describeDiagnosisChange(selection.subject()); !change.empty())
    html += paragraph(escaped(change));
  if (!selection.row.counters.value_or(CaseCounters()).isMeasured)
    html += paragraph(tr("There were no hardware counters, so this shows only what needs none.") + " " +
                      escaped(selection.run->manifest.countersProblem));
  return html;
}

void CountersTab::present(const Selection& selection) {
  const Case& row = selection.row;
  message_->setText(row.counters ? QString() : whyNone(*selection.run, row));
  message_->setVisible(!row.counters);
  content_->setVisible(row.counters.has_value());
  views_.clear();
  if (!row.counters) return;
  bottlenecks_ = row.diagnosis;
  variant_ = row.variant;
  diagnosis_->clear();  // or the same text would keep the links' colour of the theme before
  diagnosis_->setText(diagnosisHtml(selection));
  const auto& kernels = row.counters->kernels;
  for (const KernelCounters& kernel : kernels)
    views_.push_back({kernel, counterTable(selection.subject(), &kernel)});
  views_.push_back({row.counters->total(), counterTable(selection.subject())});
  kernel_->clear();
  kernel_->addItem(kernels.size() == 1 ? qt(shortKernelName(kernels[0].name)) : tr("The whole call"),
                   static_cast<qulonglong>(kernels.size()));
  if (kernels.size() > 1) listKernels(*kernel_, kernels);
  kernel_->setEnabled(kernels.size() > 1);
  note_->hide();
  try {
    report_ = selection.run->ncuReportOf(row);
  } catch (const InputError&) {
    report_.clear();  // it names a file outside the run
  }
  nsight_->setEnabled(!report_.empty());
  showView();
}

void CountersTab::showView() {
  const auto& [kernel, table] = views_.at(kernel_->currentData().toULongLong());
  table_->setTable(table);
  diagram_->setValues(kernel.values, variantColour(variant_));
  for (const auto& [chart, model] : {std::pair(throughput_, throughputChart(kernel.values, variant_)),
                                     {stalls_, stallChart(kernel.stalls, variant_)}}) {
    chart->setVisible(!model.marks.empty());
    if (!model.marks.empty()) chart->setModel(model);
  }
}

void CountersTab::openInNsight() {
  const auto program = findNcuUi();
  const QString report = qt(std::filesystem::absolute(report_));
  const bool isStarted = !program.empty() && QProcess::startDetached(qt(program), {report});
  note_->setText(
      isStarted
          ? tr("Nsight Compute is starting.")
          : tr("No ncu-ui could be started. Install Nsight Compute, and put it on PATH. The report is %1")
                .arg(report));
  note_->show();
}

}  // namespace ks::ui
