#include "profiling/supervisor/results.h"

#include "profiling/counters/ncu_run.h"
#include "profiling/model/imported.h"

namespace ks {

bool isResultsFile(const std::filesystem::path& path) { return isNcuReport(path) || isJsonResults(path); }

Run loadResults(const std::filesystem::path& path, const std::function<void()>& waiting) {
  return isNcuReport(path) ? runOf(path, readNcuReport(path, waiting)) : loadJsonResults(path);
}

}  // namespace ks
