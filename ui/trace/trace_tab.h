#pragma once

#include "ui/trace/trace_view.h"
#include "ui/widgets/case_view.h"

namespace ks::ui {

/// The run's trace, zoomed to the selected case: what nsys recorded, or else the worker's own ranges.
class TraceTab : public CaseView {
  Q_OBJECT

 public:
  TraceTab();
  void present(const Selection& selection) override;
  void clear() override;

 private:
  TraceView* view_ = new TraceView;
  std::string source_;  ///< tells whether the trace must be read again
  std::vector<std::string> rangeNames_;
  std::string wanted_;
};

}  // namespace ks::ui
