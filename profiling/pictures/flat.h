// Pictures that are drawn on the CPU, with no need of VTK or OpenGL. Reports use them.
#pragma once

#include "profiling/model/case.h"
#include "profiling/pictures/colour_map.h"

namespace ks {

/// The width in pixels at which a report shows them.
inline constexpr std::int64_t kFlatPictureWidth = 480;

struct FlatPicture {
  std::string caption;
  Array pixels;  ///< [H,W,3] uint8
};
using FlatPictures = std::vector<FlatPicture>;

/// One quantity as the reference and a kernel gave it. The arrays are [H,W] float32.
struct ComparedImages {
  std::string quantity, unit;
  Array reference, kernel;
  Array difference;  ///< absolute
  ColourMap colours;
};

/// The reference's image, followed by the kernel's unless `row` is the reference, and by their difference if
/// there is one.
FlatPictures drawComparison(const ComparedImages& images, const Case& row);

/// A cloud seen from above, on which points can be marked.
class TopView {
 public:
  static constexpr Rgb kHighlight{252, 190, 60};

  /// `cloud` is [N,3] float32.
  explicit TopView(const Array& cloud);

  /// Draws a square with a side of `2 * radius + 1` pixels at each of the positions [N,3].
  TopView& mark(const Array& positions, Rgb colour, int radius);
  FlatPicture captioned(std::string caption) const { return {std::move(caption), image_}; }

 private:
  Array image_;
  std::array<float, 2> middle_{};
  float side_ = 1e-30F;  ///< of the square that is shown, in the cloud's units
};

}  // namespace ks
