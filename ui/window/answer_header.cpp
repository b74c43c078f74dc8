#include "ui/window/answer_header.h"

#include <QGridLayout>
#include <QRegularExpression>

#include "profiling/analysis/answer.h"
#include "profiling/model/wording.h"
#include "ui/models/text.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/style.h"

namespace ks::ui {

AnswerHeader::AnswerHeader()
    : sentence_(headingLabel()),
      detail_(mutedLabel({}, true)),
      outdated_(headingLabel()),
      tensors_(plainLabel({}, true)) {
  tensors_->setObjectName("tensors");
  detail_->setObjectName("answer-detail");
  sentence_->setObjectName("answer");
  sentence_->setWordWrap(true);
  enlarge(sentence_, 1.25);
  outdated_->setObjectName("outdated");
  outdated_->hide();
  for (auto* label : {sentence_, detail_, tensors_})
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  auto* grid = new QGridLayout(this);
  grid->setContentsMargins(2, 0, 0, 2);
  grid->setHorizontalSpacing(10);
  grid->setVerticalSpacing(1);
  grid->addWidget(icon_, 0, 0, 2, 1);
  grid->addWidget(sentence_, 0, 1);
  grid->addWidget(detail_, 1, 1);
  grid->addWidget(outdated_, 1, 1);
  grid->addWidget(tensors_, 2, 1);
  grid->setColumnStretch(1, 1);
}

void AnswerHeader::present(const Selection& selection) {
  const Answer answer = answerFor(*selection.run, selection.row, selection.base);
  QString sentence = qt(answer.sentence);
  QStringList details{qt(answer.detail)};
  if (!selection.changes.empty()) {
    const Change& change = selection.changes[selection.subject().indexOf(selection.row)];
    sentence += " " + qt(sentenceOnBaseline(change));
    for (const auto& warning : change.warnings) details << tr("⚠ against the baseline, %1").arg(qt(warning));
    if (change.outcome == Change::Outcome::Undecided) details << qt(change.advice);
  }
  // An input that tests nothing earns no tick.
  const Verdict verdict = selection.row.judgement.verdict;
  icon_->setPixmap(
      verdictIcon(isRight(verdict) && !selection.row.degenerate.empty() ? Verdict::Skipped : verdict)
          .pixmap(QSize(28, 28), devicePixelRatioF()));
  icon_->setAccessibleName(qt(describeVerdict(selection.row)));
  // A line breaks only between two tensors.
  tensors_->setText(qt(formatTensors(tensorsOf(*selection.run, selection.row)))
                        .replace(QRegularExpression("(?<! ) (?! )"), QChar(QChar::Nbsp)));
  tensors_->setVisible(!tensors_->text().isEmpty());
  sentence_->setText(sentence);
  detail_->setText(details.join("  ·  "));
}

void AnswerHeader::setOutdated(const QString& why) {
  outdated_->setText(why.isEmpty() ? why : tr("Out of date: %1").arg(why));
  outdated_->setVisible(!why.isEmpty());
  detail_->setVisible(why.isEmpty());
  for (auto* part : {icon_, sentence_}) part->setEnabled(why.isEmpty());
}

}  // namespace ks::ui
