#include "ui/window/run_page.h"

#include <QAbstractButton>
#include <QEvent>
#include <QTabBar>
#include <cmath>

#include "profiling/analysis/answer.h"
#include "profiling/trace/readers.h"
#include "ui/charts/roofline_tab.h"
#include "ui/charts/timing_tab.h"
#include "ui/counters/counters_tab.h"
#include "ui/counters/source_tab.h"
#include "ui/trace/trace_tab.h"
#include "ui/widgets/style.h"
#include "ui/window/evidence_tab.h"

namespace ks::ui {
namespace {

// The kernel's first failure, or else its fastest build on the first problem.
int rowToSuggest(const Run& run, const std::string& kernel) {
  const auto isOfKernel = [&](const Case& row) { return row.build && row.build->file == kernel; };
  if (std::ranges::none_of(run.cases, isOfKernel)) return mostTellingRow(run);
  const auto rank = [&](const Case& row) {
    return std::tuple(!isOfKernel(row), !isFailure(row.judgement.verdict), row.group,
                      medianOf(row.headline()).value_or(HUGE_VAL));
  };
  return static_cast<int>(std::ranges::min_element(run.cases, {}, rank) - run.cases.begin());
}

}  // namespace

RunPage::RunPage() : message_(plainLabel({}, true)) {
  auto* counters = new CountersTab;
  auto* source = new SourceTab;
  connect(counters, &CountersTab::lineWanted, this, [this, source](const Bottleneck& bottleneck) {
    tabs_->setCurrentIndex(kSource);
    source->goTo(bottleneck);
  });
  for (const auto& [view, title] : {std::pair<CaseView*, QString>(result_, tr("Result")),
                                    {new TimingTab, tr("Timing")},
                                    {new TraceTab, tr("Trace")},
                                    {new EvidenceTab, tr("Evidence")},
                                    {new RooflineTab, tr("Roofline")},
                                    {counters, tr("Counters")},
                                    {source, tr("Source")}}) {
    tabs_->addTab(view, title);
    connect(view, &CaseView::caseChosen, table_, &CaseList::selectCase);
  }
  tabs_->setObjectName("tabs");
  tabs_->setAccessibleName(tr("Views of the selected case"));
  tabs_->tabBar()->setAccessibleName(tabs_->accessibleName());
  auto* results = new QVBoxLayout(results_);
  results->setContentsMargins({});
  results->setSpacing(3);
  results->addWidget(answer_);
  results->addWidget(tabs_, 1);

  message_->setObjectName("message");
  message_->setAlignment(Qt::AlignCenter);
  enlarge(message_, 1.2);
  auto* waiting = new QVBoxLayout(waiting_);
  waiting->setContentsMargins(0, 0, 0, 8);
  waiting->addWidget(input_, 100);
  waiting->addStretch(1);
  waiting->addWidget(message_);
  waiting->addWidget(offers_, 0, Qt::AlignHCenter);
  waiting->addStretch(1);
  for (QWidget* page : std::array<QWidget*, 4>{start_, waiting_, results_, loneTrace_})
    pages_->addWidget(page);

  connect(table_, &CaseList::caseChanged, this, &RunPage::showSelection);
  connect(tabs_, &QTabWidget::currentChanged, this, [this] { present(true); });
}

const Case* RunPage::selected() const {
  const int row = table_->currentCase();
  return run_ && row >= 0 && row < std::ssize(run_->cases) ? &run_->cases[row] : nullptr;
}

QWidget* RunPage::pictured() const {
  if (selected() != nullptr) return tabs_->currentWidget();
  if (!tracePath_.empty()) return loneTrace_;
  return showsInput() && !input_->isHidden() ? input_ : nullptr;
}

// What is no longer shown lets go of its data.
void RunPage::showPage(QWidget* page) {
  if (page != waiting_) {
    input_->clear();
    input_->hide();
  }
  if (page != loneTrace_ && !std::exchange(tracePath_, {}).empty()) loneTrace_->load({});
  for (int tab = 0; tab < tabs_->count() && page != results_; ++tab)
    static_cast<CaseView*>(tabs_->widget(tab))->clear();
  pages_->setCurrentWidget(page);
  emit selectionChanged();
}

void RunPage::leaveRun() {
  run_ = nullptr;
  table_->setRun(nullptr);
}

void RunPage::setRun(std::shared_ptr<const Run> run, const QString& waiting) {
  const auto pictured = selected() != nullptr ? std::optional(selected()->outputs) : std::nullopt;
  if (!run_ || run_->folder != run->folder) answer_->setOutdated({});
  run_ = std::move(run);
  showsInput_ = false;
  offers_->hide();
  message_->setText(waiting);
  table_->setRun(run_);
  // As rows come in, the selection follows the most telling one, until the user chooses another.
  const int current = table_->currentCase();
  const bool follows = current < 0 || current == suggestedRow_;
  suggestedRow_ = rowToSuggest(*run_, preferredKernel_);
  if (follows && suggestedRow_ != current) {
    table_->selectCase(suggestedRow_);
  } else if (selected() == nullptr || selected()->outputs != pictured) {
    showSelection();
  } else {
    present(false);
    emit selectionChanged();
  }
}

void RunPage::showStart() {
  leaveRun();
  showPage(start_);
}

void RunPage::showInput(const QString& message, const std::string& kind,
                        const std::shared_ptr<const Input>& input) {
  leaveRun();
  showsInput_ = true;
  message_->setText(message);
  offers_->show();
  input_->setVisible(kind == kCloud || kind == kPair);
  input_->isHidden() ? input_->clear() : input_->present(kind, input);
  showPage(waiting_);
}

void RunPage::showWaiting(const QString& message) {
  if (selected() != nullptr) return;
  leaveRun();
  showsInput_ = false;
  message_->setText(message);
  offers_->hide();
  showPage(waiting_);
}

void RunPage::offer(const QList<QAction*>& actions) {
  auto* row = new QHBoxLayout(offers_);
  row->setContentsMargins({});
  for (QAction* action : actions) {
    row->addWidget(buttonFor(action));
    row->itemAt(row->count() - 1)->widget()->setObjectName("offer-" + action->objectName());
  }
}

void RunPage::showTrace(const std::filesystem::path& file) {
  leaveRun();
  tracePath_ = file;
  loneTrace_->load([file](const Progress& progress) { return loadTrace(file, progress); });
  showPage(loneTrace_);
}

void RunPage::setBaseline(std::shared_ptr<const Run> baseline) {
  baseline_ = std::move(baseline);
  table_->setBaseline(baseline_);
  present(false);
  emit selectionChanged();
}

void RunPage::setBase(const std::string& variant) {
  table_->setBase(variant);
  present(false);
  emit selectionChanged();
}

void RunPage::goToError() {
  tabs_->setCurrentIndex(kResult);
  result_->goToError();
}

void RunPage::showSelection() {
  if (!run_) return;
  const Case* row = selected();
  showPage(row != nullptr ? results_ : waiting_);
  present(true);
  if (row != nullptr) emit caseSelected(*row);
}

void RunPage::present(bool withPicture) {
  const Case* row = selected();
  if (row == nullptr) return;
  const Selection selection{run_, *row, baseline_.get(), table_->cases().changes(), table_->cases().base()};
  answer_->present(selection);
  if (withPicture || tabs_->currentIndex() != kResult)
    static_cast<CaseView*>(tabs_->currentWidget())->present(selection);
}

// A chart's marks keep the colours that they were made with. It is drawn anew once the palette has reached
// it.
void RunPage::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange)
    QMetaObject::invokeMethod(this, [this] { present(true); }, Qt::QueuedConnection);
}

}  // namespace ks::ui
