#include "profiling/trace/readers.h"

#include <algorithm>
#include <array>
#include <fstream>

#include "profiling/base/scratch_folder.h"
#include "profiling/base/text.h"
#include "profiling/io/advice.h"
#include "profiling/model/imported.h"
#include "profiling/trace/nsys.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

// The export is nsys's work, and takes about as long as reading it.
Trace readNsysReport(const fs::path& path, const Progress& progress) {
  const fs::path nsys = findNsys();
  std::error_code ignored;
  if (nsys.empty()) {
    throw MachineError(path.string() + " can only be read through nsys. " + howToGetNsys() +
                       " Or open what `nsys export -t sqlite` makes of it elsewhere.");
  }
  const ScratchFolder scratch(fs::temp_directory_path(ignored));
  const fs::path exported = scratch.path / "trace.sqlite";
  exportWithNsys(nsys, path, exported, [&] { progress(0); });
  Trace trace = readNsysExport(exported, progress);
  trace.report = fs::absolute(path);
  return trace;
}

}  // namespace

bool isTraceFile(const fs::path& path) {
  constexpr std::array kEndings{".nsys-rep", ".qdrep",   ".sqlite",      ".sqlite3",
                                ".json",     ".json.gz", ".chrome_trace"};
  const std::string name = lowerCase(path.filename().string());
  return std::ranges::any_of(kEndings, [&](const char* ending) { return name.ends_with(ending); });
}

bool beginsAsTrace(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored) || isJsonResults(path)) return false;
  std::string start(std::size_t{1} << 20U, '\0');
  std::ifstream(path).read(start.data(), std::ssize(start));
  return start.starts_with("SQLite format 3") || start.starts_with("NVIDIA") ||
         (start.starts_with("\x1F\x8B") && isTraceFile(path)) ||
         start.find("\"traceEvents\"") != std::string::npos ||
         (trim(start).starts_with('[') && start.find("\"ph\"") != std::string::npos);
}

fs::path recordingOf(const Run& run) {
  std::error_code ignored;
  for (const char* name : {kNsysExport, kNsysReport}) {
    if (fs::is_regular_file(run.folder / name, ignored)) return run.folder / name;
  }
  return {};
}

Trace loadTrace(const fs::path& path, const Progress& progress) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored) || path.filename() == "run.json") {
    const Run run = Run::load(path.filename() == "run.json" ? fs::absolute(path).parent_path() : path);
    return recordingOf(run).empty() ? traceOfRun(run) : loadTrace(recordingOf(run), progress);
  }
  if (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored))
    throw InputError(path.string() + " is no plain file, and a trace must be one");
  const std::string start(File(path).bytes().substr(0, 16));
  const Progress heard = progress ? progress : [](double) {};
  Trace loaded = naming(path, [&] {
    if (path.extension() == kHatchetEnding) throw InputError(kHatchetAdvice);
    if (start.starts_with("SQLite format 3")) {
      Trace trace = readNsysExport(path, heard);
      const auto beside = fs::absolute(path).replace_extension(".nsys-rep");
      if (fs::is_regular_file(beside, ignored)) trace.report = beside;
      return trace;
    }
    return start.starts_with("NVIDIA") ? readNsysReport(path, heard) : readChromeJson(path, heard);
  });
  loaded.file = path;
  return loaded;
}

}  // namespace ks
