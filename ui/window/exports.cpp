#include "ui/window/exports.h"

#include <QFileDialog>

#include "profiling/report/export.h"
#include "profiling/report/save.h"
#include "profiling/trace/chrome_export.h"
#include "profiling/trace/readers.h"
#include "ui/models/text.h"

namespace ks::ui {

Exports::Exports(RunPage* page)
    : QObject(page),
      page_(page),
      report_(
          add("export-report", tr("Export r&eport…"), QKeySequence("Ctrl+Shift+E"), &Exports::askForReport)),
      comparison_(add("export-comparison", tr("Export comparison with the &baseline…"), {},
                      &Exports::askForComparison)),
      trace_(add("export-trace", tr("Export trace &as Chrome JSON…"), {}, &Exports::askForTrace)),
      result_(add("export", {}, QKeySequence("Ctrl+E"), &Exports::askForResult)) {
  connect(page, &RunPage::selectionChanged, this, &Exports::followPage);
  connect(&job_, &Job::runningChanged, this, &Exports::followPage);
  followPage();
}

QAction* Exports::add(const char* name, const QString& text, const QKeySequence& keys,
                      void (Exports::*ask)()) {
  auto* action = new QAction(text, this);
  action->setObjectName(name);
  action->setShortcut(keys);
  connect(action, &QAction::triggered, this, ask);
  return action;
}

void Exports::followPage() {
  const bool isFree = !job_.running();
  const Case* row = isFree ? page_->selected() : nullptr;
  const std::string ending = row != nullptr ? exportEnding(*row) : "";
  report_->setEnabled(row != nullptr);
  comparison_->setEnabled(row != nullptr && page_->baseline());
  trace_->setEnabled((row != nullptr && isRunFolder(page_->run()->folder)) ||
                     (isFree && !page_->tracePath().empty()));
  result_->setEnabled(!ending.empty());
  result_->setText(ending == ".pfm" ? tr("Export &disparity as PFM…") : tr("Export &sampled points as PLY…"));
}

std::filesystem::path Exports::askForFile(const QStringList& filters, qsizetype* filter) const {
  QFileDialog dialog(page_->window(), tr("Export"));
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setNameFilters(filters);
  const auto follow = [&](const QString& chosen) {
    dialog.setDefaultSuffix(chosen.section("*.", -1).remove(')'));
  };
  follow(filters.front());
  dialog.selectFile(
      qt((page_->run() ? page_->run()->folder : page_->tracePath()).filename().string()).section('.', 0, 0));
  connect(&dialog, &QFileDialog::filterSelected, this, follow);
  if (dialog.exec() != QDialog::Accepted) return {};
  if (filter != nullptr) *filter = filters.indexOf(dialog.selectedNameFilter());
  return toPath(dialog.selectedFiles().front());
}

void Exports::save(const std::filesystem::path& file, std::function<void(const Progress&)> write) {
  if (file.empty()) return;
  job_.start([this, file, write = std::move(write)](const Progress& progress) {
    write(progress);
    return [this, file] { emit exported(qt(file.string())); };
  });
}

// What is to be saved is taken before a dialog opens, since a live run goes on behind it.
void Exports::askForReportSince(const std::filesystem::path& before) {
  ReportOrder order{page_->run()->folder, {}, before};
  QStringList filters{tr("Web page (*.html)"), tr("PDF (*.pdf)"), tr("Markdown (*.md)"), tr("JSON (*.json)"),
                      tr("Summary as CSV (*.csv)")};
  if (before.empty()) filters << tr("Raw samples as CSV (*.csv)");
  qsizetype filter = 0;
  order.file = askForFile(filters, &filter);
  order.samples = before.empty() && filter == filters.size() - 1 && order.file.extension() == ".csv";
  save(order.file, [order](const Progress& progress) { saveReport(order, [&] { progress(0); }); });
}

void Exports::askForTrace() {
  const auto source = page_->run() ? page_->run()->folder : page_->tracePath();
  const auto file = askForFile({tr("Chrome JSON, for Perfetto (*.json)")});
  save(file, [source, file](const Progress& progress) {
    requireExportable(file, source);
    exportChromeJson(loadTrace(source, [&](double share) { progress(share / 2); }), file,
                     [&](double share) { progress((1 + share) / 2); });
  });
}

void Exports::askForResult() {
  const std::shared_ptr<const Run> run = page_->run();
  const Case* row = page_->selected();
  const auto file = askForFile({"*" + qt(exportEnding(*row))});
  save(file, [run, row, file](const Progress& /*progress*/) { exportResult(*run, *row, file); });
}

}  // namespace ks::ui
