#include "ui/scene/canvas.h"

#include <vtkNew.h>
#include <vtkOpenGLRenderWindow.h>
#include <vtkRenderer.h>
#include <vtkRendererCollection.h>
#include <vtkUnsignedCharArray.h>

#include <algorithm>

#include "kernels/core/error.h"

namespace ks::ui {
namespace {

template <class T>
Array upright(const T* bottomUp, const Shape& shape) {
  Array image(dtypeOf<T>(), shape);
  const auto rowLength = image.size() / shape[0];
  for (std::int64_t row = 0; row < shape[0]; ++row)
    std::copy_n(bottomUp + (shape[0] - 1 - row) * rowLength, rowLength, image.data<T>() + row * rowLength);
  return image;
}

}  // namespace

std::shared_ptr<Canvas> Canvas::shared() {
  static std::weak_ptr<Canvas> current;
  auto canvas = current.lock();
  if (!canvas) current = canvas = std::make_shared<Canvas>();
  return canvas;
}

Canvas::Canvas() : thread_([this] { serve(); }) {}

Canvas::~Canvas() { post(nullptr); }

void Canvas::post(std::function<void(Canvas&)> task) {
  const std::scoped_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  posted_.notify_one();
}

void Canvas::serve() {
  for (;;) {
    std::unique_lock lock(mutex_);
    posted_.wait(lock, [this] { return !tasks_.empty(); });
    const auto task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    if (!task) break;
    task(*this);
  }
  window_ = nullptr;
}

void Canvas::render(std::function<Frame(Canvas&)> draw, Scene::Delivery deliver) {
  post([draw = std::move(draw), deliver = std::move(deliver)](Canvas& canvas) {
    try {
      deliver(draw(canvas), {});
    } catch (const std::exception& error) {
      deliver({}, error.what());
    }
  });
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

Array Canvas::draw(vtkRenderer* renderer, Size size, Array* depths) {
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
  if (depths != nullptr) {
    std::vector<float> buffer(static_cast<std::size_t>(size.width) * size.height);
    window_->GetZbufferData(0, 0, size.width - 1, size.height - 1, buffer.data());
    *depths = upright(buffer.data(), {size.height, size.width});
  }
  return upright(bottomUp->GetPointer(0), {size.height, size.width, 3});
}

void Canvas::release(vtkRenderer* renderer) {
  if (window_ == nullptr) return;
  window_->MakeCurrent();
  window_->RemoveRenderer(renderer);
}

vtkSmartPointer<vtkRenderer> makeRenderer() {
  auto renderer = vtkSmartPointer<vtkRenderer>::New();
  renderer->SetBackground(kBackground[0] / 255.0, kBackground[1] / 255.0, kBackground[2] / 255.0);
  return renderer;
}

}  // namespace ks::ui
