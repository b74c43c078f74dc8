#include "profiling/base/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>

namespace ks {
namespace fs = std::filesystem;

File::File(const std::filesystem::path& path) {
  const auto failure = [&] {
    return InputError(errno == ENOENT
                          ? path.string() + " does not exist"
                          : "cannot read " + path.string() + ": " + std::generic_category().message(errno));
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  struct stat status{};
  if (!file || fstat(fileno(file.get()), &status) != 0) throw failure();
  if (S_ISDIR(status.st_mode)) throw InputError(path.string() + " is a folder, not a file");
  if (S_ISCHR(status.st_mode)) throw InputError(path.string() + " is a device, not a file");
  if (S_ISREG(status.st_mode) && status.st_size > 0) {
    const void* mapped = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, fileno(file.get()), 0);
    if (mapped == MAP_FAILED && errno == ENOMEM) throw failure();
    if (mapped != MAP_FAILED) {
      bytes_ = {static_cast<const char*>(mapped), static_cast<std::size_t>(status.st_size)};
      return;
    }
  }
  std::array<char, 65536> piece{};
  while (std::feof(file.get()) == 0) {
    copy_.append(piece.data(), std::fread(piece.data(), 1, piece.size(), file.get()));
    if (std::ferror(file.get()) != 0) throw failure();
  }
  if (copy_.empty()) throw InputError(path.string() + " is empty");
  bytes_ = copy_;
}

File::~File() {
  if (copy_.empty()) munmap(const_cast<char*>(&bytes_.front()), bytes_.size());
}

void File::release(double from, double to) const {
  const auto page = static_cast<std::size_t>(getpagesize());
  const auto offset = [&](double share) {
    return std::min(static_cast<std::size_t>(share * static_cast<double>(bytes_.size())), bytes_.size()) /
           page * page;
  };
  if (copy_.empty() && from < to)
    madvise(const_cast<char*>(bytes_.data()) + offset(from), offset(to) - offset(from), MADV_DONTNEED);
}

std::string readFile(const std::filesystem::path& path) { return std::string(File(path).bytes()); }

void writeAll(const Descriptor& file, std::string_view bytes, const fs::path& path) {
  while (!bytes.empty()) {
    const auto written = file ? ::write(file.get(), bytes.data(), bytes.size()) : -1;
    if (written < 0 && errno != EINTR)
      throw MachineError(fmt::format("cannot write {}: {}", path.string(), lastSystemError()));
    if (written > 0) bytes.remove_prefix(written);
  }
}

void writeAtomically(const fs::path& path, std::string_view bytes) {
  writeAtomically(path, [&](const ByteSink& sink) { sink(bytes); });
}

void writeAtomically(const fs::path& path, const std::function<void(const ByteSink&)>& produce) {
  fs::path partial;
  Descriptor file;
  // Always a new file, since one of that name may be the user's, or a link to theirs.
  for (int attempt = 0; !file; ++attempt) {
    partial = fmt::format("{}.partial{}", path.string(), attempt > 0 ? std::to_string(attempt) : "");
    file = Descriptor(open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!file && errno != EEXIST)
      throw MachineError(fmt::format("cannot write {}: {}", path.string(), lastSystemError()));
  }
  try {
    produce([&](std::string_view bytes) { writeAll(file, bytes, path); });
    fs::rename(partial, path);
  } catch (...) {
    unlink(partial.c_str());
    throw;
  }
}

}  // namespace ks
