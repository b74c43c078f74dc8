#pragma once

#include <QComboBox>
#include <QLabel>
#include <QPushButton>

#include "ui/charts/chart.h"
#include "ui/counters/memory_diagram.h"
#include "ui/widgets/case_view.h"
#include "ui/widgets/table_widget.h"

namespace ks::ui {

/// Why the case is not faster: its diagnosis, and its counters beside its rival's and its baseline's.
class CountersTab : public CaseView {
  Q_OBJECT

 public:
  CountersTab();
  void present(const Selection& selection) override;
  void clear() override { views_.clear(); }

  /// What to tell the user about a case that has no counters.
  static QString whyNone(const Run& run, const Case& row);
  /// Adds the kernels, the longest first. An item's data is its kernel's index.
  static void listKernels(QComboBox& choice, std::span<const KernelCounters> kernels);

 signals:
  void lineWanted(const ks::Bottleneck& bottleneck);

 private:
  /// Of the whole call, or of one of its kernels.
  struct View {
    KernelCounters kernel;
    Table table;
  };

  QString diagnosisHtml(const Selection& selection) const;
  void showView();
  void openInNsight();

  std::vector<View> views_;  ///< by kernel, and last the whole call
  std::vector<Bottleneck> bottlenecks_;
  std::string variant_;
  std::filesystem::path report_;
  QLabel* message_;
  QWidget* content_ = new QWidget;
  QLabel* diagnosis_ = new QLabel;
  MemoryDiagram* diagram_ = new MemoryDiagram;
  Chart* throughput_ = new Chart("throughput");
  Chart* stalls_ = new Chart("stalls");
  QComboBox* kernel_ = new QComboBox;
  QPushButton* nsight_ = new QPushButton(tr("Open in Nsight Compute"));
  TableWidget* table_ = new TableWidget("counters", tr("Counters"));
  QLabel* note_;
};

}  // namespace ks::ui
