#include "ui/window/run_page.h"

#include <QGridLayout>
#include <QStyledItemDelegate>
#include <algorithm>

#include "profiling/results/answer.h"
#include "profiling/trace/readers.h"
#include "ui/models/text.h"
#include "ui/views/evidence_tab.h"
#include "ui/views/result_tab.h"
#include "ui/views/style.h"
#include "ui/views/timing_tab.h"
#include "ui/views/trace_tab.h"

namespace ks::ui {
namespace {

// Adds the verdict's icon, which a model of Qt Core alone cannot give.
class VerdictDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

 protected:
  void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
    QStyledItemDelegate::initStyleOption(option, index);
    option->features |= QStyleOptionViewItem::HasDecoration;
    option->icon = verdictIcon(static_cast<Verdict>(index.data(CaseTable::kVerdictRole).toInt()));
    option->decorationSize = {14, 14};
  }
};

QTableView* makeTable(CaseTable* model) {
  auto* table = new QTableView;
  table->setObjectName("cases");
  table->setModel(model);
  table->setItemDelegateForColumn(CaseTable::kVerdict, new VerdictDelegate(table));
  setUpAsList(*table);
  table->hideColumn(CaseTable::kBaseline);
  return table;
}

}  // namespace

RunPage::RunPage()
    : model_(new CaseTable(this)),
      table_(makeTable(model_)),
      answer_(new QWidget),
      icon_(new QLabel),
      sentence_(headingLabel()),
      detail_(mutedLabel({}, true)),
      tabs_(new QTabWidget),
      message_(mutedLabel({}, true)) {
  sentence_->setObjectName("answer");
  message_->setObjectName("message");
  message_->setAlignment(Qt::AlignCenter);
  sentence_->setWordWrap(true);
  for (auto* label : {sentence_, message_}) {
    QFont font = label->font();
    font.setPointSizeF(font.pointSizeF() * 1.3);
    label->setFont(font);
  }
  for (auto* label : {sentence_, detail_}) label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  auto* header = new QGridLayout(answer_);
  header->setContentsMargins(2, 0, 0, 4);
  header->setHorizontalSpacing(10);
  header->setVerticalSpacing(2);
  header->addWidget(icon_, 0, 0, 2, 1);
  header->addWidget(sentence_, 0, 1);
  header->addWidget(detail_, 1, 1);
  header->setColumnStretch(1, 1);

  tabs_->addTab(new ResultTab, tr("Result"));
  tabs_->addTab(new TimingTab, tr("Timing"));
  auto* trace = new TraceTab;
  connect(trace, &TraceTab::caseChosen, table_, &QTableView::selectRow);
  tabs_->addTab(trace, tr("Trace"));
  tabs_->addTab(new EvidenceTab, tr("Evidence"));
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->addWidget(answer_);
  layout->addWidget(tabs_, 1);
  layout->addWidget(loneTrace_, 1);
  layout->addWidget(input_, 12);
  layout->addWidget(message_, 1);

  connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this, &RunPage::showSelection);
  connect(tabs_, &QTabWidget::currentChanged, this, &RunPage::showCurrentTab);
  showMessage({});
}

const Case* RunPage::selected() const {
  const int row = table_->currentIndex().row();
  return run_ && row >= 0 && row < std::ssize(run_->cases) ? &run_->cases[row] : nullptr;
}

void RunPage::setRun(std::shared_ptr<const Run> run, const QString& waiting) {
  const auto pictured = selected() != nullptr ? std::optional(selected()->outputs) : std::nullopt;
  run_ = std::move(run);
  input_->hide();
  loneTrace_->hide();
  if (!std::exchange(tracePath_, {}).empty()) loneTrace_->load({});
  model_->setRun(run_);
  message_->setText(waiting);
  fitColumns();
  // As rows come in, the selection follows the most telling one, until the user chooses another.
  const int current = table_->currentIndex().row();
  const bool follows = current < 0 || current == suggestedRow_;
  suggestedRow_ = run_ ? mostTellingRow(*run_) : -1;
  if (follows && suggestedRow_ != current) {
    table_->selectRow(suggestedRow_);
  } else if (selected() == nullptr || selected()->outputs != pictured) {
    showSelection();
  } else {
    showAnswer();
    if (tabs_->currentIndex() != 0) showCurrentTab();  // the picture has not changed
  }
}

void RunPage::showMessage(const QString& message, const Input* input) {
  setRun(nullptr, message);
  input_->setVisible(input != nullptr && input_->present(*input));
}

void RunPage::showTrace(const std::filesystem::path& file) {
  showMessage({});
  tracePath_ = file;
  message_->hide();
  loneTrace_->show();
  loneTrace_->load([file](const Progress& progress) { return loadTrace(file, progress); });
  emit selectionChanged();
}

void RunPage::setBaseline(std::shared_ptr<const Run> baseline) {
  table_->setColumnHidden(CaseTable::kBaseline, baseline == nullptr);
  baseline_ = std::move(baseline);
  model_->setBaseline(baseline_);
  fitColumns();
  showAnswer();
  emit selectionChanged();
}

void RunPage::fitColumns() {
  constexpr int kGap = 14;
  table_->setColumnHidden(CaseTable::kWarm, run_ && std::ranges::none_of(run_->cases, [](const Case& row) {
                                              return row.warm() != nullptr;
                                            }));
  for (const int column : {CaseTable::kSpeedup, CaseTable::kMetrics})
    table_->setColumnHidden(column, run_ && !run_->fact("/imported_from").empty());
  for (int column = 0; column < CaseTable::kNote; ++column) {
    table_->resizeColumnToContents(column);
    table_->setColumnWidth(column, table_->columnWidth(column) + kGap);
  }
}

void RunPage::showSelection() {
  const Case* row = selected();
  answer_->setVisible(row != nullptr);
  tabs_->setVisible(row != nullptr);
  message_->setVisible(row == nullptr);
  emit selectionChanged();
  if (row == nullptr) return;
  showAnswer();
  showCurrentTab();
  emit caseSelected(*row);
}

void RunPage::showAnswer() {
  const Case* row = selected();
  if (row == nullptr) return;
  Answer answer = answerFor(*run_, *row);
  if (const Change* change = model_->changeOf(table_->currentIndex().row()); change != nullptr) {
    answer.sentence += " " + sentenceOnBaseline(*change);
    for (const auto& warning : change->warnings) answer.detail += "  ·  ⚠ against the baseline, " + warning;
    if (change->outcome == Change::Outcome::Undecided) answer.detail += "  ·  " + change->advice;
  }
  icon_->setPixmap(verdictIcon(row->judgement.verdict).pixmap(30));
  sentence_->setText(qt(answer.sentence));
  detail_->setText(qt(answer.detail));
}

void RunPage::showCurrentTab() {
  if (const Case* row = selected()) static_cast<CaseView*>(tabs_->currentWidget())->present(*run_, *row);
}

}  // namespace ks::ui
