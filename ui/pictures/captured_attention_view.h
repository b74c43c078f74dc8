#pragma once

#include "profiling/pictures/captured_attention.h"
#include "ui/pictures/image_tools.h"
#include "ui/pictures/result_view.h"

namespace ks::ui {

/// A model's attention, for one head and level: where the chosen query samples the value, what each pixel
/// receives, and the size of each query's output.
class CapturedAttentionView : public ResultView {
  Q_OBJECT

 public:
  CapturedAttentionView();
  Showing read(const Run& run, const Case& reference, const Case& kernel) override;
  void goToError() override;

 private:
  void present(const CapturedAttention& data, const Case& kernel);
  void showMaps();
  void showQuery();
  std::int64_t queryAt(Spot spot) const;
  void describe(std::int64_t query);

  std::shared_ptr<Framing> pixels_ = std::make_shared<Framing>();
  std::shared_ptr<Framing> queries_ = std::make_shared<Framing>();
  PanelOf<ImageScene> value_{"captured-value", pixels_};
  PanelOf<ImageScene> received_{"captured-received", pixels_};
  PanelOf<ImageScene> reference_{"captured-reference", queries_};
  PanelOf<ImageScene> kernel_{"captured-kernel", queries_};
  PanelOf<ImageScene> difference_{"captured-difference", queries_};
  QSpinBox* head_ = numberPicker("captured-head", tr("head"));
  QSpinBox* level_ = numberPicker("captured-level", tr("level"));
  QPushButton* worst_ = worstErrorButton("captured-worst");
  QLabel* details_ = readout("captured-details");
  QLabel* values_ = readout("captured-values");
  CapturedAttention data_;
  QString variant_;
  std::int64_t query_ = 0;
};

}  // namespace ks::ui
