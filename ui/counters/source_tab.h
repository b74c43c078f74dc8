#pragma once

#include <QComboBox>
#include <QLabel>
#include <QPushButton>

#include "ui/counters/source_table.h"
#include "ui/models/job.h"
#include "ui/widgets/case_view.h"
#include "ui/widgets/table_widget.h"

namespace ks::ui {

/// The source of a profiled kernel with its counters, and the SASS of the selected line.
class SourceTab : public CaseView {
  Q_OBJECT

 public:
  SourceTab();
  void present(const Selection& selection) override;
  void clear() override;
  /// Selects the line of one of the case's bottlenecks, once its listing has been read.
  void goTo(const Bottleneck& bottleneck);

 private:
  void showListing();
  void showKernel();
  void showFile();
  void showLine();
  void highlight();
  void openEditor();
  void showOnly(const QString& message);
  std::span<const Instruction> code() const;
  SourceLine currentPlace() const;

  QString shown_;  ///< names the case and the theme, so that a run that grows does not move the selection
  std::weak_ptr<const Run> shownRun_;
  std::shared_ptr<const Listing> listing_;
  std::vector<KernelCounters> kernels_;
  std::vector<Bottleneck> diagnosis_;
  std::optional<Bottleneck> wanted_;
  Job* reading_ = new Job(this, Job::kPicture);
  Job* highlighting_ = new Job(this, Job::kPicture);
  QLabel* message_;
  QWidget* content_ = new QWidget;
  QComboBox* kernel_ = new QComboBox;
  QComboBox* file_ = new QComboBox;
  QPushButton* showsSass_ = new QPushButton(tr("Show SASS"));
  QPushButton* edit_ = new QPushButton(tr("Open in editor"));
  SourceTable* source_ = new SourceTable;
  TableWidget* sass_ = new TableWidget("sass", tr("The SASS of the selected line"));
  QLabel* note_;
};

}  // namespace ks::ui
