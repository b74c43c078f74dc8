#include "profiling/worker/user_code/sent_files.h"

#include "profiling/base/files.h"
#include "profiling/worker/user_code/compiler.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kSentPrefix = "sent-";
constexpr std::size_t kSentHashLength = 24;

}  // namespace

std::string unpackSentFiles(const Arrays& files) {
  if (files.empty()) return "";
  const auto textOf = [](const Array& array) {
    return std::string_view(reinterpret_cast<const char*>(array.bytes().data()), array.bytes().size());
  };
  std::string hashes;
  for (const auto& [path, bytes] : files) hashes += path + sha256(textOf(bytes));
  const fs::path root =
      cacheDirectory() / (std::string(kSentPrefix) + sha256(hashes).substr(0, kSentHashLength));
  for (const auto& [path, bytes] : files) {
    const fs::path place = root / (fs::path("/") / path).lexically_normal().relative_path();
    std::error_code reportedByTheWrite;
    fs::create_directories(place.parent_path(), reportedByTheWrite);
    if (!fs::exists(place)) writeAtomically(place, textOf(bytes));
  }
  return root.string();
}

std::string withPathsOnSupervisor(std::string text) {
  const std::string prefix = (cacheDirectory() / kSentPrefix).lexically_normal();
  for (auto at = text.find(prefix); at != std::string::npos; at = text.find(prefix, at))
    text.erase(at, prefix.size() + kSentHashLength);
  return text;
}

}  // namespace ks
