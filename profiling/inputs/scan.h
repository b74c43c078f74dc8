// What the readers share: lines, words, numbers in text, and scalars in binary.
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
/// A short, printable piece of a file, in quotes, for a message.
std::string excerpt(std::string_view text);

/// The whole text as a number, whatever the locale; "nan" and "inf" count.
std::optional<double> toNumber(std::string_view text);
/// Throws InputError, naming `what`, unless the text is a whole number that is not negative.
std::int64_t toCount(std::string_view text, std::string_view what);

struct Scalar {
  char kind = 'F';  ///< 'I', 'U' or 'F'
  int size = 4;

  bool valid() const;
  double read(const char* bytes, bool bigEndian) const;
  /// A number that was read as text, as this type would hold it.
  double rounded(double value) const { return kind == 'F' && size == 4 ? static_cast<float>(value) : value; }
};

}  // namespace ks
