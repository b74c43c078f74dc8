#include "profiling/report/destination.h"

#include <fmt/format.h>

#include <algorithm>

#include "profiling/analysis/command.h"
#include "profiling/base/files.h"
#include "profiling/model/imported.h"
#include "profiling/trace/nsys.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

// Also through symbolic and hard links.
bool isSameFile(const fs::path& a, const fs::path& b) {
  std::error_code absent;
  return fs::equivalent(a, b, absent);
}

bool isPartOf(const fs::path& file, const fs::path& folder) {
  if (!isRunFolder(folder)) return false;
  std::vector<fs::path> parts;
  for (const char* name : {"run.json", "cases.jsonl", kNsysReport, kNsysExport})
    parts.push_back(folder / name);
  for (const char* name : {"arrays", "failures"}) {
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator(folder / name, absent)) parts.push_back(entry.path());
  }
  return std::ranges::any_of(parts, [&](const fs::path& part) { return isSameFile(file, part); });
}

// A recorded path may be relative to another folder, and the file may have moved, so its contents count too.
bool isRecordedAs(const fs::path& file, const Json& record) {
  if (!record.is_object()) return false;
  if (const Json path = record.value("path", Json());
      path.is_string() && isSameFile(file, path.get<std::string>()))
    return true;
  std::error_code unreadable;
  const auto bytes = fs::file_size(file, unreadable);
  return !unreadable && bytes > 0 && record.value("bytes", Json()) == bytes &&
         record.value("sha256", Json()) == sha256(File(file).bytes());
}

bool wasReadBy(const fs::path& file, const Run& run) {
  for (const fs::path word : commandOf(run)) {
    if (word.is_absolute() && (isSameFile(file, word) || isSameFile(file, word / "spec.json"))) return true;
  }
  const Json own = run.header.value("own_files", Json());
  for (const auto& each : own.items()) {
    if (isSameFile(file, each.key())) return true;
  }
  return std::ranges::any_of(run.header.value("inputs", Json()), [&](const Json& input) {
    return input.is_object() && std::ranges::any_of(input.value("files", Json()), [&](const Json& record) {
             return isRecordedAs(file, record);
           });
  });
}

}  // namespace

void requireExportable(const fs::path& file, const fs::path& source) {
  const auto refuse = [&](const char* what) {
    throw InputError(fmt::format("{} {}, and is never overwritten; name another file", file.string(), what));
  };
  std::error_code ignored;
  if (!fs::is_directory(fs::absolute(file).parent_path(), ignored))
    throw InputError(fmt::format("cannot write {}: its folder does not exist", file.string()));
  if (fs::is_directory(file, ignored))
    throw InputError(fmt::format("cannot write {}: it is a folder", file.string()));
  if (!fs::exists(file, ignored)) return;
  const fs::path run = source.filename() == "run.json" ? fs::absolute(source).parent_path() : source;
  if (isPartOf(file, run) || isPartOf(file, fs::canonical(file, ignored).parent_path()))
    refuse("is part of a run");
  if (isSameFile(file, source)) refuse("is what this is made from");
  if ((isRunFolder(run) || isResultsFile(source)) && wasReadBy(file, loadResults(source)))
    refuse("is an input of the run");
}

}  // namespace ks
