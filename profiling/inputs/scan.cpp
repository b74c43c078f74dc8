#include "profiling/inputs/scan.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>

#include "kernels/api/error.h"

namespace ks {
namespace {

bool isSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

}  // namespace

std::optional<std::string_view> Lines::next() {
  if (rest_.empty()) return std::nullopt;
  const std::size_t end =
      std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; }) - rest_.begin();
  const auto line = rest_.substr(0, end);
  rest_.remove_prefix(std::min(rest_.size(), end + (rest_.substr(end).starts_with("\r\n") ? 2 : 1)));
  ++number_;
  return line;
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && isSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && isSpace(text.back())) text.remove_suffix(1);
  return text;
}

std::string lowerCase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string_view takeWord(std::string_view& text) {
  text.remove_prefix(std::ranges::find_if_not(text, isSpace) - text.begin());
  const auto word = text.substr(0, std::ranges::find_if(text, isSpace) - text.begin());
  text.remove_prefix(word.size());
  return word;
}

std::vector<std::string_view> splitWords(std::string_view text) {
  std::vector<std::string_view> words;
  for (auto word = takeWord(text); !word.empty(); word = takeWord(text)) words.push_back(word);
  return words;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 40;
  std::string piece(text.substr(0, kLongest));
  std::ranges::replace_if(piece, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return fmt::format("'{}{}'", piece, text.size() > kLongest ? "..." : "");
}

std::optional<double> toNumber(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::int64_t toCount(std::string_view text, std::string_view what) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < 0) {
    throw InputError(fmt::format("{} is {}, which is not a count", what, excerpt(text)));
  }
  return value;
}

bool Scalar::valid() const {
  if (kind == 'F') return size == 4 || size == 8;
  return (kind == 'I' || kind == 'U') && (size == 1 || size == 2 || size == 4 || size == 8);
}

double Scalar::read(const char* bytes, bool bigEndian) const {
  std::uint64_t bits = 0;
  for (int i = 0; i < size; ++i)
    bits = bits << 8U | static_cast<unsigned char>(bytes[bigEndian ? i : size - 1 - i]);
  if (kind == 'U') return static_cast<double>(bits);
  if (kind == 'F')
    return size == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
  const int unused = 64 - 8 * size;
  return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
}

}  // namespace ks
