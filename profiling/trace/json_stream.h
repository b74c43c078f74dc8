// Pulls JSON from a file, gzipped or not, in constant memory. A trace can be gigabytes of it, which
// nlohmann-json reads several times too slowly; and numbers must stay text, as a double would round them.
#pragma once

#include <zlib.h>

#include <vector>

#include "profiling/inputs/file.h"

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
  /// It lasts until the next call.
  std::string_view value();

  /// Calls `member` with each key, to read that key's value. Anything but an object is skipped.
  template <class Member>
  void object(Member member) {
    items('{', '}', [&] {
      if (peek() != '"') refuse();
      const std::string key(value());
      if (!take(':')) refuse();
      member(std::string_view(key));
    });
  }
  template <class Element>
  void array(Element element) {
    items('[', ']', element);
  }
  [[noreturn]] void refuse();

 private:
  template <class Item>
  void items(char open, char close, Item item) {
    if (!take(open)) {
      value();
      return;
    }
    while (!take(close)) {
      item();
      if (!take(',') && peek() != close) refuse();
    }
  }

  /// Reads on, keeping what has not been taken. False at the end.
  bool more();
  std::string_view quoted();
  void skipNested();

  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  double fileBytes_;
  Progress progress_;
  std::vector<char> buffer_;
  std::size_t at_ = 0, end_ = 0, passed_ = 0;
  std::string unescaped_;
};

}  // namespace ks
