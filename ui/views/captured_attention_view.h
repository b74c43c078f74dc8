#pragma once

#include <QSpinBox>

#include "ui/models/captured_attention.h"
#include "ui/scene/image_scene.h"
#include "ui/views/panel.h"
#include "ui/views/result_view.h"

namespace ks::ui {

/// A model's attention, for one head and level: where the chosen query samples the value, what each pixel
/// receives, and the size of each query's output.
class CapturedAttentionView : public ResultView {
  Q_OBJECT

 public:
  CapturedAttentionView();
  void present(const Run& run, const Case& reference, const Case& kernel) override;

 private:
  void showMaps();
  void showQuery();

  std::shared_ptr<Framing> pixels_ = std::make_shared<Framing>();
  std::shared_ptr<Framing> queries_ = std::make_shared<Framing>();
  PanelOf<ImageScene> value_{"captured-value", pixels_};
  PanelOf<ImageScene> received_{"captured-received", pixels_};
  PanelOf<ImageScene> reference_{"captured-reference", queries_};
  PanelOf<ImageScene> kernel_{"captured-kernel", queries_};
  PanelOf<ImageScene> difference_{"captured-difference", queries_};
  QSpinBox* head_ = new QSpinBox;
  QSpinBox* level_ = new QSpinBox;
  QLabel* details_;
  CapturedAttention data_;
  QString variant_;
  std::int64_t query_ = 0;
};

}  // namespace ks::ui
