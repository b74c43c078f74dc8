// Pulls JSON from a file, gzipped or not, in constant memory. A trace can be gigabytes of it, which
// nlohmann-json reads several times too slowly; and numbers must stay text, as a double would round them.
#pragma once

#include <zlib.h>

#include <vector>

#include <cstdint>
#include "profiling/io/source.h"

namespace ks {

/// What is cut or malformed throws InputError.
class JsonStream {
 public:
  JsonStream(const std::filesystem::path& path, Progress progress);

  /// The next character that is not blank, or 0 at the end.
  char peek();
  /// Takes that character, if it is this one.
  bool take(char wanted);
  /// A string's content, or a number or word as written; blank for an object or an array, which is skipped.
  /// It lasts until the next call. PyTorch's profiler leaves out empty values, which are blank too, and does
  /// not escape the quotes in a name, which are kept.
  std::string_view value();

  /// Calls `member` with each key, to read that key's value. Anything but an object is skipped.
  template <class Member>
  void object(Member member) {
    items('{', '}', [&] {
      if (peek() != '"') refuse();
      const std::string key(quoted(Place::Other));
      if (!take(':')) refuse();
      place_ = Place::MemberValue;
      member(std::string_view(key));
    });
  }
  template <class Element>
  void array(Element element) {
    items('[', ']', element);
  }
  [[noreturn]] void refuse();

 private:
  /// Where a string stands, which tells what may follow its closing quote.
  enum class Place : std::uint8_t { MemberValue, Other };

  template <class Item>
  void items(char open, char close, Item item) {
    if (!take(open)) {
      value();
      return;
    }
    while (!take(close)) {
      place_ = Place::Other;
      item();
      if (!take(',') && peek() != close) refuse();
    }
  }

  /// Reads on, keeping what has not been taken. False at the end.
  bool more();
  /// The character at that distance from the next, or 0 beyond the end.
  char ahead(std::size_t distance);
  std::size_t nextQuote(std::size_t from);
  bool endsString(std::size_t quote, Place place);
  std::size_t closingQuote(Place place);
  std::string_view quoted(Place place);
  void skipNested();

  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  double fileBytes_;
  Progress progress_;
  std::vector<char> buffer_;
  std::size_t at_ = 0, end_ = 0, passed_ = 0;
  Place place_ = Place::Other;  ///< of the next value
  std::string unescaped_;
};

}  // namespace ks
