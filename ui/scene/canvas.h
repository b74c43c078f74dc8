#pragma once

#include <vtkRenderWindow.h>
#include <vtkRenderer.h>
#include <vtkSmartPointer.h>

#include <memory>

#include "ui/scene/scene.h"

namespace ks::ui {

/// One off-screen OpenGL context that all scenes take turns on. Qt only ever gets finished pixels, so the
/// window needs no OpenGL itself, and the same code draws with no display at all.
class Canvas {
 public:
  /// Lives as long as any scene holds it.
  static std::shared_ptr<Canvas> shared();

  Array draw(vtkRenderer* renderer, Size size);
  /// Frees what the renderer holds in the context.
  void release(vtkRenderer* renderer);

 private:
  void open();

  vtkSmartPointer<vtkRenderWindow> window_;
  bool failed_ = false;
};

/// A renderer with the background that all scenes share.
vtkSmartPointer<vtkRenderer> makeRenderer();

}  // namespace ks::ui
