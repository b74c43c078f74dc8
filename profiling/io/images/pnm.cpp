// Netpbm's PGM and PPM, and PFM, which follows them.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/core/error.h"
#include "profiling/base/text.h"
#include "profiling/io/images/image.h"
#include "profiling/io/scalar.h"

namespace ks {
namespace {

// A comment may stand anywhere between words.
std::string_view takeToken(std::string_view& bytes) {
  while (true) {
    std::string_view rest = bytes;
    const auto word = takeWord(rest);
    const auto token = word.substr(0, word.find('#'));
    bytes.remove_prefix(bytes.size() - rest.size() - word.size() + token.size());
    if (!token.empty() || word.empty()) return token;
    bytes.remove_prefix(std::min(bytes.find_first_of("\r\n"), bytes.size()));
  }
}

struct PnmHeader {
  char kind;
  Shape shape;
  std::string_view last;  ///< the largest value, or PFM's scale
};

PnmHeader takeHeader(std::string_view& bytes) {
  const char kind = bytes[1];
  bytes.remove_prefix(2);
  const auto width = takeToken(bytes);
  const auto height = takeToken(bytes);
  const auto last = takeToken(bytes);
  if (bytes.empty()) throw InputError("it is cut short, within its header");
  const Shape shape{toCount(height, "its height"), toCount(width, "its width"),
                    kind == '3' || kind == '6' || kind == 'F' ? 3 : 1};
  requireImageSize(shape[1], shape[0]);
  return {kind, shape, last};
}

// One white space character ends the header, but some writers put more. Then only the file's size can tell.
std::string_view samplesOf(std::string_view bytes, const Shape& shape, int sampleBytes) {
  const auto rowBytes = static_cast<std::size_t>(shape[1] * shape[2] * sampleBytes);
  if (const auto rows = static_cast<std::int64_t>((bytes.size() - 1) / rowBytes); rows < shape[0]) {
    throw InputError(fmt::format("it is cut short: it has {} of its {} rows", rows, shape[0]));
  }
  const auto spare = bytes.substr(0, bytes.size() - rowBytes * shape[0]);
  const bool padded = bytes[0] != '\n' && spare.ends_with('\n') && trim(spare).empty();
  return bytes.substr(padded ? spare.size() : 1);
}

template <class T>
Image readSamples(std::string_view bytes, const PnmHeader& header, std::int64_t largest,
                  const SizeCheck& check) {
  const bool text = header.kind < '4';
  const Scalar type{'U', sizeof(T), true};
  if (!text) bytes = samplesOf(bytes, header.shape, type.size);
  const auto count = header.shape[0] * header.shape[1] * header.shape[2];
  if (count <= std::ssize(bytes)) check({header.shape[1], header.shape[0], header.shape[2] * type.size});
  std::vector<T> samples;
  samples.reserve(std::min(count, std::ssize(bytes)));
  for (std::int64_t i = 0; i < count; ++i) {
    const auto token = text ? takeToken(bytes) : std::string_view();
    if (text && token.empty())
      throw InputError(fmt::format("it is cut short: it has {} of its {} values", i, count));
    const auto value = text ? toCount(token, "a value") : type.readInteger(&bytes[i * type.size]);
    if (text && value > largest)
      throw InputError(fmt::format("value {} is {}, above the header's largest, {}", i + 1, value, largest));
    samples.push_back(static_cast<T>(value));
  }
  return Array::adopt(header.shape, std::move(samples));
}

}  // namespace

Image readPnm(std::string_view bytes, const SizeCheck& check) {
  const PnmHeader header = takeHeader(bytes);
  const auto largest = toCount(header.last, "its largest value");
  if (largest < 1 || largest > 65535)
    throw InputError(fmt::format("its largest value is {}, not from 1 to 65535", largest));
  return largest < 256 ? readSamples<std::uint8_t>(bytes, header, largest, check)
                       : readSamples<std::uint16_t>(bytes, header, largest, check);
}

Image readPfm(std::string_view bytes, const SizeCheck& check) {
  const PnmHeader header = takeHeader(bytes);
  // The scale's sign gives the byte order. Its magnitude is ignored, since writers disagree on what it means.
  const double scale = toNumber(header.last).value_or(0);
  if (!(std::abs(scale) > 0))
    throw InputError(fmt::format("its scale is {}, which tells no byte order", excerpt(header.last)));
  const Scalar type{'F', 4, scale > 0};
  bytes = samplesOf(bytes, header.shape, type.size);
  check({header.shape[1], header.shape[0], header.shape[2] * type.size});
  Image image(DType::Float32, header.shape);
  auto* samples = image.data<float>();
  const auto row = header.shape[1] * header.shape[2];
  for (std::int64_t y = 0; y < header.shape[0]; ++y) {
    for (std::int64_t x = 0; x < row; ++x)
      *samples++ = static_cast<float>(type.read(&bytes[4 * ((header.shape[0] - 1 - y) * row + x)]));
  }
  return image;
}

}  // namespace ks
