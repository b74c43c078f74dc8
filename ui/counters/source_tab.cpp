#include "ui/counters/source_tab.h"

#include <QBoxLayout>
#include <QFileInfo>
#include <QProcess>
#include <QSplitter>

#include "profiling/model/diagnosis_text.h"
#include "profiling/model/wording.h"
#include "profiling/report/counter_tables.h"
#include "profiling/trace/kernel_name.h"
#include "ui/counters/counters_tab.h"
#include "ui/counters/editor.h"
#include "ui/counters/highlighter.h"
#include "ui/models/text.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

// Without samples, the first instruction's.
SourceLine hottestLineOf(std::span<const Instruction> code, const std::string& inFile) {
  SourceLine hottest;
  double most = -1;
  auto costs = costsByLine(code);
  for (const Instruction& instruction : code) {
    const SourceLine& place = instruction.source;
    if (place.file.empty() || (!inFile.empty() && place.file != inFile) || costs[place].samples <= most)
      continue;
    hottest = place;
    most = costs[place].samples;
  }
  return hottest;
}

}  // namespace

SourceTab::SourceTab() : message_(mutedLabel({}, true)), note_(plainLabel({}, true)) {
  message_->setObjectName("source-message");
  message_->setAlignment(Qt::AlignCenter);
  note_->setObjectName("source-note");
  note_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  kernel_->setObjectName("source-kernel");
  kernel_->setAccessibleName(tr("Kernel"));
  file_->setObjectName("source-file");
  file_->setAccessibleName(tr("File"));
  showsSass_->setObjectName("show-sass");
  showsSass_->setCheckable(true);
  edit_->setObjectName("open-editor");
  auto* tools = new QHBoxLayout;
  for (QComboBox* choice : {kernel_, file_}) {
    choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    choice->setMinimumContentsLength(10);
    tools->addWidget(choice, 2);
  }
  tools->addStretch(1);
  tools->addWidget(showsSass_);
  tools->addWidget(edit_);
  auto* panes = new QSplitter(Qt::Vertical);
  panes->addWidget(source_);
  panes->addWidget(sass_);
  panes->setSizes({600, 400});
  auto* content = new QVBoxLayout(content_);
  content->setContentsMargins({});
  content->addLayout(tools);
  content->addWidget(panes, 1);
  content->addWidget(note_);
  auto* layout = new QVBoxLayout(this);
  layout->addWidget(message_);
  layout->addWidget(content_);

  connect(kernel_, &QComboBox::activated, this, &SourceTab::showKernel);
  connect(file_, &QComboBox::activated, this, &SourceTab::showFile);
  connect(source_, &SourceTable::lineChanged, this, &SourceTab::showLine);
  connect(showsSass_, &QPushButton::toggled, this, [this] {
    showLine();
    QMetaObject::invokeMethod(
        this, [this] { source_->scrollTo(source_->currentIndex()); }, Qt::QueuedConnection);
  });
  connect(edit_, &QPushButton::clicked, this, &SourceTab::openEditor);
  connect(source_, &SourceTable::doubleClicked, edit_, &QPushButton::click);
  connect(reading_, &Job::failed, this, &SourceTab::showOnly);
}

void SourceTab::showOnly(const QString& message) {
  message_->setText(message);
  message_->setVisible(!message.isEmpty());
  content_->setVisible(message.isEmpty());
}

void SourceTab::clear() {
  reading_->cancel();
  highlighting_->cancel();
  shown_.clear();
  listing_ = nullptr;
  wanted_.reset();
}

void SourceTab::present(const Selection& selection) {
  const Case& row = selection.row;
  // A live run is read anew as it grows, but a report is read anew only if it is opened again.
  const QString name =
      QStringList{qt(selection.run->folder), qt(rangeNameOf(row)), palette().base().color().name()}.join(
          '\n');
  if (row.counters && name == shown_ && (!row.isImported() || shownRun_.lock() == selection.run)) return;
  clear();
  if (!row.counters) return showOnly(CountersTab::whyNone(*selection.run, row));
  shown_ = name;
  shownRun_ = selection.run;
  kernels_ = row.counters->kernels;
  diagnosis_ = row.diagnosis;
  showOnly(tr("Reading the source…"));
  reading_->start([this, run = selection.run, &row](const Progress& /*progress*/) {
    return [this, listing = run->listingOf(row)] {
      listing_ = listing;
      showListing();
    };
  });
}

void SourceTab::goTo(const Bottleneck& bottleneck) {
  wanted_ = bottleneck;
  if (listing_) showListing();
}

