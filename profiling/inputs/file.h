#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "kernels/api/error.h"

namespace ks {

/// Throws InputError, naming the file, if it is missing, unreadable or empty.
std::string readFile(const std::filesystem::path& path);

/// Gives the file's bytes to `parse`, and puts the file's name in front of any InputError from it.
template <class Parser>
auto parseFile(const std::filesystem::path& path, Parser parse) {
  const std::string bytes = readFile(path);
  try {
    return parse(std::string_view(bytes));
  } catch (const InputError& error) {
    throw InputError(path.string() + ": " + error.what());
  }
}

/// In lower-case hexadecimal, as sha256sum prints it.
std::string sha256(std::string_view bytes);

}  // namespace ks
