#include "profiling/report/flat_pictures.h"

#include <png.h>

#include <algorithm>

#include "kernels/core/error.h"
#include "profiling/model/batch_items.h"
#include "profiling/pictures/kinds.h"

namespace ks {
namespace {

constexpr std::int64_t kWidth = kFlatPictureWidth;

// Resizes to the report's width by nearest-neighbour sampling.
Report::Picture toPng(const FlatPicture& picture) {
  const Array& image = picture.pixels;
  const std::int64_t height =
      std::clamp<std::int64_t>(image.dim(0) * kWidth / image.dim(1), 24, 3 * kWidth / 2);
  std::vector<std::uint8_t> pixels;
  for (std::int64_t y = 0; y < height; ++y) {
    for (std::int64_t x = 0; x < kWidth; ++x) {
      const auto* pixel = image.data<std::uint8_t>() +
                          3 * (y * image.dim(0) / height * image.dim(1) + x * image.dim(1) / kWidth);
      pixels.insert(pixels.end(), pixel, pixel + 3);
    }
  }
  png_image header{};
  header.version = PNG_IMAGE_VERSION;
  header.width = kWidth;
  header.height = height;
  header.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(header);
  std::string png(size, '\0');
  if (png_image_write_to_memory(&header, png.data(), &size, 0, pixels.data(), 0, nullptr) == 0)
    throw MachineError("cannot encode a picture");
  png.resize(size);
  return {picture.caption, std::move(png), kWidth, static_cast<int>(height)};
}

}  // namespace

Report::Pictures flatPicturesOf(const Run& run, const Case& row) {
  const Case* reference = sibling(run.cases, row, kReference);
  if (reference == nullptr) throw InputError("the run has no reference for it");
  const OpSpec& spec = run.specOf(row);
  const auto cases = casesAtItem(spec, *reference, row, failingItemOf(spec, row).value_or(0));
  if (!cases) throw InputError("the run did not keep the picture of this item of the batch");
  Report::Pictures pictures;
  std::ranges::transform(pictureKindOf(run, row).drawFlat(run, cases->reference, cases->kernel),
                         std::back_inserter(pictures), toPng);
  return pictures;
}

}  // namespace ks
