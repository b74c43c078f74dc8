#pragma once

#include <vtkRenderWindow.h>
#include <vtkRenderer.h>
#include <vtkSmartPointer.h>

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>

#include "ui/scene/scene.h"

namespace ks::ui {

/// One off-screen OpenGL context, with a thread of its own, that all scenes take turns on. Qt only ever gets
/// finished pixels, so the window needs no OpenGL itself and never waits for it, and the same code draws with
/// no display at all.
class Canvas {
 public:
  /// Lives as long as any scene holds it.
  static std::shared_ptr<Canvas> shared();
  Canvas();
  ~Canvas();

  /// Tasks run in order, and are destroyed on the canvas's thread.
  void post(std::function<void(Canvas&)> task);
  /// What `draw` throws is delivered as the failure.
  void render(std::function<Frame(Canvas&)> draw, Scene::Delivery deliver);

  /// The rest is for tasks alone. [H,W,3] uint8, the top row first; `depths` gets [H,W] float32 likewise,
  /// from 0 at the near plane to 1 where nothing is. Throws MachineError without OpenGL.
  Array draw(vtkRenderer* renderer, Size size, Array* depths = nullptr);
  /// Frees what the renderer holds in the context.
  void release(vtkRenderer* renderer);

 private:
  void serve();
  void open();

  vtkSmartPointer<vtkRenderWindow> window_;
  bool failed_ = false;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void(Canvas&)>> tasks_;  ///< an empty one ends the thread
  std::jthread thread_;
};

/// A renderer with the background that all scenes share.
vtkSmartPointer<vtkRenderer> makeRenderer();

}  // namespace ks::ui
