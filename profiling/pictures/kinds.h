// The kinds of picture. An op's spec names one under "view". Each kind is defined beside the code that loads
// it, and listed in kinds.cpp; ui/pictures/result_view.cpp gives each its widget.
#pragma once

#include "kernels/core/pictures/array_reader.h"
#include "profiling/model/run_folder.h"
#include "profiling/pictures/flat.h"

namespace ks {

struct PictureKind {
  std::string_view specView;
  /// Where kinds share a `specView`, this says whether a case's arrays are of this kind. Null accepts any.
  bool (*accepts)(const ArrayPaths& arrays) = nullptr;
  /// Whether the window draws it in 3D. A report then prefers the window's rendering to `drawFlat`.
  bool is3d = false;
  /// `kernel` may be the reference itself. Throws InputError if the run's arrays cannot be used.
  FlatPictures (*drawFlat)(const Run& run, const Case& reference, const Case& kernel) = nullptr;
};

std::span<const PictureKind* const> pictureKinds();

/// The kind that shows this case. Throws InputError if the op's spec names one that this version lacks.
const PictureKind& pictureKindOf(const Run& run, const Case& row);

/// Whether the case has a picture, and the window draws it in 3D.
bool has3dPicture(const Run& run, const Case& row);

}  // namespace ks
