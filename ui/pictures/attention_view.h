#pragma once

#include <QCheckBox>
#include <QComboBox>

#include "profiling/pictures/attention.h"
#include "ui/pictures/image_tools.h"
#include "ui/pictures/result_view.h"

namespace ks::ui {

/// The pair, where a clicked left pixel looks, and the attention received; the reference's output, the
/// kernel's, and their difference.
class AttentionView : public ResultView {
  Q_OBJECT

 public:
  AttentionView();
  Showing read(const Run& run, const Case& reference, const Case& kernel) override;
  void goToError() override;

 private:
  void present(const Attention& data, const Layer& occluders, const Case& kernel);
  void showLeft();
  void showLevel();
  void showOutputs();
  void select(Attention::Pixel pixel);
  void describe(Attention::Pixel pixel);

  std::shared_ptr<Framing> framing_ = std::make_shared<Framing>();
  PanelOf<ImageScene> left_{"attention-left", framing_};
  PanelOf<ImageScene> right_{"attention-right", framing_};
  PanelOf<ImageScene> received_{"attention-received", framing_};
  PanelOf<ImageScene> reference_{"attention-reference", framing_};
  PanelOf<ImageScene> kernel_{"attention-kernel", framing_};
  PanelOf<ImageScene> difference_{"attention-difference", framing_};
  QGridLayout* grid_ = new QGridLayout;
  QComboBox* quantity_;
  QLabel* why_;
  QCheckBox* occluded_ = new QCheckBox(tr("Hatch occlusions"));
  QSpinBox* level_ = numberPicker("attention-level", tr("level"));
  QPushButton* worst_ = worstErrorButton("attention-worst");
  QLabel* matches_ = readout("attention-looks");
  QLabel* values_ = readout("attention-values");
  Attention data_;
  Layer occluders_;
  std::int64_t searched_ = 0;
  Attention::Pixel selected_{};
  QString variant_;
};

}  // namespace ks::ui
