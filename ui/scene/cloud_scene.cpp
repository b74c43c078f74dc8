#include "ui/scene/cloud_scene.h"

#include <vtkActor.h>
#include <vtkCamera.h>
#include <vtkCellArray.h>
#include <vtkMath.h>
#include <vtkPointData.h>
#include <vtkPoints.h>
#include <vtkPolyData.h>
#include <vtkPolyDataMapper.h>
#include <vtkProperty.h>
#include <vtkRenderer.h>
#include <vtkShaderProperty.h>
#include <vtkUnsignedCharArray.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "ui/scene/canvas.h"

namespace ks::ui {
namespace {

constexpr double kViewAngle = 35;
constexpr double kDegreesPerPixel = 0.35;

constexpr double kPickPixels = 24;

/// An actor, and the size of its points in pixels.
using Sized = std::pair<vtkSmartPointer<vtkActor>, float>;

vtkSmartPointer<vtkActor> actorOf(vtkPolyData* data) {
  const vtkNew<vtkPolyDataMapper> mapper;
  mapper->SetInputData(data);
  auto actor = vtkSmartPointer<vtkActor>::New();
  actor->SetMapper(mapper);
  return actor;
}

template <class Colouring>
vtkSmartPointer<vtkActor> pointActor(const Array& positions, Colouring colourOf) {
  const vtkNew<vtkPoints> points;
  const vtkNew<vtkCellArray> vertices;
  const vtkNew<vtkUnsignedCharArray> colours;
  colours->SetNumberOfComponents(3);
  const auto* position = positions.data<float>();
  for (vtkIdType i = 0; i < positions.dim(0); ++i, position += 3) {
    points->InsertNextPoint(position);
    vertices->InsertNextCell(1, &i);
    colours->InsertNextTypedTuple(colourOf(i).data());
  }
  const vtkNew<vtkPolyData> data;
  data->SetPoints(points);
  data->SetVerts(vertices);
  data->GetPointData()->SetScalars(colours);
  return actorOf(data);
}

Sized dotsActor(const Dots& dots) {
  const auto actor = pointActor(
      dots.points, [&](vtkIdType i) { return dots.colours.empty() ? dots.colour : dots.colours.at(i); });
  if (dots.inFront) {
    actor->GetShaderProperty()->AddFragmentShaderReplacement("//VTK::Coincident::Impl", true,
                                                             "gl_FragDepth = 0.0;", false);
  }
  auto* look = actor->GetProperty();
  look->RenderPointsAsSpheresOn();
  look->SetAmbient(0.7);
  look->SetDiffuse(0.4);
  return {actor, dots.size};
}

Sized starActor(const Star& star) {
  constexpr int kSegments = 64;
  const vtkNew<vtkPoints> points;
  const vtkNew<vtkCellArray> lines;
  const vtkIdType centre = points->InsertNextPoint(star.centre.data());
  for (vtkIdType i = 0; i < star.neighbours.dim(0); ++i) {
    lines->InsertNextCell({centre, points->InsertNextPoint(star.neighbours.data<float>() + 3 * i)});
  }
  for (std::size_t axis = 0; axis < 3 && star.radius > 0 && std::isfinite(star.radius); ++axis) {
    lines->InsertNextCell(kSegments + 1);
    for (int i = 0; i <= kSegments; ++i) {
      const float angle = 2 * std::numbers::pi_v<float> * static_cast<float>(i) / kSegments;
      auto position = star.centre;
      position.at(axis) += star.radius * std::cos(angle);
      position.at((axis + 1) % 3) += star.radius * std::sin(angle);
      lines->InsertCellPoint(points->InsertNextPoint(position.data()));
    }
  }
  const vtkNew<vtkPolyData> data;
  data->SetPoints(points);
  data->SetLines(lines);
  const auto actor = actorOf(data);
  actor->GetProperty()->LightingOff();
  actor->GetProperty()->SetColor(star.colour[0] / 255.0, star.colour[1] / 255.0, star.colour[2] / 255.0);
  return {actor, 1};
}

struct Axes {
  std::array<double, 3> back, right, up;
};

Axes axesOf(const Orbit& orbit) {
  const double azimuth = vtkMath::RadiansFromDegrees(orbit.azimuth);
  const double elevation = vtkMath::RadiansFromDegrees(orbit.elevation);
  const double c = std::cos(azimuth);
  const double s = std::sin(azimuth);
  return {{c * std::cos(elevation), s * std::cos(elevation), std::sin(elevation)},
          {-s, c, 0},
          {-c * std::sin(elevation), -s * std::sin(elevation), std::cos(elevation)}};
}

double distanceOf(const Orbit& orbit) {
  return orbit.radius / std::tan(vtkMath::RadiansFromDegrees(kViewAngle / 2));
}

std::vector<float> coordinatesAlong(const Array& points, int axis) {
  std::vector<float> coordinates(points.dim(0));
  const auto* all = points.data<float>();
  for (std::size_t i = 0; i < coordinates.size(); ++i) coordinates[i] = all[3 * i + axis];
  return coordinates;
}

}  // namespace

ColourMap heightColours(const Array& points) {
  const auto z = coordinatesAlong(points, 2);
  return {Ramp::Height, percentile(z, 0.02), percentile(z, 0.98)};
}

Orbit Orbit::fitting(const Array& points) {
  Orbit orbit;
  std::vector<float> distances(points.dim(0));
  for (int axis = 0; axis < 3; ++axis) {
    const auto coordinates = coordinatesAlong(points, axis);
    const float middle = std::midpoint(percentile(coordinates, 0.1), percentile(coordinates, 0.9));
    orbit.focus.at(axis) = middle;
    for (std::size_t i = 0; i < distances.size(); ++i)
      distances[i] = std::hypot(distances[i], coordinates[i] - middle);
  }
  const double radius = std::min(1.1 * percentile(distances, 1), 1.55 * percentile(distances, 0.7));
  if (radius > 0) orbit.radius = radius;
  return orbit;
}

void Orbit::include(const Array& points) {
  // Perspective pushes what is near the camera outward.
  constexpr double kMargin = 1.25;
  for (std::int64_t i = 0; i < points.dim(0); ++i) {
    const float* point = points.data<float>() + 3 * i;
    const double distance = std::hypot(point[0] - focus[0], point[1] - focus[1], point[2] - focus[2]);
    if (!std::isfinite(distance) || distance * kMargin <= radius) continue;
    const double shift = std::max(distance - radius, 0.0) / 2;
    for (std::size_t axis = 0; axis < 3; ++axis)
      focus.at(axis) += (point[axis] - focus.at(axis)) * shift / distance;
    radius = (distance - shift) * kMargin;
  }
}

struct CloudScene::Parts {
  std::shared_ptr<Canvas> canvas = Canvas::shared();
  vtkSmartPointer<vtkRenderer> renderer = makeRenderer();
  std::vector<Sized> actorsAndSizes;  // the cloud first, and the highlight last
  std::size_t shown = 0;              // those before the highlight
};

CloudScene::CloudScene(std::shared_ptr<Orbit> orbit)
    : parts_(std::make_unique<Parts>()), orbit_(std::move(orbit)) {}

CloudScene::~CloudScene() { parts_->canvas->release(parts_->renderer); }

void CloudScene::show(const Array& cloud, const ColourMap& heights, const std::vector<Dots>& dots,
                      const Array& colours) {
  auto& actors = parts_->actorsAndSizes;
  actors.resize(1);
  if (cloud != cloud_ || colours != colours_) {
    cloud_ = cloud;
    colours_ = colours;
    const auto* own = colours ? reinterpret_cast<const Rgb*>(colours.data<std::uint8_t>()) : nullptr;
    const float size = std::clamp(280 / std::sqrt(static_cast<float>(cloud.dim(0) + 1)), 1.4F, 4.0F);
    actors[0] = {pointActor(cloud,
                            [&](vtkIdType i) {
                              return own != nullptr ? own[i] : heights(cloud.data<float>()[3 * i + 2]);
                            }),
                 size};
    actors[0].first->GetProperty()->LightingOff();
  }
  for (const auto& set : dots) actors.push_back(dotsActor(set));
  parts_->shown = actors.size();
  highlight({}, {});
}

void CloudScene::highlight(const std::vector<Dots>& dots, const std::optional<Star>& star) {
  auto& actors = parts_->actorsAndSizes;
  actors.resize(parts_->shown);
  if (star) actors.push_back(starActor(*star));
  for (const auto& set : dots) actors.push_back(dotsActor(set));
  parts_->renderer->RemoveAllViewProps();
  for (const auto& [actor, size] : actors) parts_->renderer->AddActor(actor);
}

std::optional<std::int64_t> CloudScene::pointAt(Size size, double x, double y, const Array& points) const {
  const auto [back, right, up] = axesOf(*orbit_);
  const double distance = distanceOf(*orbit_);
  const double pixelsAtFocus = std::min(size.width, size.height) / (2 * orbit_->radius);
  std::optional<std::int64_t> nearest;
  double least = kPickPixels;
  const auto* position = points.data<float>();
  for (std::int64_t i = 0; i < points.dim(0); ++i, position += 3) {
    const auto& focus = orbit_->focus;
    const std::array offset{position[0] - focus[0], position[1] - focus[1], position[2] - focus[2]};
    const auto along = [&](const auto& axis) { return vtkMath::Dot(offset.data(), axis.data()); };
    const double scale = pixelsAtFocus * distance / (distance - along(back));
    const double away =
        std::hypot(size.width / 2.0 + along(right) * scale - x, size.height / 2.0 - along(up) * scale - y);
    if (scale > 0 && away < least) {
      least = away;
      nearest = i;
    }
  }
  return nearest;
}

Array CloudScene::render(Size size, double scale) {
  const auto [back, right, up] = axesOf(*orbit_);
  const auto& focus = orbit_->focus;
  const double distance = distanceOf(*orbit_);
  vtkCamera* camera = parts_->renderer->GetActiveCamera();
  camera->SetViewAngle(kViewAngle);
  camera->SetUseHorizontalViewAngle(static_cast<vtkTypeBool>(size.width < size.height));
  camera->SetFocalPoint(focus.data());
  camera->SetPosition(focus[0] + distance * back[0], focus[1] + distance * back[1],
                      focus[2] + distance * back[2]);
  camera->SetViewUp(up.data());
  parts_->renderer->ResetCameraClippingRange();
  for (const auto& [actor, pixels] : parts_->actorsAndSizes)
    actor->GetProperty()->SetPointSize(pixels * static_cast<float>(scale));
  return parts_->canvas->draw(parts_->renderer, size);
}

void CloudScene::drag(Size size, double dx, double dy, bool pans) {
  if (!pans) {
    orbit_->azimuth -= dx * kDegreesPerPixel;
    orbit_->elevation = std::clamp(orbit_->elevation + dy * kDegreesPerPixel, -90.0, 90.0);
    return;
  }
  const auto [back, right, up] = axesOf(*orbit_);
  const double perPixel = 2 * orbit_->radius / std::min(size.width, size.height);
  for (std::size_t axis = 0; axis < 3; ++axis)
    orbit_->focus[axis] += (up[axis] * dy - right[axis] * dx) * perPixel;
}

void CloudScene::zoom(Size size, double x, double y, double factor) {
  // Bring what is under the cursor to the middle, zoom, and put it back.
  drag(size, size.width / 2.0 - x, size.height / 2.0 - y, true);
  orbit_->radius /= factor;
  drag(size, x - size.width / 2.0, y - size.height / 2.0, true);
}

void CloudScene::resetView() {
  if (cloud_) *orbit_ = Orbit::fitting(cloud_);
}

}  // namespace ks::ui
