#include "ui/trace/trace_tab.h"

#include <QVBoxLayout>
#include <algorithm>
#include <utility>

#include "profiling/model/wording.h"
#include "profiling/trace/readers.h"

namespace ks::ui {
namespace {

Trace traceOf(const Run& run, const Progress& progress) {
  const std::string problem = run.manifest.traceProblem;
  if (recordingOf(run).empty()) {
    Trace trace = traceOfRun(run);
    if (problem.empty())
      trace.notes.push_back(TraceTab::tr("For API calls too, use Record trace.").toStdString());
    return trace;
  }
  Trace trace = loadTrace(recordingOf(run), progress);
  if (!problem.empty()) trace.notes.push_back(problem);
  return trace;
}

}  // namespace

TraceTab::TraceTab() {
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->addWidget(view_);
  connect(view_, &TraceView::loaded, this, [this] { view_->revealRange(wanted_); });
  connect(view_, &TraceView::eventChosen, this, [this] {
    const auto ranges = view_->selectedRanges();
    const auto named = std::ranges::find_first_of(ranges, rangeNames_);
    if (named == ranges.end()) return;
    wanted_ = *named;  // so that the view stays where the user has it
    emit caseChosen(static_cast<int>(std::ranges::find(rangeNames_, wanted_) - rangeNames_.begin()));
  });
}

void TraceTab::clear() {
  if (!std::exchange(source_, {}).empty()) view_->load({});
}

void TraceTab::present(const Selection& selection) {
  const Run& run = *selection.run;
  const Case& row = selection.row;
  rangeNames_.clear();
  std::size_t ranges = 0;
  for (const Case& each : run.cases) {
    rangeNames_.push_back(rangeNameOf(each));
    ranges += each.ranges.size();
  }
  const bool isAnother = std::exchange(wanted_, rangeNameOf(row)) != rangeNameOf(row);
  const std::string source =
      run.folder.string() + "\n" + toString(run.manifest.status) + std::to_string(ranges);
  if (std::exchange(source_, source) != source) {
    view_->load([kept = selection.run](const Progress& progress) { return traceOf(*kept, progress); });
  } else if (isAnother && view_->trace()) {
    view_->revealRange(wanted_);
  }
}

}  // namespace ks::ui
