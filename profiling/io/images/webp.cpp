#include "kernels/core/error.h"
#include "profiling/io/images/image.h"

#ifdef KS_WITH_WEBP
#include <webp/decode.h>

ks::Image ks::readWebp(std::string_view bytes, const SizeCheck& check) {
  const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  WebPBitstreamFeatures features{};
  if (WebPGetFeatures(data, bytes.size(), &features) != VP8_STATUS_OK)
    throw InputError("it is cut short or damaged, within its WebP header");
  if (features.has_animation != 0) throw InputError("it is an animated WebP file; save one frame");
  requireImageSize(features.width, features.height);
  ImageSize size{features.width, features.height, 3};
  size.scratchBytes = 4 * size.pixels();  // a lossless image is first decoded as ARGB
  check(size);
  Image image(DType::UInt8, {size.height, size.width, 3});
  if (WebPDecodeRGBInto(data, bytes.size(), image.data<std::uint8_t>(), image.bytes().size(),
                        3 * features.width) == nullptr)
    throw InputError("it is cut short, or a damaged WebP file");
  return image;
}
#else
ks::Image ks::readWebp(std::string_view /*bytes*/, const SizeCheck& /*check*/) {
  throw MachineError(
      "an image is WebP, and this build has no libwebp; install it and build again, or convert the image to "
      "PNG");
}
#endif
