#include "ui/charts/roofline_tab.h"

#include <QVBoxLayout>

#include "profiling/report/roofline_chart.h"
#include "ui/models/text.h"
#include "ui/widgets/style.h"

namespace ks::ui {

RooflineTab::RooflineTab() : sentence_(headingLabel()), method_(mutedLabel({}, true)) {
  sentence_->setObjectName("roofline-sentence");
  sentence_->setWordWrap(true);
  connect(chart_, &Chart::rowChosen, this, &CaseView::caseChosen, Qt::QueuedConnection);
  chart_->setLow(true);
  auto* layout = new QVBoxLayout(this);
  layout->addWidget(chart_, 1);
  layout->addWidget(sentence_);
  layout->addWidget(method_);
}

void RooflineTab::present(const Selection& selection) {
  const Run& run = *selection.run;
  const Roofline roofline = Roofline::around(run, selection.row);
  sentence_->setText(qt(roofline.sentence));
  method_->setText(qt(roofline.method) + " " + tr("Click a mark to select its row."));
  sentence_->setAlignment(roofline.points.empty() ? Qt::AlignCenter : Qt::AlignLeft);
  for (QWidget* part : std::array<QWidget*, 2>{chart_, method_}) part->setVisible(!roofline.points.empty());
  if (!roofline.points.empty()) chart_->setModel(rooflineChart(roofline, selection.subject()));
}

}  // namespace ks::ui
