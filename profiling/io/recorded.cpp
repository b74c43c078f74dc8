#include "profiling/io/recorded.h"

#include <atomic>
#include <future>
#include <utility>

namespace ks {

InputFile readRecorded(InputFile::Role role, const std::filesystem::path& path, const Progress& progress,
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
  return {role, path.string(), size, hash.get()};
}

bool isRecorded(const std::vector<InputFile>& files, const std::filesystem::path& path) {
  const auto wanted = std::filesystem::absolute(path).lexically_normal();
  return std::ranges::any_of(files, [&](const InputFile& file) {
    return file.path.ends_with(path.filename().native()) &&
           std::filesystem::absolute(file.path).lexically_normal() == wanted;
  });
}

}  // namespace ks
