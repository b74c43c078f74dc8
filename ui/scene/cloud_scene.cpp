#include "ui/scene/cloud_scene.h"

#include <algorithm>
#include <cmath>

#include "ui/scene/cloud_painter.h"

namespace ks::ui {

Cloud Cloud::byHeight(const Array& points, UpAxis upAxis) {
  auto heights = sampleOf(points, upAxis.axis);
  for (float& height : heights) height *= upAxis.sign;
  return {points, {Ramp::Height, percentile(heights, 0.02), percentile(heights, 0.98)}, {}, {}, upAxis};
}

float dotSizeFor(std::int64_t count) {
  return std::clamp(110 / std::sqrt(static_cast<float>(count + 1)), 1.5F, 8.0F);
}

CloudScene::CloudScene(std::shared_ptr<Orbit> orbit)
    : canvas_(Canvas::shared()), painter_(std::make_shared<CloudPainter>()), orbit_(std::move(orbit)) {}

CloudScene::~CloudScene() {
  canvas_->post([painter = std::move(painter_)](Canvas& canvas) { painter->release(canvas); });
}

void CloudScene::show(Cloud cloud, std::vector<Dots> dots) {
  picture_ = {std::move(cloud), std::move(dots), {}, {}, picture_.look};
  orbit_->upAxis = picture_.look.upAxis;
  // A hidden scene is not drawn again, and would keep its last cloud.
  if (!points()) canvas_->post([painter = painter_](Canvas& canvas) { painter->release(canvas); });
}

void CloudScene::setLook(CloudLook look) {
  picture_.look = look;
  orbit_->upAxis = look.upAxis;
}

void CloudScene::highlight(std::vector<Dots> dots, std::optional<Star> star) {
  picture_.highlights = std::move(dots);
  picture_.star = std::move(star);
}

void CloudScene::render(Size size, double scale, Delivery deliver) {
  canvas_->render([painter = painter_, picture = picture_, orbit = *orbit_, size,
                   scale](Canvas& canvas) { return painter->paint(canvas, picture, {orbit, size, scale}); },
                  std::move(deliver));
}

void CloudScene::drag(Size size, double dx, double dy, bool pans) {
  constexpr double kDegreesPerPixel = 0.35;
  if (!pans) {
    orbit_->azimuth -= dx * kDegreesPerPixel;
    orbit_->elevation = std::clamp(orbit_->elevation + dy * kDegreesPerPixel, -90.0, 90.0);
    return;
  }
  const auto [back, right, up] = orbit_->axes();
  const double perPixel = 2 * orbit_->radius / std::min(size.width, size.height);
  for (std::size_t axis = 0; axis < 3; ++axis)
    orbit_->focus[axis] += (up[axis] * dy - right[axis] * dx) * perPixel;
}

void CloudScene::zoom(Size size, double x, double y, double factor) {
  // Bring what is under the cursor to the middle, zoom, and put it back.
  drag(size, size.width / 2.0 - x, size.height / 2.0 - y, true);
  orbit_->radius = std::clamp(orbit_->radius / factor, 1e-30, 1e30);
  drag(size, x - size.width / 2.0, y - size.height / 2.0, true);
}

void CloudScene::resetView() {
  if (points()) *orbit_ = Orbit::fitting(points());
  orbit_->upAxis = picture_.look.upAxis;
}

}  // namespace ks::ui
