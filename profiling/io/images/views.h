#pragma once

#include "profiling/io/images/image.h"

namespace ks {

/// Both [H,W,3] uint8.
struct Views {
  Array left, right;
};

/// Deep images are scaled together, by the largest value in either.
Views viewsOf(const Image& left, const Image& right);
/// Of an image that holds both side by side. An odd column in the middle is left out. Throws InputError if it
/// is one pixel wide.
Views halvesOf(const Image& image);
/// Whether the views look alike, at some small shift.
bool showOneScene(const Views& views);

}  // namespace ks
