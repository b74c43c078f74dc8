#include "profiling/io/recorded.h"

#include <atomic>
#include <future>
#include <nlohmann/json.hpp>
#include <utility>

namespace ks {

Json readRecorded(const char* role, const std::filesystem::path& path, const Progress& progress,
                  const std::function<void(Source&)>& parse) {
  constexpr std::size_t kWorthAThread = 1 << 20;
  const File file(path);
  const std::size_t size = file.bytes().size();
  std::atomic<bool> abandoned = false;
  auto hash = std::async(size < kWorthAThread ? std::launch::deferred : std::launch::async, [&] {
    return sha256(file.bytes(), [&, released = 0.0](double share) mutable {
      if (abandoned) throw std::runtime_error("the hash is no longer wanted");
      file.release(std::exchange(released, share), share);
    });
  });
  try {
    Source source(file.bytes(), path.filename().string(), [&, released = 0.0](double share) mutable {
      file.release(std::exchange(released, share), share);
      if (progress) progress(share);
    });
    source.folder = std::filesystem::absolute(path).lexically_normal().parent_path();
    naming(path, [&] { parse(source); });
  } catch (...) {
    abandoned = true;
    throw;
  }
  return {{"role", role}, {"path", path.string()}, {"bytes", size}, {"sha256", hash.get()}};
}

Json toJson(const Unused& unused) {
  return {{"arrays", unused.arrays()}, {"columns", unused.columns()}, {"files", unused.files()}};
}

bool isRecorded(const Json& files, const std::filesystem::path& path) {
  const auto wanted = std::filesystem::absolute(path).lexically_normal();
  return std::ranges::any_of(files, [&](const Json& file) {
    const auto& recorded = file["path"].get_ref<const std::string&>();
    return recorded.ends_with(path.filename().native()) &&
           std::filesystem::absolute(recorded).lexically_normal() == wanted;
  });
}

}  // namespace ks
