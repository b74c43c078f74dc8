#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "profiling/pictures/colour_map.h"
#include "ui/scene/scene.h"

namespace ks::ui {

class Canvas;

struct Spot {
  double x, y;
};

/// Which part of an image is seen, in its full-size pixels. Scenes that share one are linked.
struct Framing {
  Size image{1, 1};
  Spot centre{};
  double zoom = 1;  ///< 1 fits the whole image

  static Framing whole(Size image) { return {image, {(image.width - 1) / 2.0, (image.height - 1) / 2.0}, 1}; }
  /// Near enough to tell cells of this side apart.
  void closeIn(Spot spot, double cell) {
    constexpr double kCellsAcross = 60;
    zoom = std::max(image.width / (kCellsAcross * cell), 1.0);
    centre = zoom > 1 ? spot : whole(image).centre;
  }
};

/// A ring on a pixel. Its size is on the screen, whatever the zoom.
struct Ring {
  Spot at;
  double radius;
  Rgb colour;
  bool square = false;  ///< on its corner
};

class ImageScene : public Scene {
 public:
  explicit ImageScene(std::shared_ptr<Framing> framing);
  ~ImageScene() override;

  /// [h,w,3] uint8, holding every `stride`-th pixel of the full-size image; or with `blocks`, one for each
  /// square of that side.
  void show(const Array& colours, std::int64_t stride, bool blocks = false);
  /// [h,w] float32, likewise.
  void show(const Array& values, const ColourMap& colours, std::int64_t stride, bool blocks = false);
  /// `paint` is called later, on the canvas's thread.
  void show(std::function<Array()> paint, std::int64_t stride, bool blocks = false);
  void setRings(std::vector<Ring> rings) { rings_ = std::move(rings); }
  /// The image's coordinates under a point of the view.
  Spot toImage(Size size, double x, double y) const;

  void render(Size size, double scale, Delivery deliver) override;
  void drag(Size size, double dx, double dy, bool pans) override;
  void zoom(Size size, double x, double y, double factor) override;
  void resetView() override { *framing_ = Framing::whole(framing_->image); }

 private:
  double imagePixelsPerViewPixel(Size size) const;

  struct Image;
  class Painter;
  std::shared_ptr<Canvas> canvas_;
  std::shared_ptr<std::optional<Painter>> painter_;  ///< made and used on the canvas's thread alone
  std::shared_ptr<const Image> image_;
  std::shared_ptr<Framing> framing_;
  std::vector<Ring> rings_;
};

}  // namespace ks::ui
