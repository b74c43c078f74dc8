#include "ui/scene/cloud_painter.h"

#include <vtkCamera.h>
#include <vtkCellArray.h>
#include <vtkPointData.h>
#include <vtkPoints.h>
#include <vtkPolyData.h>
#include <vtkPolyDataMapper.h>
#include <vtkProperty.h>
#include <vtkShaderProperty.h>
#include <vtkUnsignedCharArray.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numbers>

namespace ks::ui {
namespace {

// The longest that adding detail should keep a new view waiting.
constexpr std::chrono::milliseconds kStep{60};

vtkSmartPointer<vtkActor> actorOf(vtkPolyData* data) {
  const vtkNew<vtkPolyDataMapper> mapper;
  mapper->SetInputData(data);
  auto actor = vtkSmartPointer<vtkActor>::New();
  actor->SetMapper(mapper);
  return actor;
}

// Takes one of every `parts` consecutive points. Which one varies, or a scanner's lines would show as
// stripes.
template <class Colouring>
vtkSmartPointer<vtkActor> pointActor(const Array& positions, std::int64_t part, std::int64_t parts,
                                     Colouring colourOf) {
  const auto all = positionsIn(positions);
  const vtkNew<vtkPoints> points;
  const vtkNew<vtkCellArray> vertices;
  const vtkNew<vtkUnsignedCharArray> colours;
  colours->SetNumberOfComponents(3);
  vertices->Use32BitStorage();
  vertices->InsertNextCell(0);
  for (std::int64_t run = 0; run * parts < std::ssize(all); ++run) {
    const std::int64_t i = run * parts + (part + (run * 2654435761 >> 12)) % parts;
    if (i >= std::ssize(all)) continue;
    vertices->InsertCellPoint(points->InsertNextPoint(all[i].data()));
    colours->InsertNextTypedTuple(colourOf(i).data());
  }
  vertices->UpdateCellCount(static_cast<int>(points->GetNumberOfPoints()));
  const vtkNew<vtkPolyData> data;
  data->SetPoints(points);
  data->SetVerts(vertices);
  data->GetPointData()->SetScalars(colours);
  data->Squeeze();
  return actorOf(data);
}

vtkSmartPointer<vtkActor> partActor(const Cloud& cloud, std::int64_t part, std::int64_t parts) {
  const auto* own =
      cloud.colours ? reinterpret_cast<const Rgb*>(cloud.colours.data<std::uint8_t>()) : nullptr;
  const float* values = cloud.values ? cloud.values.data<float>() : nullptr;
  const auto* points = cloud.points.data<float>();
  auto actor = pointActor(cloud.points, part, parts, [&](std::int64_t i) {
    if (own != nullptr) return own[i];
    return cloud.ramp(values != nullptr ? values[i] : cloud.upAxis.heightOf(points + (3 * i)));
  });
  actor->GetProperty()->LightingOff();
  return actor;
}

vtkSmartPointer<vtkActor> dotsActor(const Dots& dots, double scale) {
  auto actor = pointActor(dots.points, 0, 1, [&](vtkIdType i) {
    return dots.colours.empty() ? dots.colour : dots.colours.at(i);
  });
  if (dots.inFront) {
    actor->GetShaderProperty()->AddFragmentShaderReplacement("//VTK::Coincident::Impl", true,
                                                             "gl_FragDepth = 0.0;", false);
  }
  auto* look = actor->GetProperty();
  look->RenderPointsAsSpheresOn();
  look->SetAmbient(0.7);
  look->SetDiffuse(0.4);
  look->SetPointSize(dots.size * static_cast<float>(scale));
  return actor;
}

vtkSmartPointer<vtkActor> starActor(const Star& star, double scale) {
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
  auto actor = actorOf(data);
  actor->GetProperty()->LightingOff();
  actor->GetProperty()->SetColor(star.colour[0] / 255.0, star.colour[1] / 255.0, star.colour[2] / 255.0);
  actor->GetProperty()->SetLineWidth(static_cast<float>(scale));
  return actor;
}

// The planes follow from the orbit alone, so that the depths of all parts and marks compare.
void aim(vtkRenderer& renderer, const CloudPainter::View& view) {
  const auto [back, right, up] = view.orbit.axes();
  const auto& focus = view.orbit.focus;
  const double distance = view.orbit.distance();
  vtkCamera* camera = renderer.GetActiveCamera();
  camera->SetViewAngle(Orbit::kViewAngle);
  camera->SetUseHorizontalViewAngle(static_cast<vtkTypeBool>(view.size.width < view.size.height));
  camera->SetFocalPoint(focus.data());
  camera->SetPosition(focus[0] + distance * back[0], focus[1] + distance * back[1],
                      focus[2] + distance * back[2]);
  camera->SetViewUp(up.data());
  camera->SetClippingRange(DepthImage::kNear * distance, 1e4 * distance);
}

// Arrays are compared by address, since comparing ten million points would take longer than drawing a part.
bool isSame(const Cloud& a, const Cloud& b) {
  const auto keyOf = [](const Cloud& cloud) {
    return std::tuple(cloud.points.bytes().data(), cloud.values.bytes().data(), cloud.colours.bytes().data(),
                      cloud.ramp.ramp, cloud.ramp.low, cloud.ramp.high, cloud.upAxis);
  };
  return keyOf(a) == keyOf(b);
}

}  // namespace

Frame CloudPainter::paint(Canvas& canvas, const CloudPicture& picture, const View& view) {
  constexpr std::size_t kMaxRecentFrames = 8;
  constexpr std::int64_t kMaxRecentPoints = 500'000;  // since a frame that is kept keeps its cloud
  const auto isOfPicture = [&](const Drawn& drawn) {
    const CloudPicture& other = drawn.picture;
    return isSame(other.cloud, picture.cloud) && other.dots == picture.dots &&
           other.highlights == picture.highlights && other.star == picture.star && other.look == picture.look;
  };
  const auto isWanted = [&](const Drawn& drawn) { return drawn.view == view && isOfPicture(drawn); };
  if (const auto found = std::ranges::find_if(recent_, isWanted); found != recent_.end()) {
    recent_.splice(recent_.begin(), recent_, found);
    return found->frame;
  }
  Frame frame = draw(canvas, picture, view);
  if (!frame.whole || frame.points > kMaxRecentPoints) return frame;
  // Its frames of other sizes stay, since the panels' size differs from row to row.
  recent_.remove_if([&](const Drawn& drawn) { return drawn.view.orbit != view.orbit && isOfPicture(drawn); });
  recent_.push_front({picture, view, frame});
  if (recent_.size() > kMaxRecentFrames) recent_.pop_back();
  return frame;
}

Frame CloudPainter::draw(Canvas& canvas, const CloudPicture& picture, const View& view) {
  if (cloudRenderer_ == nullptr || !isSame(cloud_, picture.cloud)) {
    release(canvas);
    cloudRenderer_ = makeRenderer();
    marksRenderer_ = makeRenderer();
    cloud_ = picture.cloud;
    parts_.resize(cloud_.points ? thinnedSize(cloud_.points.dim(0), CloudScene::kPointsAtOnce) : 0);
  }
  if (view != view_ || picture.look.pointSize != pointSize_) {
    view_ = view;
    pointSize_ = picture.look.pointSize;
    drawn_ = {};
    partsDrawn_ = pointsDrawn_ = 0;
    partsAtOnce_ = 1;
    for (vtkRenderer* renderer : {cloudRenderer_.Get(), marksRenderer_.Get()}) aim(*renderer, view);
  }
  if (!drawn_.colours || partsDrawn_ < parts_.size()) addParts(canvas);

  const auto copyOf = [](const Array& array) {
    return Array::fromBytes(array.dtype(), array.shape(), array.bytes());
  };
  DepthImage image{
      picture.look.shaded ? drawn_.shaded(static_cast<int>(std::ceil(view.scale))) : copyOf(drawn_.colours),
      {}};
  if (!picture.dots.empty() || !picture.highlights.empty() || picture.star) {
    image.depths = copyOf(drawn_.depths);
    image.add(drawMarks(canvas, picture));
  }
  return {image.colours, partsDrawn_ == parts_.size(), pointsDrawn_};
}

void CloudPainter::addParts(Canvas& canvas) {
  const auto start = std::chrono::steady_clock::now();
  const std::size_t end = std::min(partsDrawn_ + partsAtOnce_, parts_.size());
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    const bool isDue = i >= partsDrawn_ && i < end;
    if (isDue && parts_[i] == nullptr) {
      parts_[i] = partActor(cloud_, static_cast<std::int64_t>(i), std::ssize(parts_));
      cloudRenderer_->AddActor(parts_[i]);
    }
    if (parts_[i] != nullptr) parts_[i]->SetVisibility(static_cast<vtkTypeBool>(isDue));
    if (!isDue) continue;
    const double size = std::clamp(280 / std::sqrt(static_cast<double>(cloud_.points.dim(0))), 1.4, 4.0);
    parts_[i]->GetProperty()->SetPointSize(static_cast<float>(size * pointSize_ * view_.scale));
    pointsDrawn_ += parts_[i]->GetMapper()->GetInput()->GetNumberOfPoints();
  }
  DepthImage image;
  image.colours = canvas.draw(cloudRenderer_, view_.size, &image.depths);
  drawn_.add(image);
  partsDrawn_ = end;
  if (std::chrono::steady_clock::now() - start < kStep / 2) partsAtOnce_ *= 2;
}

DepthImage CloudPainter::drawMarks(Canvas& canvas, const CloudPicture& picture) {
  // So that they stay larger than the cloud's own points.
  const double scale = view_.scale * std::max(std::sqrt(pointSize_), 1.0);
  marksRenderer_->RemoveAllViewProps();
  const auto add = [&](const std::vector<Dots>& sets) {
    for (const Dots& dots : sets) {
      if (dots.points.dim(0) > 0) marksRenderer_->AddActor(dotsActor(dots, scale));
    }
  };
  if (picture.look.showsDots) add(picture.dots);
  if (picture.star) marksRenderer_->AddActor(starActor(*picture.star, view_.scale));
  add(picture.highlights);
  DepthImage marks;
  marks.colours = canvas.draw(marksRenderer_, view_.size, &marks.depths);
  return marks;
}

void CloudPainter::release(Canvas& canvas) {
  for (vtkRenderer* renderer : {cloudRenderer_.Get(), marksRenderer_.Get()}) {
    if (renderer != nullptr) canvas.release(renderer);
  }
  auto recent = std::move(recent_);
  *this = {};
  recent_ = std::move(recent);
}

}  // namespace ks::ui
