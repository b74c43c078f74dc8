#include "ui/window/changes_dialog.h"

#include <QGridLayout>
#include <QSyntaxHighlighter>

#include "ui/models/text.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

// Its colours are translucent, so that they suit both themes.
class DiffHighlighter : public QSyntaxHighlighter {
 public:
  DiffHighlighter(QTextDocument* document, const bool* isDiff)
      : QSyntaxHighlighter(document), isDiff_(isDiff) {}

 protected:
  void highlightBlock(const QString& line) override {
    if (!*isDiff_) return;
    QTextCharFormat look;
    if (line.startsWith("--- a/") || line.startsWith("+++ b/") || line.startsWith("@@")) {
      look.setForeground(QColor(128, 134, 144));
    } else if (line.startsWith('+') || line.startsWith('-')) {
      look.setBackground(line.startsWith('+') ? QColor(0, 170, 90, 70) : QColor(240, 60, 40, 70));
    }
    setFormat(0, static_cast<int>(line.size()), look);
  }

 private:
  const bool* isDiff_;
};

}  // namespace

ChangesDialog::ChangesDialog(QWidget* parent) : QDialog(parent), note_(mutedLabel({}, true)) {
  setObjectName("changes");
  resize(860, 540);
  choice_->setObjectName("changes-choice");
  choice_->setAccessibleName(tr("What to show"));
  choice_->addItems(
      {tr("Changes since the step before"), tr("Changes since the baseline"), tr("The whole source")});
  connect(choice_, &QComboBox::activated, this, &ChangesDialog::refresh);
  note_->setObjectName("changes-note");
  text_->setLineWrapMode(QPlainTextEdit::NoWrap);
  text_->show();
  new DiffHighlighter(text_->document(), &showsDiff_);
  auto* grid = new QGridLayout(this);
  grid->addWidget(choice_, 0, 0);
  grid->addWidget(note_, 0, 1);
  grid->addWidget(copyButton("copy-changes", [this] { return text_->toPlainText(); }), 0, 2);
  grid->addWidget(text_, 1, 0, 1, 3);
  grid->setColumnStretch(1, 1);
}

void ChangesDialog::present(Step step) {
  const auto foldersOf = [](const Step& each) {
    return std::tuple(each.kernel, each.run.folder, each.previous.value_or(RunSummary()).folder,
                      each.baseline.value_or(RunSummary()).folder);
  };
  const bool isAnother = foldersOf(step) != foldersOf(step_);
  step_ = std::move(step);
  setWindowTitle(step_.title);
  if (isAnother && isVisible()) refresh();
}

void ChangesDialog::bringUp() {
  refresh();
  show();
  raise();
}

void ChangesDialog::refresh() {
  const int choice = choice_->currentIndex();
  const auto& other = choice == kSinceBaseline ? step_.baseline : step_.previous;
  QString note;
  if (choice != kWholeSource && !other)
    note = choice == kSinceBaseline
               ? tr("No step of this kernel is the baseline, so this is the whole source.")
               : tr("This is the first step, so this is the whole source.");
  std::string text;
  try {
    showsDiff_ = choice != kWholeSource && other;
    text = showsDiff_ ? diffOf(other.value_or(RunSummary()), step_.run, step_.kernel)
                      : sourceOf(step_.run, step_.kernel);
    if (text.empty()) note = tr("The source is the same.");
  } catch (const std::runtime_error& error) {
    note = tr("There is nothing to show: %1.").arg(QString::fromUtf8(error.what()));
  }
  note_->setText(note);
  text_->setPlainText(qt(text));
}

}  // namespace ks::ui
