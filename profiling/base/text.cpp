#include "profiling/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "kernels/core/error.h"

namespace ks {
namespace {

bool isSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

std::string_view unquoted(std::string_view cell) {
  const bool quoted =
      cell.size() >= 2 && (cell.front() == '"' || cell.front() == '\'') && cell.back() == cell.front();
  return quoted ? trim(cell.substr(1, cell.size() - 2)) : cell;
}

// For a text of which std::from_chars understood only the first `understood` characters.
std::optional<double> unusualNumber(std::string_view text, std::size_t understood, std::errc error) {
  constexpr std::string_view kMinusSign = "\xE2\x88\x92";
  std::array<char, 64> copy{};
  const std::string_view rest = text.substr(understood);
  if (error == std::errc::result_out_of_range && rest.empty()) {
    return text.find("e-") != std::string_view::npos || text.find("E-") != std::string_view::npos ? 0
                                                                                                  : HUGE_VAL;
  }
  if (understood > 0 && (rest.starts_with("#IN") || rest.starts_with("#QN") || rest.starts_with("#SN")))
    return NAN;
  if (text.size() > copy.size() || rest.size() < 2) return std::nullopt;
  std::ranges::copy(text, copy.begin());
  if (text.starts_with(kMinusSign)) {
    copy[2] = '-';
    return toNumber({&copy[2], text.size() - 2});
  }
  if (rest[0] != ',' && (understood == 0 || (rest[0] != 'D' && rest[0] != 'd'))) return std::nullopt;
  copy.at(understood) = rest[0] == ',' ? '.' : 'e';
  return toNumber({copy.data(), text.size()});
}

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

void splitCells(std::string_view line, char separator, Cells& cells) {
  cells.clear();
  if (separator == ' ') {
    for (auto word = takeWord(line); !word.empty(); word = takeWord(line)) cells.push_back(unquoted(word));
    return;
  }
  bool inQuotes = false;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= line.size(); ++i) {
    if (i < line.size() && line[i] == '"') inQuotes = !inQuotes;
    if (i < line.size() && (inQuotes || line[i] != separator)) continue;
    cells.push_back(unquoted(trim(line.substr(start, i - start))));
    start = i + 1;
  }
}

std::string forShell(const std::vector<std::string>& words) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@";
  std::string text;
  for (const auto& word : words) {
    if (!text.empty()) text += ' ';
    if (!word.empty() && word.find_first_not_of(kPlain) == std::string::npos) {
      text += word;
      continue;
    }
    text += '\'';
    for (const char c : word) text += c == '\'' ? std::string("'\\''") : std::string(1, c);
    text += '\'';
  }
  return text;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 40;
  std::string piece(text.substr(0, kLongest));
  std::ranges::replace_if(piece, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return fmt::format("'{}{}'", piece, text.size() > kLongest ? "..." : "");
}

std::optional<std::string_view> nextContent(Lines& lines) {
  while (const auto line = lines.next()) {
    if (const auto content = trim(line->substr(0, line->find('#'))); !content.empty()) return content;
  }
  return std::nullopt;
}

std::string_view withoutMark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

std::optional<double> toNumber(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc() && end == text.data() + text.size()) return value;
  return unusualNumber(text, end - text.data(), error);
}

double requireNumber(std::string_view text, const Lines& lines) {
  if (const auto value = toNumber(text)) return *value;
  throw InputError(fmt::format("line {}: {} is not a number", lines.number(), excerpt(text)));
}

std::int64_t toCount(std::string_view text, std::string_view what) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < 0) {
    throw InputError(fmt::format("{} is {}, which is not a count", what, excerpt(text)));
  }
  return value;
}

}  // namespace ks
