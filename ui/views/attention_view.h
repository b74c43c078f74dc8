#pragma once

#include <QComboBox>
#include <QGridLayout>

#include "ui/models/attention.h"
#include "ui/scene/image_scene.h"
#include "ui/views/panel.h"
#include "ui/views/result_view.h"

namespace ks::ui {

/// The pair, where a clicked left pixel looks, and the attention received; the reference's output, the
/// kernel's, and their difference.
class AttentionView : public ResultView {
  Q_OBJECT

 public:
  AttentionView();
  void present(const Run& run, const Case& reference, const Case& kernel) override;

 private:
  void arrange(bool wideImages);
  void showOutputs();
  void select(Attention::Pixel pixel);

  std::shared_ptr<Framing> framing_ = std::make_shared<Framing>();
  PanelOf<ImageScene> left_{"attention-left", framing_};
  PanelOf<ImageScene> right_{"attention-right", framing_};
  PanelOf<ImageScene> received_{"attention-received", framing_};
  PanelOf<ImageScene> reference_{"attention-reference", framing_};
  PanelOf<ImageScene> kernel_{"attention-kernel", framing_};
  PanelOf<ImageScene> difference_{"attention-difference", framing_};
  QGridLayout* grid_ = new QGridLayout;
  QComboBox* quantity_;
  QLabel* looks_;
  Attention data_;
  Attention::Pixel selected_{};
  QString variant_;
};

}  // namespace ks::ui
