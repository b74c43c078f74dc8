#pragma once

#include "profiling/io/images/image.h"

namespace ks {

/// Both [H,W,3] uint8.
struct Views {
  Array left, right;
};

/// Images of more than 8 bits are scaled together, by the largest value in either.
Views viewsOf(const Image& left, const Image& right);
/// Splits an image that holds both views side by side. An odd column in the middle is left out. Throws
/// InputError if the image is one pixel wide.
Views halvesOf(const Image& image);
/// Whether the views look alike, at some small shift.
bool showOneScene(const Views& views);

}  // namespace ks
