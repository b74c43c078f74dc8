#include "profiling/inputs/file.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>

#include "kernels/api/memory.h"
#include "profiling/inputs/scan.h"

namespace ks {

std::string Source::ending() const { return lowerCase(std::filesystem::path(name_).extension().string()); }

void Source::report(std::ptrdiff_t offset) {
  nextReport_ = offset + (1 << 22);
  if (progress_ && !bytes_.empty())
    progress_(static_cast<double>(offset) / static_cast<double>(bytes_.size()));
}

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

void requireRoom(double bytes) {
  // Asking reads several files, which a batch of many small clouds must not do for each.
  constexpr double kWorthAsking = 50e6;
  if (bytes >= kWorthAsking) requireMemory(bytes, "reading it");
}

std::string readFile(const std::filesystem::path& path) { return std::string(File(path).bytes()); }

}  // namespace ks
