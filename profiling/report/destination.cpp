#include "profiling/report/destination.h"

#include <fmt/format.h>

#include <algorithm>

#include "profiling/base/files.h"
#include "profiling/supervisor/results.h"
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
bool isRecordedAs(const fs::path& file, const InputFile& record) {
  if (isSameFile(file, record.path)) return true;
  std::error_code unreadable;
  const auto bytes = fs::file_size(file, unreadable);
  return !unreadable && bytes > 0 && record.bytes == bytes && record.sha256 == sha256(File(file).bytes());
}

bool wasReadBy(const fs::path& file, const RunManifest& manifest) {
  std::vector<fs::path> sources(manifest.request.kernels.begin(), manifest.request.kernels.end());
  for (const auto& [path, hash] : manifest.userFiles) sources.emplace_back(path);
  for (const auto& [op, folder] : manifest.opFolders) sources.push_back(fs::path(folder) / "spec.json");
  for (const auto& location : manifest.request.inputLocations)
    sources.insert(sources.end(), location.paths.begin(), location.paths.end());
  sources.emplace_back(manifest.request.placement.worker);
  if (std::ranges::any_of(sources, [&](const fs::path& source) { return isSameFile(file, source); }))
    return true;
  return std::ranges::any_of(manifest.inputs, [&](const InputFacts& input) {
    return std::ranges::any_of(input.files,
                               [&](const InputFile& record) { return isRecordedAs(file, record); });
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
  if ((isRunFolder(run) || isResultsFile(source)) && wasReadBy(file, loadResults(source).manifest))
    refuse("is an input of the run");
}

}  // namespace ks
