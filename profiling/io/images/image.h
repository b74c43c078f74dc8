// Image readers. Each throws InputError with the cause; the caller adds the file's name.
#pragma once

#include <functional>
#include <string_view>

#include "kernels/core/array.h"

namespace ks {

/// [H,W,1] or [H,W,3] of uint8, uint16 or float32, from the top row down, as stored: no gamma, no scaling,
/// and no alpha.
using Image = Array;

/// What a header says, and the memory that decoding takes.
struct ImageSize {
  std::int64_t width, height;
  std::int64_t pixelBytes;  ///< in the Image
  double scratchBytes = 0;  ///< what the decoder needs besides

  double pixels() const { return static_cast<double>(width * height); }
  double imageBytes() const { return pixels() * static_cast<double>(pixelBytes); }
};
/// A reader calls this before it allocates the pixels. It throws to refuse the image.
using SizeCheck = std::function<void(const ImageSize&)>;

/// Chooses the reader by the first bytes. An image that memory cannot hold is refused, after `check`.
Image readImage(std::string_view bytes, const SizeCheck& check = {});
bool isImage(std::string_view bytes);
/// In lower case, with its dot.
bool isImageEnding(std::string_view ending);

Image readPng(std::string_view bytes, const SizeCheck& check);
Image readJpeg(std::string_view bytes, const SizeCheck& check);
/// PGM and PPM, as text or binary.
Image readPnm(std::string_view bytes, const SizeCheck& check);
Image readPfm(std::string_view bytes, const SizeCheck& check);
/// These throw MachineError in a build without libtiff or libwebp.
Image readTiff(std::string_view bytes, const SizeCheck& check);
Image readWebp(std::string_view bytes, const SizeCheck& check);

/// Throws InputError for an image with no pixels, or with more than the limit.
void requireImageSize(std::int64_t width, std::int64_t height);

}  // namespace ks
