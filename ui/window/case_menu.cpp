#include "ui/window/case_menu.h"

#include <QClipboard>
#include <QGuiApplication>

#include "profiling/analysis/answer.h"
#include "profiling/base/process.h"
#include "ui/models/settings.h"
#include "ui/models/text.h"
#include "ui/widgets/icons.h"

namespace ks::ui {

CaseMenu::CaseMenu(RunPage* page, QWidget* window) : QMenu(tr("&Case"), window), page_(page) {
  error_ =
      addAction(ui::icon("target"), tr("Go to its &error"), QKeySequence("F8"), page, &RunPage::goToError);
  addAction(tr("Show it in the &trace"), page, [page] {
    page->tabs()->setCurrentIndex(RunPage::kTrace);
  })->setObjectName("show-in-trace");
  command_ = addAction(ui::icon("copy"), tr("&Copy as command"), QKeySequence("Ctrl+Shift+C"), this,
                       &CaseMenu::copyCommand);
  addAction(tr("Copy its answer and &log"), this, &CaseMenu::copyDetails)->setObjectName("copy-details");
  base_ = addAction(
      tr("Use as the &base of the speed-up"), QKeySequence("Ctrl+B"), this,
      [this](bool chosen) { page_->setBase(chosen ? page_->selected()->variant : std::string(kReference)); });
  base_->setObjectName("speedup-base");
  base_->setCheckable(true);
  addSeparator();
  slowest_ = addAction(tr("&Slowest case"), QKeySequence("Ctrl+L"), this, &CaseMenu::selectSlowest);
  failure_ = addAction(tr("Next &failure"), QKeySequence("Shift+F8"), this, &CaseMenu::selectNextFailure);
  QAction* skipped = addAction(tr("Show s&kipped cases"));
  skipped->setObjectName("show-skipped");
  skipped->setCheckable(true);
  skipped->setChecked(remembered().value("skipped", true).toBool());
  page->table()->showSkipped(skipped->isChecked());
  connect(skipped, &QAction::toggled, page, [page](bool shown) {
    remembered().setValue("skipped", shown);
    page->table()->showSkipped(shown);
  });
  page->table()->addActions(actions());
  addAction(tr("&Next case"), QKeySequence("Ctrl+Down"), page, [page] { page->table()->step(1); });
  addAction(tr("&Previous case"), QKeySequence("Ctrl+Up"), page, [page] { page->table()->step(-1); });
  connect(page, &RunPage::selectionChanged, this, &CaseMenu::follow);
  follow();
}

void CaseMenu::follow() {
  const Case* row = page_->selected();
  for (QAction* action : actions()) action->setEnabled(row != nullptr || action->isCheckable());
  base_->setEnabled(row != nullptr && isRight(row->judgement.verdict));
  base_->setChecked(row != nullptr && row->variant == page_->table()->cases().base());
  if (row == nullptr) return;
  const auto& cases = page_->run()->cases;
  command_->setEnabled(!page_->run()->manifest.command().empty());
  error_->setEnabled(!row->outputs.empty() && !row->judgement.worst.empty());
  slowest_->setEnabled(std::ranges::any_of(cases, std::mem_fn(&Case::headline)));
  failure_->setEnabled(
      std::ranges::any_of(cases, [](const Case& other) { return isFailure(other.judgement.verdict); }));
}

void CaseMenu::copyCommand() {
  const QString command = qt(forShell(page_->run()->manifest.command(*page_->selected())));
  QGuiApplication::clipboard()->setText(command);
  emit said(tr("Copied: %1").arg(command));
}

void CaseMenu::copyDetails() {
  const Case& row = *page_->selected();
  const Answer answer = answerFor(*page_->run(), row, page_->table()->cases().base());
  QStringList parts{qt(answer.sentence), qt(answer.detail), qt(row.judgement.reason).section('\n', 1),
                    qt(row.log)};
  parts.removeAll("");
  QGuiApplication::clipboard()->setText(parts.join('\n'));
  emit said(tr("Copied: %1").arg(parts.front()));
}

void CaseMenu::selectSlowest() {
  const auto& cases = page_->run()->cases;
  const auto slowest = std::ranges::max_element(cases, {}, [](const Case& row) {
    return row.headline() != nullptr ? row.headline()->summary.median : -1;
  });
  page_->table()->selectCase(static_cast<int>(slowest - cases.begin()));
}

void CaseMenu::selectNextFailure() {
  const auto& cases = page_->run()->cases;
  for (std::size_t step = 1; step <= cases.size(); ++step) {
    const auto row = (page_->table()->currentCase() + step) % cases.size();
    if (isFailure(cases[row].judgement.verdict)) return page_->table()->selectCase(static_cast<int>(row));
  }
}

}  // namespace ks::ui
