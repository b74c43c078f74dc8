#include "profiling/inputs/file.h"

#include <array>
#include <cerrno>
#include <fstream>

namespace ks {

std::string readFile(const std::filesystem::path& path) {
  std::error_code error;
  if (std::filesystem::is_directory(path, error))
    throw InputError(path.string() + " is a folder, not a file");
  std::ifstream file(path, std::ios::binary);
  if (!file) {
    throw InputError(errno == ENOENT
                         ? path.string() + " does not exist"
                         : "cannot read " + path.string() + ": " + std::generic_category().message(errno));
  }
  // In pieces, since a pipe has no size.
  std::string bytes;
  if (const auto size = std::filesystem::file_size(path, error); !error) bytes.reserve(size);
  std::array<char, 65536> piece{};
  while (file.read(piece.data(), piece.size()).gcount() > 0) bytes.append(piece.data(), file.gcount());
  if (file.bad())
    throw InputError("cannot read " + path.string() + ": " + std::generic_category().message(errno));
  if (bytes.empty()) throw InputError(path.string() + " is empty");
  return bytes;
}

}  // namespace ks
