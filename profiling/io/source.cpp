#include "profiling/io/source.h"

#include "kernels/core/memory.h"
#include "profiling/base/text.h"

namespace ks {

std::string Source::ending() const { return lowerCase(std::filesystem::path(name_).extension().string()); }

void Source::report(std::ptrdiff_t offset) {
  nextReport_ = offset + (1 << 22);
  if (progress_ && !bytes_.empty())
    progress_(static_cast<double>(offset) / static_cast<double>(bytes_.size()));
}

void requireMemoryToRead(double bytes) {
  // Querying the free memory reads several files, which is too slow to repeat for each small cloud of a
  // batch.
  constexpr double kWorthAsking = 50e6;
  if (bytes >= kWorthAsking) requireMemory(bytes, "reading it");
}

}  // namespace ks
