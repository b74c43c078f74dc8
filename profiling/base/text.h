// What the readers share: lines, words, and numbers in text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ks {

/// Lines that end in LF, CRLF or CR.
class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(text) {}

  std::optional<std::string_view> next();
  /// What follows the last line that was taken.
  std::string_view rest() const { return rest_; }
  std::int64_t number() const { return number_; }

 private:
  std::string_view rest_;
  std::int64_t number_ = 0;
};

std::string_view trim(std::string_view text);
std::string lowerCase(std::string_view text);
/// Removes and returns the next run of characters that are not white space; empty at the end.
std::string_view takeWord(std::string_view& text);
std::vector<std::string_view> splitWords(std::string_view text);
using Cells = std::vector<std::string_view>;
/// A line's values, trimmed and unquoted. A space stands for any run of white space.
void splitCells(std::string_view line, char separator, Cells& cells);
/// As a shell must be given them.
std::string forShell(const std::vector<std::string>& words);
/// A short, printable piece of a file, in quotes, for a message.
std::string excerpt(std::string_view text);

/// The next line that is not blank once its comment, from '#' on, is taken off.
std::optional<std::string_view> nextContent(Lines& lines);
/// Without a UTF-8 byte-order mark.
std::string_view withoutMark(std::string_view text);

/// The whole text as a number, whatever the locale. A decimal comma counts, as do "nan", "inf", Fortran's 1D3
/// and old Windows' 1.#INF.
std::optional<double> toNumber(std::string_view text);
/// Throws InputError, naming the last line that was taken, unless the text is a number.
double requireNumber(std::string_view text, const Lines& lines);
/// Throws InputError, naming `what`, unless the text is a whole number that is not negative.
std::int64_t toCount(std::string_view text, std::string_view what);

}  // namespace ks
