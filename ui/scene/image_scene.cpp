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
    const int segments = ring.square ? 4 : 32;
    if (ring.square) halfWidth *= std::numbers::sqrt2;
    strips->InsertNextCell(2 * (segments + 1));
    for (int i = 0; i <= segments; ++i) {
      const double angle = 2 * std::numbers::pi * i / segments;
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

struct ImageScene::Image {
  std::function<Array()> paint;
  double stride;
  bool blocks;
};

class ImageScene::Painter {
 public:
  Painter() {
    const vtkNew<vtkActor> rings;
    rings->SetMapper(rings_);
    rings->GetProperty()->LightingOff();
    renderer_->AddActor(rings);
    renderer_->AddViewProp(actor_);
    actor_->GetMapper()->BorderOn();  // or the outermost pixels would be cut in half
  }

  /// `unit` is the image's pixels in one of the view's.
  void prepare(const std::shared_ptr<const Image>& image, Spot centre, double unit, int height) {
    if (image && image != shown_) upload(*image);
    shown_ = image;
    actor_->SetVisibility(static_cast<vtkTypeBool>(image != nullptr));
    // Smooth when it is shrunk; when it is magnified, the pixels themselves are what the user is after.
    actor_->SetInterpolate(static_cast<vtkTypeBool>(image && unit * 2 > image->stride));
    vtkCamera* camera = renderer_->GetActiveCamera();
    camera->ParallelProjectionOn();
    camera->SetParallelScale(unit * height / 2);
    camera->SetFocalPoint(centre.x, centre.y, 0);
    camera->SetPosition(centre.x, centre.y, kCameraZ);
    camera->SetViewUp(0, -1, 0);
    camera->SetClippingRange(1, -2 * kCameraZ);
  }
  void setRings(vtkPolyData* mesh) { rings_->SetInputData(mesh); }
  vtkRenderer* renderer() const { return renderer_; }

 private:
  void upload(const Image& image) {
    const Array colours = image.paint();
    const vtkNew<vtkImageData> data;
    data->SetDimensions(static_cast<int>(colours.dim(1)), static_cast<int>(colours.dim(0)), 1);
    data->SetSpacing(image.stride, image.stride, 1);
    const double origin = image.blocks ? (image.stride - 1) / 2 : 0;
    data->SetOrigin(origin, origin, 0);
    data->AllocateScalars(VTK_UNSIGNED_CHAR, 3);
    std::memcpy(data->GetScalarPointer(), colours.bytes().data(), colours.bytes().size());
    actor_->SetInputData(data);
  }

  vtkSmartPointer<vtkRenderer> renderer_ = makeRenderer();
  vtkNew<vtkImageActor> actor_;
  vtkNew<vtkPolyDataMapper> rings_;
  std::shared_ptr<const Image> shown_;
};

ImageScene::ImageScene(std::shared_ptr<Framing> framing)
    : canvas_(Canvas::shared()),
      painter_(std::make_shared<std::optional<Painter>>()),
      framing_(std::move(framing)) {}

ImageScene::~ImageScene() {
  canvas_->post([painter = std::move(painter_)](Canvas& canvas) {
    if (auto& made = *painter) canvas.release(made->renderer());
  });
}

void ImageScene::show(const Array& colours, std::int64_t stride, bool blocks) {
  show([colours] { return colours; }, stride, blocks);
}

void ImageScene::show(const Array& values, const ColourMap& colours, std::int64_t stride, bool blocks) {
  show([values, colours] { return colours.paint(values); }, stride, blocks);
}

void ImageScene::show(std::function<Array()> paint, std::int64_t stride, bool blocks) {
  image_ = std::make_shared<const Image>(Image{std::move(paint), static_cast<double>(stride), blocks});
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

void ImageScene::render(Size size, double scale, Delivery deliver) {
  canvas_->render(
      [slot = painter_, image = image_, rings = rings_, centre = framing_->centre,
       unit = imagePixelsPerViewPixel(size), size, scale](Canvas& canvas) {
        auto& made = *slot;
        Painter& painter = made ? *made : made.emplace();
        painter.prepare(image, centre, unit, size.height);
        painter.setRings(ringMesh(rings, unit * scale));
        return Frame{canvas.draw(painter.renderer(), size)};
      },
      std::move(deliver));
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
