#include "kernels/core/error.h"
#include "profiling/io/images/image.h"

#ifdef KS_WITH_TIFF
#include <fmt/format.h>
#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

namespace ks {
namespace {

// The first image of a file in memory.
class TiffDecoder {
 public:
  explicit TiffDecoder(std::string_view bytes) : bytes_(bytes) {
    const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                               TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), remember, this);
    TIFFOpenOptionsSetWarningHandlerExtR(
        options.get(), [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
    tiff_.reset(TIFFClientOpenExt(
        "TIFF", "rm", this, read, [](thandle_t, void*, tmsize_t) { return tmsize_t{0}; }, seek,
        [](thandle_t) { return 0; },
        [](thandle_t self) { return toff_t{static_cast<TiffDecoder*>(self)->bytes_.size()}; }, nullptr,
        nullptr, options.get()));
    require(tiff_ != nullptr);
  }

  Image decode(const SizeCheck& check) {
    const std::int64_t width = tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH);
    const std::int64_t height = tag<std::uint32_t>(TIFFTAG_IMAGELENGTH);
    requireImageSize(width, height);
    const int bits = tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
    requirePieces(width * height * bits / 8);
    const int format = tag<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
    // A piece of each channel may be held at once.
    const int samples = tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
    const bool planar = tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    const double pieces =
        static_cast<double>(tiled() ? TIFFTileSize64(tiff_.get()) : TIFFStripSize64(tiff_.get())) *
        (planar ? samples : 1);
    if (bits <= 8) {
      check({width, height, 3, pieces + 4 * static_cast<double>(width * height)});
      return throughRgba(width, height);
    }
    if ((bits != 16 || format != SAMPLEFORMAT_UINT) && (bits != 32 || format != SAMPLEFORMAT_IEEEFP)) {
      throw InputError(fmt::format(
          "its samples of {} bits cannot be read; those of 8 or 16 bits, and float32, can", bits));
    }
    const int channels = samples < 3 ? 1 : 3;
    check({width, height, channels * bits / 8, pieces});
    Image image(bits == 16 ? DType::UInt16 : DType::Float32, {height, width, channels});
    readDeep(image);
    return image;
  }

 private:
  template <class T>
  T tag(ttag_t name) const {
    T value = 0;
    TIFFGetFieldDefaulted(tiff_.get(), name, &value);
    return value;
  }
  bool tiled() const { return TIFFIsTiled(tiff_.get()) != 0; }
  void require(bool sound) const {
    if (!sound) throw InputError(fmt::format("it is cut short, or a damaged TIFF file: {}", error_.data()));
  }

  // `channelBytes` is the size of one channel. Of the usual kinds of compression, LZW packs the tightest.
  void requirePieces(std::uint64_t channelBytes) const {
    constexpr std::uint64_t kBestRatio = 2731;
    constexpr std::array kUsual{COMPRESSION_NONE, COMPRESSION_PACKBITS, COMPRESSION_LZW, COMPRESSION_DEFLATE,
                                COMPRESSION_ADOBE_DEFLATE};
    std::uint64_t stored = 0;
    for (std::uint32_t piece = 0;
         piece < (tiled() ? TIFFNumberOfTiles(tiff_.get()) : TIFFNumberOfStrips(tiff_.get())); ++piece) {
      const auto start = TIFFGetStrileOffset(tiff_.get(), piece);
      const auto size = TIFFGetStrileByteCount(tiff_.get(), piece);
      if (size == 0 || start > bytes_.size() || size > bytes_.size() - start)
        throw InputError(fmt::format("it is cut short: piece {} of its pixels is missing", piece));
      stored += size;
    }
    if (std::ranges::count(kUsual, tag<std::uint16_t>(TIFFTAG_COMPRESSION)) > 0 &&
        channelBytes / kBestRatio > stored)
      throw InputError(fmt::format("it is cut short: {} bytes cannot hold its pixels", stored));
  }

