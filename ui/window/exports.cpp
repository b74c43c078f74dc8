#include "ui/window/exports.h"

#include "profiling/base/text.h"
#include "profiling/report/destination.h"
#include "profiling/report/export.h"
#include "profiling/report/save.h"
#include "profiling/trace/chrome_export.h"
#include "profiling/trace/readers.h"
#include "ui/models/settings.h"
#include "ui/models/text.h"
#include "ui/widgets/icons.h"

namespace ks::ui {

Exports::Exports(RunPage* page, Saver& saver)
    : QObject(page),
      page_(page),
      saver_(saver),
      report_(add("export-report", tr("Export r&eport…"), QKeySequence("Ctrl+E"), &Exports::askForReport)),
      comparison_(add("export-comparison", tr("Export comparison with the &baseline…"), {},
                      &Exports::askForComparison)),
      picture_(add("export-picture", tr("Save the p&icture or charts…"), QKeySequence("Ctrl+S"),
                   &Exports::askForPicture)),
      trace_(add("export-trace", tr("Export trace &as Chrome JSON…"), {}, &Exports::askForTrace)),
      result_(add("export", {}, QKeySequence("Ctrl+Shift+E"), &Exports::askForResult)) {
  report_->setIcon(icon("report"));
  report_->setIconText(tr("Report"));
  picture_->setIcon(icon("picture"));
  connect(page, &RunPage::selectionChanged, this, &Exports::followPage);
  connect(&saver_.job(), &Job::runningChanged, this, &Exports::followPage);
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
  const bool isFree = !saver_.job().running();
  const Case* row = isFree ? page_->selected() : nullptr;
  const std::string ending = row != nullptr ? exportEnding(*row) : "";
  report_->setEnabled(row != nullptr);
  comparison_->setEnabled(row != nullptr && page_->baseline());
  trace_->setEnabled((row != nullptr && isRunFolder(page_->run()->folder)) ||
                     (isFree && !page_->tracePath().empty()));
  picture_->setEnabled(isFree && page_->pictured() != nullptr);
  result_->setEnabled(!ending.empty());
  result_->setText(ending == ".pfm" ? tr("Export &disparity as PFM…") : tr("Export &sampled points as PLY…"));
}

std::filesystem::path Exports::askForFile(const QStringList& filters, qsizetype* filter) const {
  const auto source = page_->run() ? page_->run()->folder : page_->tracePath();
  return saver_.askForFile(qt(source.filename().string()).section('.', 0, 0), filters, filter);
}

// What is to be saved is taken before a dialog opens, since a live run goes on behind it.
void Exports::askForReportSince(const std::filesystem::path& before) {
  ReportOrder order{page_->run()->folder, {}, before};
  const auto baseline = page_->baseline();
  const std::string base(page_->table()->cases().base());
  QStringList filters{tr("Web page (*.html)"), tr("PDF (*.pdf)"), tr("Markdown (*.md)"), tr("JSON (*.json)"),
                      tr("Summary as CSV (*.csv)")};
  if (before.empty()) filters << tr("Raw samples as CSV (*.csv)");
  qsizetype filter = 0;
  order.file = askForFile(filters, &filter);
  order.samples = before.empty() && filter == filters.size() - 1 && order.file.extension() == ".csv";
  if (const std::string ending = lowerCase(order.file.extension().string());
      before.empty() && ending != ".csv" && ending != ".json") {
    if (baseline && baseline->folder != order.results) order.baseline = baseline->folder;
    order.base = base;
    order.upAxis = remembered().value("cloud/up", "+z").toString().toStdString();
  }
  saver_.save(order.file, [order](const Progress& progress) { saveReport(order, [&] { progress(0); }); });
}

void Exports::askForTrace() {
  const auto source = page_->run() ? page_->run()->folder : page_->tracePath();
  const auto file = askForFile({tr("Chrome JSON, for Perfetto (*.json)")});
  saver_.save(file, [source, file](const Progress& progress) {
    requireExportable(file, source);
    exportChromeJson(loadTrace(source, [&](double share) { progress(share / 2); }), file,
                     [&](double share) { progress((1 + share) / 2); });
  });
}

void Exports::askForResult() {
  const std::shared_ptr<const Run> run = page_->run();
  const Case* row = page_->selected();
  const auto file = askForFile({"*" + qt(exportEnding(*row))});
  saver_.save(file, [run, row, file](const Progress& /*progress*/) { exportResult(*run, *row, file); });
}

}  // namespace ks::ui
