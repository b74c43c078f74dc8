#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "ui/scene/orbit.h"

namespace ks::ui {

class Canvas;
class CloudPainter;

struct Cloud {
  Array points;      ///< [N,3] float32
  ColourMap ramp{};  ///< of `values`, or without those of the heights
  Array values{};    ///< [N] float32
  Array colours{};   ///< [N,3] uint8, in the ramp's place
  UpAxis upAxis{};   ///< along which the heights are

  static Cloud byHeight(const Array& points, UpAxis upAxis = {});
};

struct Dots {
  Array points;  ///< [N,3] float32
  Rgb colour;
  float size;                  ///< in pixels
  bool inFront = false;        ///< seen through whatever is nearer
  std::vector<Rgb> colours{};  ///< one for each point, in place of `colour`

  bool operator==(const Dots&) const = default;
};

/// The size at which so many dots mark a cloud without hiding it.
float dotSizeFor(std::int64_t count);

/// A centre, with a line to each of its neighbours and, if the radius is above zero, a wire ball round it.
struct Star {
  std::array<float, 3> centre;
  Array neighbours;  ///< [N,3] float32
  float radius;
  Rgb colour;

  bool operator==(const Star&) const = default;
};

struct CloudLook {
  double pointSize = 1;  ///< times the size that suits the cloud
  bool shaded = true;    ///< by depth
  UpAxis upAxis{};
  bool showsDots = true;

  bool operator==(const CloudLook&) const = default;
};

/// All that one picture of a cloud shows.
struct CloudPicture {
  Cloud cloud;
  std::vector<Dots> dots, highlights;
  std::optional<Star> star;
  CloudLook look;
};

/// A cloud, with dots on some of its points. Each new view gets a uniform sample of at most kPointsAtOnce
/// first, and the rest in later frames.
class CloudScene : public Scene {
 public:
  static constexpr std::int64_t kPointsAtOnce = 200'000;

  explicit CloudScene(std::shared_ptr<Orbit> orbit);
  ~CloudScene() override;

  void show(Cloud cloud, std::vector<Dots> dots = {});
  /// Adds to what `show` has shown, in place of the last highlight.
  void highlight(std::vector<Dots> dots, std::optional<Star> star);
  void setLook(CloudLook look);
  const CloudLook& look() const { return picture_.look; }
  const Array& points() const { return picture_.cloud.points; }
  Orbit& orbit() const { return *orbit_; }

  void render(Size size, double scale, Delivery deliver) override;
  void drag(Size size, double dx, double dy, bool pans) override;
  void zoom(Size size, double x, double y, double factor) override;
  void resetView() override;

 private:
  std::shared_ptr<Canvas> canvas_;
  std::shared_ptr<CloudPainter> painter_;  ///< used on the canvas's thread alone
  std::shared_ptr<Orbit> orbit_;
  CloudPicture picture_;
};

}  // namespace ks::ui