  // libtiff's own conversion knows palettes, YCbCr and the like, but keeps only 8 bits.
  Image throughRgba(std::int64_t width, std::int64_t height) const {
    std::vector<std::uint32_t> pixels(width * height);
    require(TIFFReadRGBAImageOriented(tiff_.get(), width, height, pixels.data(), ORIENTATION_TOPLEFT, 1) !=
            0);
    Image image(DType::UInt8, {height, width, 3});
    auto* sample = image.data<std::uint8_t>();
    for (const std::uint32_t pixel : pixels) {
      for (const unsigned shift : {0U, 8U, 16U}) *sample++ = pixel >> shift & 255U;
    }
    return image;
  }

  // A strip is a tile as wide as the image. A piece holds all channels, or one.
  void readDeep(Image& image) const {
    const auto [height, width, channels] = std::array{image.dim(0), image.dim(1), image.dim(2)};
    const auto size = static_cast<std::int64_t>(info(image.dtype()).size);
    const bool planar = tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    const std::int64_t across = tiled() ? tag<std::uint32_t>(TIFFTAG_TILEWIDTH) : width;
    const std::int64_t down = tiled()
                                  ? tag<std::uint32_t>(TIFFTAG_TILELENGTH)
                                  : std::min<std::int64_t>(tag<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), height);
    const std::int64_t stored = planar ? 1 : tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
    requireImageSize(across, down);
    require(stored > 0 && stored <= 16);
    std::vector<std::byte> piece(across * down * stored * size);
    for (std::int64_t plane = 0; plane < (planar ? channels : 1); ++plane) {
      for (std::int64_t top = 0; top < height; top += down) {
        for (std::int64_t left = 0; left < width; left += across) {
          TIFF* tiff = tiff_.get();
          require((tiled() ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, left, top, 0, plane),
                                                 piece.data(), std::ssize(piece))
                           : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), piece.data(),
                                                  std::ssize(piece))) >= 0);
          for (std::int64_t i = 0; i < across * std::min(down, height - top); ++i) {
            if (left + i % across >= width) continue;
            const auto pixel = (top + i / across) * width + left + i % across;
            std::memcpy(&image.bytes()[(pixel * channels + plane) * size], &piece[i * stored * size],
                        (planar ? 1 : channels) * size);
          }
        }
      }
    }
  }

  static int remember(TIFF* /*tiff*/, void* self, const char* /*module*/, const char* format,
                      va_list arguments) {
    auto& error = static_cast<TiffDecoder*>(self)->error_;
    if (error[0] == 0) std::vsnprintf(error.data(), error.size(), format, arguments);
    return 1;
  }
  static tmsize_t read(thandle_t handle, void* to, tmsize_t count) {
    auto& self = *static_cast<TiffDecoder*>(handle);
    const auto copied =
        self.bytes_.copy(static_cast<char*>(to), count, std::min<toff_t>(self.position_, self.bytes_.size()));
    self.position_ += copied;
    return static_cast<tmsize_t>(copied);
  }
  static toff_t seek(thandle_t handle, toff_t offset, int from) {
    auto& self = *static_cast<TiffDecoder*>(handle);
    if (from == SEEK_CUR) offset += self.position_;
    return self.position_ = from == SEEK_END ? offset + self.bytes_.size() : offset;
  }

  std::string_view bytes_;
  toff_t position_ = 0;
  std::array<char, 200> error_{};
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, TIFFClose};
};

}  // namespace

Image readTiff(std::string_view bytes, const SizeCheck& check) { return TiffDecoder(bytes).decode(check); }

}  // namespace ks
#else
ks::Image ks::readTiff(std::string_view /*bytes*/, const SizeCheck& /*check*/) {
  throw MachineError(
      "this build has no libtiff; install libtiff 4.5 or later and build again, or convert the image to PNG");
}
#endif
