#include "ui/trace/trace_view.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QFileDialog>
#include <QHeaderView>
#include <QProcess>
#include <QShortcut>
#include <QSplitter>
#include <QStandardItemModel>

#include "profiling/report/trace_tables.h"
#include "profiling/trace/nsys.h"
#include "profiling/trace/readers.h"
#include "ui/models/text.h"
#include "ui/trace/comparison_dialog.h"
#include "ui/widgets/style.h"

namespace ks::ui {

TraceView::TraceView()
    : message_(mutedLabel({}, true)),
      notes_(plainLabel({}, true)),
      summary_(headingLabel()),
      operatorTable_(new SortedTable("trace-operators", tr("GPU time by operator"))) {
  pages_->addWidget(buildWaitingPage());
  pages_->addWidget(buildTracePage());
  connect(&loading_, &Job::progressed, progress_, &QProgressBar::setValue);
  connect(&loading_, &Job::failed, this, [this](const QString& why) { message_->setText(failure_ = why); });
  connect(&loading_, &Job::runningChanged, this, [this] {
    progress_->setVisible(loading_.running());
    cancel_->setText(loading_.running() ? tr("Cancel") : tr("Try again"));
    emit loadingChanged();
  });
  connect(cancel_, &QPushButton::clicked, this, [this] { loading() ? cancel() : load(read_); });
  connect(timeline_, &TimelineWidget::eventChosen, this, &TraceView::eventChosen);
  connect(timeline_, &TimelineWidget::spanChosen, this, &TraceView::sumUp);
  connect(search_, &QLineEdit::textChanged, this, &TraceView::search);
  connect(search_, &QLineEdit::returnPressed, this, &TraceView::findNext);
  connect(shown_, &QComboBox::currentIndexChanged, this, &TraceView::search);
  connect(nsight_, &QPushButton::clicked, this, &TraceView::openInNsight);
  connect(table_, &QTableView::activated, this,
          [this](const QModelIndex& index) { findNextOf({model_->tallyAt(index.row()).name}); });
  connect(operatorTable_, &QTableView::activated, this, [this](const QModelIndex& index) {
    const std::uint32_t name = listed_.at(operatorTable_->sourceOf(index)).name;
    std::vector<std::uint32_t> names;
    for (const OperatorCall& call : trace()->operatorCalls) {
      if (call.name == name) names.push_back(trace()->events[call.event].name);
    }
    findNextOf(names);
  });
  connect(compare_, &QPushButton::clicked, this,
          [this] { comparing_.running() ? comparing_.cancel() : askForComparison(); });
  connect(&comparing_, &Job::failed, this, &TraceView::tell);
  connect(&comparing_, &Job::runningChanged, this, [this] {
    compare_->setText(comparing_.running() ? tr("Cancel the comparison") : tr("Compare with trace…"));
  });
  new QShortcut(QKeySequence::Find, this, [this] { search_->setFocus(Qt::ShortcutFocusReason); });
}

QWidget* TraceView::buildWaitingPage() {
  message_->setObjectName("trace-message");
  message_->setAlignment(Qt::AlignCenter);
  message_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  progress_->setFixedWidth(320);
  progress_->setAccessibleName(tr("Reading the trace…"));
  cancel_->setObjectName("trace-cancel");
  auto* page = new QWidget;
  auto* layout = new QVBoxLayout(page);
  layout->addStretch();
  layout->addWidget(message_);
  layout->addWidget(progress_, 0, Qt::AlignHCenter);
  layout->addWidget(cancel_, 0, Qt::AlignHCenter);
  layout->addStretch();
  return page;
}

QWidget* TraceView::buildTracePage() {
  for (const auto& [widget, name] : {std::pair<QWidget*, const char*>(search_, "trace-search"),
                                     {nsight_, "trace-nsight"},
                                     {compare_, "trace-compare"},
                                     {notes_, "trace-notes"},
                                     {summary_, "trace-summary"},
                                     {shown_, "trace-shown"},
                                     {table_, "trace-table"}})
    widget->setObjectName(name);
  search_->setPlaceholderText(tr("Search; Enter finds the next"));
  search_->setAccessibleName(tr("Search the trace"));
  search_->setClearButtonEnabled(true);
  search_->setFixedWidth(36 * fontMetrics().averageCharWidth());
  compare_->setText(tr("Compare with trace…"));
  nsight_->setText(tr("Open in Nsight Systems"));
  notes_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  shown_->addItems({tr("GPU work and ranges"), tr("GPU work"), tr("GPU time by operator"), tr("Ranges"),
                    tr("CPU time by operator"), tr("API calls")});
  shown_->setAccessibleName(tr("What the table lists"));
  table_->setAccessibleName(tr("Kernels and ranges in the span"));
  table_->setModel(model_);
  setUpAsList(*table_);
  table_->setSortingEnabled(true);
  table_->sortByColumn(TraceTable::kTotal, Qt::DescendingOrder);
  table_->horizontalHeader()->setDefaultSectionSize(13 * fontMetrics().averageCharWidth());
  table_->setColumnWidth(TraceTable::kKind, 10 * fontMetrics().averageCharWidth());
  table_->setColumnWidth(TraceTable::kOnGpu, 16 * fontMetrics().averageCharWidth());

  hint_ = mutedLabel();
  hint_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  auto* tools = new QHBoxLayout;
  tools->addWidget(search_);
  tools->addWidget(hint_, 1);
  tools->addWidget(compare_);
  tools->addWidget(nsight_);
  auto* lower = new QWidget;
  auto* grid = new QGridLayout(lower);
  grid->setContentsMargins({});
  grid->setVerticalSpacing(3);
  grid->addWidget(summary_, 0, 0);
  grid->addWidget(shown_, 0, 1);
  grid->addWidget(table_, 1, 0, 1, 2);
  grid->addWidget(operatorTable_, 1, 0, 1, 2);
  grid->setColumnStretch(0, 1);
  auto* splitter = new QSplitter(Qt::Vertical);
  splitter->addWidget(timeline_);
  splitter->addWidget(lower);
  splitter->setSizes({6000, 3800});
  auto* page = new QWidget;
  auto* layout = new QVBoxLayout(page);
  layout->setContentsMargins(6, 6, 6, 6);
  layout->addLayout(tools);
  layout->addWidget(notes_);
  layout->addWidget(splitter, 1);
  return page;
}

void TraceView::load(std::function<Trace(const Progress&)> read) {
  read_ = std::move(read);
  summing_.cancel();
  comparing_.cancel();
  operators_.clear();
  timeline_->setTrace(nullptr);
  model_->setTallies(nullptr, {});
  failure_.clear();
  message_->setText(tr("Reading the trace…"));
  progress_->setValue(0);
  pages_->setCurrentIndex(0);
  if (!read_) return loading_.cancel();
  loading_.start([this, read = read_](const Progress& progress) {
    return [this, trace = std::make_shared<const Trace>(read(progress))] { setTrace(trace); };
  });
}

void TraceView::cancel() {
  if (loading()) message_->setText(tr("Reading the trace was cancelled."));
  loading_.cancel();
}

void TraceView::setTrace(std::shared_ptr<const Trace> next) {
  model_->setTallies(next, {});
  timeline_->setTrace(std::move(next));
  QStringList notes;
  for (const auto& note : trace()->notes) notes << qt(note);
  if (trace()->events.empty())
    notes << tr("It has no ranges or API calls either. Record with nsys profile -t cuda,nvtx.");
  notes_->setText(notes.join(' '));
  notes_->setVisible(!notes.empty());
  nsight_->setEnabled(!trace()->report.empty());
  nsight_->setToolTip(nsight_->isEnabled()
                          ? tr("The selected range's name goes on the clipboard, for its search")
                          : tr("This trace has no .nsys-rep file"));
  compare_->setEnabled(!trace()->file.empty() && !trace()->gpus.empty());
  compare_->setToolTip(compare_->isEnabled()
                           ? tr("Choose an older trace, and see what changed by kernel and by operator")
                           : tr("Only a recorded trace with GPU work can be compared"));
  // A model's trace opens on its operators.
  using Shown = TraceTable::Shown;
  const auto& calls = trace()->operatorCalls;
  qobject_cast<QStandardItemModel*>(shown_->model())
      ->item(static_cast<int>(Shown::ByOperator))
      ->setEnabled(!calls.empty());
  if (std::ranges::count(calls, OperatorCall::Kind::Operator, &OperatorCall::kind) > 0) {
    shown_->setCurrentIndex(static_cast<int>(Shown::ByOperator));
  } else if (shown_->currentIndex() == static_cast<int>(Shown::ByOperator)) {
    shown_->setCurrentIndex(static_cast<int>(Shown::WorkAndRanges));
  }
  pages_->setCurrentIndex(1);
  search();
  sumUp();
  emit loaded();
}

void TraceView::sumUp() {
  const auto chosen = timeline_->timeline().span;
  summing_.start([this, trace = trace(), chosen](const Progress& progress) {
    return [this, trace, chosen, summary = summarise(*trace, chosen.value_or(trace->extent), progress)] {
      model_->setTallies(trace, summary.tallies);
      operators_ = summary.operators;
      listOperators();
      summary_->setText((chosen ? tr("The span: %1") : tr("The whole trace: %1")).arg(qt(describe(summary))));
      for (const int column : {TraceTable::kIdle, TraceTable::kOnGpu})
        table_->setColumnHidden(column, trace->gpus.empty());
    };
  });
}

void TraceView::search() {
  if (!trace()) return;
  std::vector<bool> matches;
  for (const auto& text : trace()->texts) {
    if (!search_->text().isEmpty())
      matches.push_back(qt(text).contains(search_->text(), Qt::CaseInsensitive));
  }
  for (const auto& [whole, brief] : trace()->shortNames) {
    if (!matches.empty() && matches[brief]) matches[whole] = true;
  }
  const bool finds = matches.empty() || std::ranges::count(matches, true) > 0;
  hint_->setText(finds
                     ? tr("Scroll to zoom, right-drag to pan, drag a span for the table, double-click to fit")
                     : tr("No name in this trace has that text."));
  model_->filter(static_cast<TraceTable::Shown>(shown_->currentIndex()), matches);
  timeline_->setMatches(std::move(matches));
  listOperators();
}

void TraceView::listOperators() {
  const bool isShown = shown_->currentIndex() == static_cast<int>(TraceTable::Shown::ByOperator);
  table_->setVisible(!isShown);
  operatorTable_->setVisible(isShown);
  if (!isShown) return;
  const std::vector<bool>& matches = timeline_->timeline().matches;
  listed_ = operators_;
  std::erase_if(listed_, [&](const OperatorTime& time) { return !matches.empty() && !matches[time.name]; });
  operatorTable_->setTable(operatorTable(*trace(), listed_));
}

void TraceView::findNextOf(const std::vector<std::uint32_t>& names) {
  const std::vector<bool> searched = timeline_->timeline().matches;
  std::vector<bool> matches(trace()->texts.size());
  for (const std::uint32_t name : names) matches[name] = true;
  timeline_->setMatches(std::move(matches));
  findNext();
  timeline_->setMatches(searched);
}

void TraceView::askForComparison() {
  const auto shown = trace();
  const QString file = QFileDialog::getOpenFileName(
      this, tr("Choose the older trace"), qt(shown->file.parent_path().string()),
      tr("Traces (*.nsys-rep *.sqlite *.json *.json.gz *.chrome_trace);;All files (*)"));
  if (file.isEmpty()) return;
  comparing_.start([this, shown, path = toPath(file)](const Progress& progress) {
    return [this, before = TraceTotals(loadTrace(path, progress)), after = TraceTotals(*shown)] {
      (new ComparisonDialog(this, before, after))->show();
    };
  });
}

void TraceView::tell(const QString& text) {
  notes_->setText(text);
  notes_->show();
}

void TraceView::findNext() {
  const std::uint32_t found = timeline_->timeline().nextMatch();
  if (found == kNoEvent) return;
  timeline_->reveal(found);
  const Event& event = trace()->events[found];
  if (const auto span = timeline_->timeline().span;
      span && (event.end < span->start || event.start > span->end)) {
    timeline_->setSpan({});
    sumUp();
  }
  emit eventChosen();
}

void TraceView::revealRange(const std::string& name) {
  const Event* last = nullptr;
  const auto text = std::ranges::find(trace()->texts, name) - trace()->texts.begin();
  for (const Event& event : trace()->events) {
    if (event.name == text && event.kind == Event::Kind::Range &&
        (last == nullptr || event.start > last->start))
      last = &event;
  }
  if (last == nullptr) {
    timeline_->setTrace(trace());
    search();
  } else {
    timeline_->setSpan(timeline_->reveal(trace()->indexOf(*last)));
  }
  sumUp();
}

std::vector<std::string> TraceView::selectedRanges() const {
  std::vector<std::string> names;
  if (timeline_->timeline().selected == kNoEvent) return names;
  for (const auto range : trace()->rangesRound(timeline_->timeline().selected))
    names.push_back(trace()->texts[trace()->events[range].name]);
  return names;
}

void TraceView::openInNsight() {
  const auto program = findNsysUi();
  const auto ranges = selectedRanges();
  if (program.empty() || !QProcess::startDetached(qt(program.string()), {qt(trace()->report.string())})) {
    tell(tr("No nsys-ui could be started. It comes with Nsight Systems, but not with Nsight "
            "Compute: install it, and put it on PATH. The trace is %1")
             .arg(qt(trace()->report.string())));
  } else if (ranges.empty()) {
    tell(tr("Nsight Systems is starting."));
  } else {
    QApplication::clipboard()->setText(qt(ranges[0]));
    tell(tr("Nsight Systems is starting. Paste '%1' into its search to find the range.").arg(qt(ranges[0])));
  }
}

}  // namespace ks::ui
