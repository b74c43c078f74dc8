#include <fmt/format.h>
#include <png.h>

#include <algorithm>

#include "kernels/core/error.h"
#include "profiling/io/images/image.h"

namespace ks {
namespace {

// libpng reports errors by longjmp, so nothing with a destructor is in the frames that it skips.
class PngDecoder {
 public:
  explicit PngDecoder(std::string_view bytes)
      : rest_(bytes),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, [](png_structp, png_const_charp) {})),
        info_(png_create_info_struct(png_)) {}
  PngDecoder(const PngDecoder&) = delete;
  PngDecoder& operator=(const PngDecoder&) = delete;
  ~PngDecoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  Image decode(const SizeCheck& check) {
    if (!tryTo([&] { readHeader(); })) throw InputError(error_);
    const std::int64_t width = png_get_image_width(png_, info_);
    const std::int64_t height = png_get_image_height(png_, info_);
    requireImageSize(width, height);
    // Deflate cannot compress by more than this ratio, so a truncated file is refused before any memory is
    // allocated.
    if (storedRowBytes_ * height / 1032 > rest_.size())
      throw InputError(
          fmt::format("it is cut short: {} bytes cannot hold {} × {} pixels", size_, width, height));
    check({width, height, png_get_channels(png_, info_) * png_get_bit_depth(png_, info_) / 8});
    Image image(png_get_bit_depth(png_, info_) == 16 ? DType::UInt16 : DType::UInt8,
                {height, width, png_get_channels(png_, info_)});
    std::vector<png_bytep> rows(height);
    for (std::int64_t y = 0; y < height; ++y)
      rows[y] = reinterpret_cast<png_bytep>(image.bytes().data()) + y * png_get_rowbytes(png_, info_);
    if (!tryTo([&] {
          png_read_image(png_, rows.data());
          png_read_end(png_, nullptr);
        })) {
      throw InputError(error_);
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
      self.error_ = fmt::format("it is cut short, at byte {}", self.size_);
      png_error(png, "");
    }
    std::copy_n(self.rest_.begin(), count, to);
    self.rest_.remove_prefix(count);
  }

  template <class Work>
  bool tryTo(Work work) {
    if (setjmp(png_jmpbuf(png_)) != 0) return false;
    work();
    return true;
  }

  void readHeader() {
    png_set_read_fn(png_, this, supply);
    png_read_info(png_, info_);
    storedRowBytes_ = png_get_rowbytes(png_, info_);
    png_set_expand(png_);
    png_set_strip_alpha(png_);
    png_set_swap(png_);
    png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
  }

  std::string_view rest_;
  std::size_t size_ = rest_.size();
  std::string error_;
  png_structp png_;
  png_infop info_;
  std::size_t storedRowBytes_ = 0;
};

}  // namespace

Image readPng(std::string_view bytes, const SizeCheck& check) { return PngDecoder(bytes).decode(check); }

}  // namespace ks
