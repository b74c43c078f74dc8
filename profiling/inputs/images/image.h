// Image readers. Each throws InputError with the cause; the caller adds the file's name.
#pragma once

#include <string_view>

#include "kernels/api/array.h"

namespace ks {

/// [H,W,1] or [H,W,3] of uint8, uint16 or float32, from the top row down, as stored: no gamma, no scaling,
/// and no alpha.
using Image = Array;

/// Chooses the reader by the first bytes.
Image readImage(std::string_view bytes);
bool isImage(std::string_view bytes);
/// In lower case, with its dot.
bool isImageEnding(std::string_view ending);

Image readPng(std::string_view bytes);
Image readJpeg(std::string_view bytes);
/// PGM and PPM, as text or binary.
Image readPnm(std::string_view bytes);
Image readPfm(std::string_view bytes);
/// Throws MachineError in a build without libtiff.
Image readTiff(std::string_view bytes);

/// Throws InputError for an image with no pixels, or with more than the limit.
void requireImageSize(std::int64_t width, std::int64_t height);

}  // namespace ks
