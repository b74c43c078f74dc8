#include "profiling/io/images/image.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "profiling/io/source.h"

namespace ks {
namespace {

using namespace std::string_view_literals;
using Reader = Image (*)(std::string_view, const SizeCheck&);

Reader readerOf(std::string_view bytes) {
  const auto begins = [&](std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return bytes.starts_with(start); });
  };
  const bool thenSpace = bytes.size() > 2 && "\n\r\t #"sv.find(bytes[2]) != std::string_view::npos;
  if (begins({"\x89PNG"})) return readPng;
  if (begins({"\xFF\xD8\xFF"})) return readJpeg;
  if (begins({"RIFF"}) && bytes.size() >= 12 && bytes.substr(8, 4) == "WEBP") return readWebp;
  if (thenSpace && begins({"P2", "P3", "P5", "P6"})) return readPnm;
  if (thenSpace && begins({"Pf", "PF"})) return readPfm;
  return begins({"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) ? readTiff : nullptr;
}

}  // namespace

bool isImage(std::string_view bytes) { return readerOf(bytes) != nullptr; }

bool isImageEnding(std::string_view ending) {
  constexpr std::array kEndings{".png"sv, ".pfm"sv, ".jpg"sv, ".jpeg"sv, ".pgm"sv,
                                ".ppm"sv, ".pnm"sv, ".tif"sv, ".tiff"sv, ".webp"sv};
  return std::ranges::count(kEndings, ending) > 0;
}

Image readImage(std::string_view bytes, const SizeCheck& check) {
  const Reader reader = readerOf(bytes);
  if (reader == nullptr) throw InputError("it is not a PNG, JPEG, WebP, PGM, PPM, PFM or TIFF image");
  return reader(bytes, [&](const ImageSize& size) {
    if (check) check(size);
    requireMemoryToRead(size.imageBytes() + size.scratchBytes);
  });
}

void requireImageSize(std::int64_t width, std::int64_t height) {
  constexpr std::int64_t kLongestSide = 65535;
  constexpr std::int64_t kMaxPixels = 400'000'000;
  if (width < 1 || height < 1 || width > kLongestSide || height > kLongestSide ||
      width * height > kMaxPixels) {
    throw InputError(fmt::format("it claims {} × {} pixels; the limits are 1 to {} a side, and {} in all",
                                 width, height, kLongestSide, kMaxPixels));
  }
}

}  // namespace ks
