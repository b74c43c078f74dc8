#include "ui/scene/canvas.h"

#include <vtkNew.h>
#include <vtkOpenGLRenderWindow.h>
#include <vtkRenderer.h>
#include <vtkRendererCollection.h>
#include <vtkUnsignedCharArray.h>

#include <algorithm>

#include "kernels/api/error.h"

namespace ks::ui {

std::shared_ptr<Canvas> Canvas::shared() {
  static std::weak_ptr<Canvas> current;
  auto canvas = current.lock();
  if (!canvas) current = canvas = std::make_shared<Canvas>();
  return canvas;
}

void Canvas::open() {
  // VTK tries X, then EGL, then OSMesa, and warns of each that it passes over.
  vtkObject::GlobalWarningDisplayOff();
  auto window = vtkSmartPointer<vtkRenderWindow>::New();
  window->SetOffScreenRendering(1);
  window->SetMultiSamples(0);
  window->Initialize();
  failed_ = !window->GetInitialized();
  vtkObject::GlobalWarningDisplayOn();
  if (!failed_) window_ = window;
}

Array Canvas::draw(vtkRenderer* renderer, Size size) {
  if (window_ == nullptr && !failed_) open();
  if (failed_)
    throw MachineError("pictures need OpenGL 3.2, through X or EGL, and there is none; Mesa provides it");

  // The buffers only grow, and a scene takes a corner of them: resizing for every panel would cost more than
  // drawing.
  const int width = std::max(window_->GetSize()[0], size.width);
  const int height = std::max(window_->GetSize()[1], size.height);
  window_->SetSize(width, height);
  renderer->SetViewport(0, 0, static_cast<double>(size.width) / width,
                        static_cast<double>(size.height) / height);
  if (window_->HasRenderer(renderer) == 0) window_->AddRenderer(renderer);
  renderer->DrawOn();
  window_->Render();
  renderer->DrawOff();

  const vtkNew<vtkUnsignedCharArray> bottomUp;
  window_->GetPixelData(0, 0, size.width - 1, size.height - 1, /*front=*/0, bottomUp);
  Array image(DType::UInt8, {size.height, size.width, 3});
  const vtkIdType rowBytes = 3L * size.width;
  for (int row = 0; row < size.height; ++row) {
    std::copy_n(bottomUp->GetPointer((size.height - 1 - row) * rowBytes), rowBytes,
                image.data<std::uint8_t>() + row * rowBytes);
  }
  return image;
}

void Canvas::release(vtkRenderer* renderer) {
  if (window_ == nullptr) return;
  window_->MakeCurrent();
  window_->RemoveRenderer(renderer);
}

vtkSmartPointer<vtkRenderer> makeRenderer() {
  auto renderer = vtkSmartPointer<vtkRenderer>::New();
  renderer->SetBackground(0.07, 0.08, 0.11);
  return renderer;
}

}  // namespace ks::ui
