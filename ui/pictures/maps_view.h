#pragma once

#include <QComboBox>
#include <QStackedWidget>

#include "profiling/pictures/maps.h"
#include "ui/charts/chart.h"
#include "ui/pictures/image_tools.h"
#include "ui/pictures/result_view.h"

namespace ks::ui {

/// A dense op's outputs, reduced to 2D maps: the input, the error against float64 and a chart; then the
/// reference's map, the kernel's, and their difference.
class MapsView : public ResultView {
  Q_OBJECT

 public:
  MapsView();
  Showing read(const Run& run, const Case& reference, const Case& kernel) override;
  void goToError() override;

 private:
  void present(const MapSet& data, const Case& kernel);
  const StoredMap& map() const {
    return data_.maps.at(data_.levelsOf(quantity_->currentData().toInt()).at(level_->value()));
  }
  /// Fits the pickers and the framing to the chosen quantity.
  void choose();
  void paint();
  void select(StoredMap::Cell cell);
  QString placeOf(StoredMap::Cell cell) const;
  void describe(StoredMap::Cell cell);

  std::shared_ptr<Framing> framing_ = std::make_shared<Framing>();
  std::shared_ptr<Framing> imageFraming_ = std::make_shared<Framing>();
  PanelOf<ImageScene> input_{"maps-input", framing_};
  /// Replaces `input_` when the map does not lie on the image.
  PanelOf<ImageScene> inputApart_{"maps-input-apart", imageFraming_};
  PanelOf<ImageScene> errors_{"maps-errors", framing_};
  PanelOf<ImageScene> reference_{"maps-reference", framing_};
  PanelOf<ImageScene> kernel_{"maps-kernel", framing_};
  PanelOf<ImageScene> difference_{"maps-difference", framing_};
  QStackedWidget* inputs_ = new QStackedWidget;
  QLabel* noImage_;
  Chart* chart_ = new Chart("maps-chart");
  QGridLayout* grid_ = new QGridLayout;
  QComboBox* quantity_ = new QComboBox;
  QSpinBox* layer_ = numberPicker("maps-layer", tr("layer"));
  QSpinBox* level_ = numberPicker("maps-level", tr("level"));
  QPushButton* worst_ = worstErrorButton("maps-worst");
  QLabel* values_ = readout("maps-values");
  MapSet data_;
  std::string op_, variant_;
  Spot selected_{};
};

}  // namespace ks::ui
