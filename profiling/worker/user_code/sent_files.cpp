#include "profiling/worker/user_code/sent_files.h"

#include "profiling/base/files.h"
#include "profiling/worker/user_code/build_cache.h"
#include "profiling/worker/user_code/compiler.h"

namespace ks {
namespace fs = std::filesystem;

std::string unpackSentFiles(const Arrays& files) {
  if (files.empty()) return "";
  const auto textOf = [](const Array& array) {
    return std::string_view(reinterpret_cast<const char*>(array.bytes().data()), array.bytes().size());
  };
  std::string hashes;
  for (const auto& [path, bytes] : files) hashes += path + sha256(textOf(bytes));
  const fs::path root =
      cacheDirectory() / (std::string(kSentPrefix) + sha256(hashes).substr(0, kCacheHashLength));
  markBuildUsed(root);
  std::error_code reportedByTheWrite;
  const bool isNew = !fs::exists(root, reportedByTheWrite);
  for (const auto& [path, bytes] : files) {
    const fs::path place = root / (fs::path("/") / path).lexically_normal().relative_path();
    fs::create_directories(place.parent_path(), reportedByTheWrite);
    if (!fs::exists(place)) writeAtomically(place, textOf(bytes));
  }
  if (isNew) pruneBuildCache(cacheDirectory());
  return root.string();
}

std::string withPathsOnSupervisor(std::string text) {
  const std::string prefix = (cacheDirectory() / kSentPrefix).lexically_normal();
  for (auto at = text.find(prefix); at != std::string::npos; at = text.find(prefix, at))
    text.erase(at, prefix.size() + kCacheHashLength);
  return text;
}

}  // namespace ks