std::span<const Instruction> SourceTab::code() const {
  const auto kernel = kernel_->currentData().toULongLong();
  return listing_ && kernel < listing_->kernels.size() ? listing_->kernels[kernel]
                                                       : std::span<const Instruction>();
}

SourceLine SourceTab::currentPlace() const {
  return {file_->currentData().toString().toStdString(), source_->currentLine()};
}

void SourceTab::showListing() {
  if (std::ranges::all_of(listing_->kernels, &std::vector<Instruction>::empty))
    return showOnly(tr("These results have no SASS and no source."));
  showOnly({});
  kernel_->clear();
  CountersTab::listKernels(*kernel_, kernels_);
  // Without samples, only the diagnosis says which line matters.
  if (!wanted_ && !diagnosis_.empty() && totalOf(code()).samples == 0) wanted_ = diagnosis_.front();
  for (int item = kernel_->count(); wanted_ && item-- > 0;) {
    if (shortKernelName(kernels_.at(kernel_->itemData(item).toULongLong()).name) == wanted_->kernel)
      kernel_->setCurrentIndex(item);
  }
  showKernel();
}

void SourceTab::showKernel() {
  file_->clear();
  for (const auto& [place, costs] : costsByLine(code())) {
    if (place.file.empty() || file_->findData(qt(place.file)) >= 0) continue;
    file_->addItem(QFileInfo(qt(place.file)).fileName(), qt(place.file));
    file_->setItemData(file_->count() - 1, plainTip(qt(place.file)), Qt::ToolTipRole);
  }
  const std::string first =
      wanted_ && !wanted_->file.empty() ? wanted_->file : hottestLineOf(code(), "").file;
  file_->setCurrentIndex(std::max(file_->findData(qt(first)), 0));
  for (QWidget* part : std::array<QWidget*, 4>{file_, source_, showsSass_, edit_})
    part->setVisible(file_->count() > 0);
  showFile();
}

void SourceTab::showFile() {
  const std::string file = currentPlace().file;
  source_->setSource(file, *listing_, code(), diagnosis_);
  const auto wanted = std::exchange(wanted_, std::nullopt);
  const int line = wanted && wanted->file == file ? wanted->line : hottestLineOf(code(), file).line;
  source_->selectLine(line);
  // Again once the table has its size, so that the line is in the middle.
  QMetaObject::invokeMethod(
      this, [this] { source_->selectLine(source_->currentLine()); }, Qt::QueuedConnection);
  const bool isHere = QFileInfo(qt(file)).isFile();
  edit_->setEnabled(isHere);
  edit_->setToolTip(plainTip(isHere ? qt(file) : tr("%1 is not on this machine.").arg(qt(file))));
  showLine();
  highlight();
}

void SourceTab::highlight() {
  const std::string file = currentPlace().file;
  highlighting_->cancel();
  if (!listing_->sources.contains(file)) return;
  const bool isDark = palette().base().color().lightnessF() < 0.5;
  highlighting_->start([this, listing = listing_, file, isDark](const Progress& progress) {
    return [this, lines = highlightedLines(file, listing->sources.at(file), isDark, [&] { progress(0); })] {
      source_->setHighlighted(lines);
    };
  });
}

void SourceTab::showLine() {
  if (!listing_) return;
  const SourceLine place = currentPlace();
  const bool hasLines = file_->count() > 0;
  sass_->setTable(!hasLines || showsSass_->isChecked()
                      ? sassTable(code(), hasLines ? std::optional(place) : std::nullopt)
                      : Table());
  QStringList notes;
  for (const Bottleneck& bottleneck : diagnosis_) {
    if (hasLines && SourceLine{bottleneck.file, bottleneck.line} == place)
      notes << qt(describe(bottleneck).advice);
  }
  if (code().empty()) {
    notes << tr("This kernel's SASS was not recorded.");
  } else if (!hasLines) {
    notes << tr("This kernel has no line information, so only its SASS is shown. Compile it with -lineinfo.");
  } else if (!listing_->sources.contains(place.file)) {
    notes << tr("The text of %1 was not recorded. Profile with --import-source yes.").arg(qt(place.file));
  }
  note_->setText(notes.join(' '));
  note_->setVisible(!notes.isEmpty());
}

void SourceTab::openEditor() {
  QStringList words;
  try {
    for (const std::string& word : editorCommand(currentPlace())) words << qt(word);
  } catch (const InputError&) {
    words.clear();  // the variable's quotes do not match
  }
  if (!words.isEmpty() && QProcess::startDetached(words.front(), words.mid(1))) return;
  note_->setText(
      tr("No editor could be started. Name yours in KERNELSCOPE_EDITOR, such as \"xterm -e vim +{line} "
         "{file}\"."));
  note_->show();
}

}  // namespace ks::ui
