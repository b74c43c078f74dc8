#include "profiling/inputs/image.h"

#include <fmt/format.h>
#include <png.h>

#include <algorithm>

#include "kernels/api/error.h"
#include "profiling/inputs/scan.h"

namespace ks {
namespace {

// libpng reports errors by longjmp, so everything with a destructor is a member, outside the frames it skips.
class PngDecoder {
 public:
  explicit PngDecoder(std::string_view bytes)
      : rest_(bytes),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, [](png_structp, png_const_charp) {})),
        info_(png_create_info_struct(png_)) {}
  PngDecoder(const PngDecoder&) = delete;
  PngDecoder& operator=(const PngDecoder&) = delete;
  ~PngDecoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  Image decode() {
    if (!tryDecode()) throw InputError(error_);
    Image image{Array(DType::UInt16, {height_, width_, 3}), bitDepth_};
    const auto* from = bytes_.data();
    for (auto& sample : std::span(image.samples.data<std::uint16_t>(), image.samples.size())) {
      sample = bitDepth_ == 16 ? from[0] * 256 + from[1] : from[0];
      from += bitDepth_ / 8;
    }
    return image;
  }

 private:
  static void fail(png_structp png, png_const_charp message) {
    auto& self = *static_cast<PngDecoder*>(png_get_error_ptr(png));
    if (self.error_.empty()) self.error_.append("it is a damaged PNG file: ").append(message);
    png_longjmp(png, 1);
  }

  static void supply(png_structp png, png_bytep to, std::size_t count) {
    auto& self = *static_cast<PngDecoder*>(png_get_io_ptr(png));
    if (count > self.rest_.size()) {
      self.error_ = "it is cut short";
      png_error(png, "");
    }
    std::copy_n(self.rest_.begin(), count, to);
    self.rest_.remove_prefix(count);
  }

  bool tryDecode() {
    if (setjmp(png_jmpbuf(png_)) != 0) return false;
    png_set_read_fn(png_, this, supply);
    png_read_info(png_, info_);
    png_set_expand(png_);
    png_set_strip_alpha(png_);
    png_set_gray_to_rgb(png_);
    png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    width_ = png_get_image_width(png_, info_);
    height_ = png_get_image_height(png_, info_);
    bitDepth_ = png_get_bit_depth(png_, info_);
    if (width_ * height_ > kMostPixels) png_error(png_, "it claims more than 2^28 pixels");
    const std::size_t rowBytes = png_get_rowbytes(png_, info_);
    bytes_.resize(rowBytes * height_);
    for (std::int64_t y = 0; y < height_; ++y) rows_.push_back(bytes_.data() + y * rowBytes);
    png_read_image(png_, rows_.data());
    png_read_end(png_, nullptr);
    return true;
  }

  static constexpr std::int64_t kMostPixels = std::int64_t{1} << 28;

  std::string_view rest_;
  std::string error_;
  png_structp png_;
  png_infop info_;
  std::int64_t width_ = 0;
  std::int64_t height_ = 0;
  int bitDepth_ = 8;
  std::vector<png_byte> bytes_;
  std::vector<png_bytep> rows_;
};

}  // namespace

bool isPng(std::string_view bytes) { return bytes.starts_with("\x89PNG"); }

Image readPng(std::string_view bytes) {
  if (!isPng(bytes)) throw InputError("it is not a PNG image");
  return PngDecoder(bytes).decode();
}

bool isPfm(std::string_view bytes) { return bytes.starts_with("Pf") || bytes.starts_with("PF"); }

Array readPfm(std::string_view bytes) {
  const std::size_t pixelBytes = takeWord(bytes) == "PF" ? 12 : 4;
  const auto width = toCount(takeWord(bytes), "its width");
  const auto height = toCount(takeWord(bytes), "its height");
  // Only the sign counts, as the byte order: writers put all sorts of things in its size.
  const auto scale = toNumber(takeWord(bytes));
  if (!scale || width == 0 || height == 0) throw InputError("its PFM header is damaged");
  Lines endOfHeader(bytes);
  endOfHeader.next();
  bytes = endOfHeader.rest();
  if (const auto rows = static_cast<std::int64_t>(bytes.size() / pixelBytes / width); rows < height) {
    throw InputError(fmt::format("it is cut short: it has {} of its {} rows", rows, height));
  }

  Array image(DType::Float32, {height, width});
  auto* pixels = image.data<float>();
  for (std::int64_t i = 0; i < height * width; ++i) {
    const double value = Scalar{'F', 4}.read(bytes.data() + i * pixelBytes, *scale > 0);
    pixels[(height - 1 - i / width) * width + i % width] = static_cast<float>(value);
  }
  return image;
}

}  // namespace ks
