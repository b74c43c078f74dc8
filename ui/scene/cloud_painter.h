#pragma once

#include <vtkActor.h>

#include <list>

#include "ui/scene/canvas.h"
#include "ui/scene/cloud_scene.h"
#include "ui/scene/depth_image.h"

namespace ks::ui {

/// Draws a CloudScene, on the canvas's thread. The cloud is split into interleaved parts, each a sparse
/// sample of the whole. While the view stays still, later frames composite more of them by depth.
class CloudPainter {
 public:
  struct View {
    Orbit orbit;
    Size size{};
    double scale = 1;

    bool operator==(const View&) const = default;
  };

  /// A picture that it drew lately from the same view costs nothing.
  Frame paint(Canvas& canvas, const CloudPicture& picture, const View& view);
  /// Frees its VTK and OpenGL resources. It can still be used afterwards.
  void release(Canvas& canvas);

 private:
  /// A whole frame of a picture, from the last orbit that it was seen from.
  struct Drawn {
    CloudPicture picture;
    View view;
    Frame frame;
  };

  Frame draw(Canvas& canvas, const CloudPicture& picture, const View& view);
  void addParts(Canvas& canvas);
  DepthImage drawMarks(Canvas& canvas, const CloudPicture& picture);

  vtkSmartPointer<vtkRenderer> cloudRenderer_, marksRenderer_;
  Cloud cloud_;
  std::vector<vtkSmartPointer<vtkActor>> parts_;  ///< null until first drawn
  View view_;
  double pointSize_ = 0;
  DepthImage drawn_;
  std::size_t partsDrawn_ = 0, partsAtOnce_ = 1;
  std::int64_t pointsDrawn_ = 0;
  std::list<Drawn> recent_;  ///< the newest first
};

}  // namespace ks::ui
