#include "ui/scene/image_scene.h"

#include <vtkActor.h>
#include <vtkCamera.h>
#include <vtkCellArray.h>
#include <vtkImageActor.h>
#include <vtkImageData.h>
#include <vtkImageMapper3D.h>
#include <vtkPointData.h>
#include <vtkPoints.h>
#include <vtkPolyData.h>
#include <vtkPolyDataMapper.h>
#include <vtkProperty.h>
#include <vtkRenderer.h>
#include <vtkUnsignedCharArray.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>

#include "ui/scene/canvas.h"

namespace ks::ui {
namespace {

// The camera looks along +z with y down, as an image's rows run; nearer things have a smaller z.
constexpr double kCameraZ = -10;

// Each ring has a dark edge behind it, so that it shows on any image.
vtkSmartPointer<vtkPolyData> ringMesh(const std::vector<Ring>& rings, double unit) {
  const vtkNew<vtkPoints> points;
  const vtkNew<vtkCellArray> strips;
  const vtkNew<vtkUnsignedCharArray> colours;
  colours->SetNumberOfComponents(3);
  const auto addBand = [&](const Ring& ring, double halfWidth, double z, Rgb colour) {
    constexpr int kSegments = 32;
    strips->InsertNextCell(2 * (kSegments + 1));
    for (int i = 0; i <= kSegments; ++i) {
      const double angle = 2 * std::numbers::pi * i / kSegments;
      for (const double radius : {ring.radius - halfWidth, ring.radius + halfWidth}) {
        strips->InsertCellPoint(points->InsertNextPoint(ring.at.x + unit * radius * std::cos(angle),
                                                        ring.at.y + unit * radius * std::sin(angle), z));
        colours->InsertNextTypedTuple(colour.data());
      }
    }
  };
  for (const auto& ring : rings) {
    addBand(ring, 2.1, -1, {0, 0, 0});
    addBand(ring, 1.1, -2, ring.colour);
  }
  auto mesh = vtkSmartPointer<vtkPolyData>::New();
  mesh->SetPoints(points);
  mesh->SetStrips(strips);
  mesh->GetPointData()->SetScalars(colours);
  return mesh;
}

}  // namespace

struct ImageScene::Parts {
  std::shared_ptr<Canvas> canvas = Canvas::shared();
  vtkSmartPointer<vtkRenderer> renderer = makeRenderer();
  vtkNew<vtkImageActor> image;
  vtkNew<vtkPolyDataMapper> rings;
};

ImageScene::ImageScene(std::shared_ptr<Framing> framing)
    : parts_(std::make_unique<Parts>()), framing_(std::move(framing)) {
  const vtkNew<vtkActor> rings;
  rings->SetMapper(parts_->rings);
  rings->GetProperty()->LightingOff();
  parts_->renderer->AddActor(rings);
  parts_->renderer->AddViewProp(parts_->image);
  parts_->image->GetMapper()->BorderOn();  // or the outermost pixels would be cut in half
  parts_->image->VisibilityOff();
}

ImageScene::~ImageScene() { parts_->canvas->release(parts_->renderer); }

void ImageScene::show(const Array& colours, std::int64_t stride, bool blocks) {
  const vtkNew<vtkImageData> data;
  data->SetDimensions(static_cast<int>(colours.dim(1)), static_cast<int>(colours.dim(0)), 1);
  data->SetSpacing(static_cast<double>(stride), static_cast<double>(stride), 1);
  const double origin = blocks ? static_cast<double>(stride - 1) / 2 : 0;
  data->SetOrigin(origin, origin, 0);
  data->AllocateScalars(VTK_UNSIGNED_CHAR, 3);
  std::memcpy(data->GetScalarPointer(), colours.bytes().data(), colours.bytes().size());
  parts_->image->SetInputData(data);
  parts_->image->VisibilityOn();
  stride_ = stride;
}

double ImageScene::imagePixelsPerViewPixel(Size size) const {
  return std::max(static_cast<double>(framing_->image.width) / size.width,
                  static_cast<double>(framing_->image.height) / size.height) /
         framing_->zoom;
}

Spot ImageScene::toImage(Size size, double x, double y) const {
  const double unit = imagePixelsPerViewPixel(size);
  return {framing_->centre.x + (x - size.width / 2.0) * unit,
          framing_->centre.y + (y - size.height / 2.0) * unit};
}

Array ImageScene::render(Size size, double scale) {
  const double unit = imagePixelsPerViewPixel(size);
  // Smooth when it is shrunk; when it is magnified, the pixels themselves are what the user is after.
  parts_->image->SetInterpolate(static_cast<vtkTypeBool>(unit * 2 > static_cast<double>(stride_)));
  parts_->rings->SetInputData(ringMesh(rings_, unit * scale));
  vtkCamera* camera = parts_->renderer->GetActiveCamera();
  camera->ParallelProjectionOn();
  camera->SetParallelScale(unit * size.height / 2);
  camera->SetFocalPoint(framing_->centre.x, framing_->centre.y, 0);
  camera->SetPosition(framing_->centre.x, framing_->centre.y, kCameraZ);
  camera->SetViewUp(0, -1, 0);
  camera->SetClippingRange(1, -2 * kCameraZ);
  return parts_->canvas->draw(parts_->renderer, size);
}

void ImageScene::drag(Size size, double dx, double dy, bool /*pans*/) {
  const double unit = imagePixelsPerViewPixel(size);
  framing_->centre = {std::clamp<double>(framing_->centre.x - dx * unit, 0, framing_->image.width),
                      std::clamp<double>(framing_->centre.y - dy * unit, 0, framing_->image.height)};
}

void ImageScene::zoom(Size size, double x, double y, double factor) {
  const Spot before = toImage(size, x, y);
  framing_->zoom = std::min(framing_->zoom * factor, 200.0);
  const Spot after = toImage(size, x, y);
  framing_->centre = {framing_->centre.x + before.x - after.x, framing_->centre.y + before.y - after.y};
  if (framing_->zoom <= 1) resetView();
}

}  // namespace ks::ui
