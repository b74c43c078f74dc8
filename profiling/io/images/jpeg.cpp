#include <fmt/format.h>

#include <array>
#include <csetjmp>
#include <cstdio>

// jpeglib.h needs FILE, and jerror.h needs jpeglib.h.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "kernels/core/error.h"
#include "profiling/io/images/image.h"

namespace ks {
namespace {

// libjpeg reports errors by longjmp, so nothing with a destructor is in the frames that it skips.
class JpegDecoder {
 public:
  JpegDecoder() {
    decoder_.err = jpeg_std_error(&errors_);
    decoder_.client_data = this;
    errors_.error_exit = fail;
    errors_.emit_message = warn;
    jpeg_create_decompress(&decoder_);
  }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;
  ~JpegDecoder() { jpeg_destroy_decompress(&decoder_); }

  Image decode(std::string_view bytes, const SizeCheck& check) {
    if (!tryDecode(bytes, check)) {
      if (errors_.msg_code == JWRN_JPEG_EOF || errors_.msg_code == JERR_INPUT_EOF) {
        throw InputError(fmt::format("it is cut short: it has {} of its {} rows", decoder_.output_scanline,
                                     decoder_.image_height));
      }
      throw InputError(
          fmt::format("it is a damaged JPEG file, or of a kind that cannot be read: {}", message_.data()));
    }
    return Array::adopt({decoder_.output_height, decoder_.output_width, decoder_.output_components},
                        std::move(samples_));
  }

 private:
  [[noreturn]] static void fail(j_common_ptr decoder) {
    auto& self = *static_cast<JpegDecoder*>(decoder->client_data);
    self.errors_.format_message(decoder, self.message_.data());
    std::longjmp(&self.jump_[0], 1);
  }

  // Left alone, libjpeg fills what is missing or damaged with grey, and only warns.
  static void warn(j_common_ptr decoder, int level) {
    const int code = decoder->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR && code != JWRN_ADOBE_XFORM &&
        code != JWRN_NOT_SEQUENTIAL)
      fail(decoder);
  }

  bool tryDecode(std::string_view bytes, const SizeCheck& check) {
    if (setjmp(&jump_[0]) != 0) return false;
    jpeg_mem_src(&decoder_, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_read_header(&decoder_, TRUE);
    requireImageSize(decoder_.image_width, decoder_.image_height);
    decoder_.out_color_space = decoder_.num_components == 1 ? JCS_GRAYSCALE : JCS_RGB;
    ImageSize size{decoder_.image_width, decoder_.image_height, decoder_.num_components == 1 ? 1 : 3};
    // For a progressive file, libjpeg keeps every coefficient in memory.
    if (jpeg_has_multiple_scans(&decoder_) != 0) size.scratchBytes = size.imageBytes() * sizeof(JCOEF);
    check(size);
    jpeg_start_decompress(&decoder_);
    const std::size_t rowBytes = std::size_t{decoder_.output_width} * decoder_.output_components;
    samples_.reserve(rowBytes * decoder_.output_height);
    while (decoder_.output_scanline < decoder_.output_height) {
      samples_.resize(samples_.size() + rowBytes);
      JSAMPROW row = &samples_[samples_.size() - rowBytes];
      jpeg_read_scanlines(&decoder_, &row, 1);
    }
    return true;
  }

  jpeg_decompress_struct decoder_{};
  jpeg_error_mgr errors_{};
  std::jmp_buf jump_{};
  std::array<char, JMSG_LENGTH_MAX> message_{};
  std::vector<std::uint8_t> samples_;
};

}  // namespace

Image readJpeg(std::string_view bytes, const SizeCheck& check) { return JpegDecoder().decode(bytes, check); }

}  // namespace ks
