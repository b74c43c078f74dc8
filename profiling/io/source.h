#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "profiling/base/files.h"
#include "profiling/io/ambiguity.h"

namespace ks {

/// The bytes that a reader works through.
class Source {
 public:
  explicit Source(std::string_view bytes, std::string name = {}, Progress progress = {})
      : bytes_(bytes), name_(std::move(name)), progress_(std::move(progress)) {}

  std::string_view bytes() const { return bytes_; }
  const std::string& name() const { return name_; }
  /// In lower case, with its dot.
  std::string ending() const;

  /// Reports the reader's progress. It is cheap enough to call for every row.
  void reached(const char* position) {
    if (position - bytes_.data() >= nextReport_) report(position - bytes_.data());
  }
  void reached(std::string_view rest) { reached(std::to_address(rest.begin())); }
  /// A source for bytes that were derived from these, as by decompression.
  Source derived(std::string_view bytes) const { return Source(bytes, name_, progress_); }

  std::filesystem::path folder;  ///< that the file is in, as an absolute path

 private:
  void report(std::ptrdiff_t offset);

  std::string_view bytes_;
  std::string name_;
  Progress progress_;
  std::ptrdiff_t nextReport_ = 0;
};

/// A reader calls this before it allocates. Throws InputError, with the amount, if less memory is available.
void requireMemoryToRead(double bytes);

/// Calls `parse`, and puts the file's name in front of any InputError from it.
template <class Parser>
auto naming(const std::filesystem::path& path, Parser parse) {
  try {
    return parse();
  } catch (const AmbiguousInput& error) {
    throw AmbiguousInput(path.string() + ": " + error.cause, error.choices);
  } catch (const InputError& error) {
    throw InputError(path.string() + ": " + error.what());
  } catch (const std::bad_alloc&) {
    throw InputError(path.string() + ": what it holds, or claims to, does not fit in memory");
  }
}

template <class Parser>
auto parseFile(const std::filesystem::path& path, Parser parse) {
  const File file(path);
  return naming(path, [&] { return parse(file.bytes()); });
}

}  // namespace ks
