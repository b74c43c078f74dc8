#include "profiling/analysis/rerun_pruning.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "profiling/base/files.h"
#include "profiling/base/folders.h"
#include "profiling/base/process.h"
#include "profiling/model/run_folder.h"
#include "profiling/model/run_notes.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

constexpr std::array kRunSubfolders{"arrays", "counters", "failures", "sources"};
constexpr std::array kRunFiles{"run.json", "cases.jsonl", kRunNotesFile};

bool isDisposable(const fs::path& folder) {
  const RunNotes notes = RunNotes::read(folder);
  return notes.automaticAt == folder.string() && notes.name.empty() && !notes.wasBaseline;
}

std::uintmax_t bytesOfRun(const fs::path& folder) {
  std::vector<fs::path> files = entriesOf(folder);
  for (const char* name : kRunSubfolders)
    std::ranges::copy(entriesOf(folder / name), std::back_inserter(files));
  std::uintmax_t bytes = 0;
  for (const fs::path& file : files) {
    std::error_code error;
    if (const auto size = fs::file_size(file, error); !error) bytes += size;
  }
  return bytes;
}

// Each file that a run writes into a subfolder has the start of its SHA-256 before its ending, so one that
// the user added or edited is told by its name.
bool isNamedByItsHash(const fs::path& file) {
  constexpr std::size_t kShortestHash = 8;
  const std::string stem = file.stem().string();
  const std::string hash = stem.substr(stem.rfind('-') + 1);
  try {
    return hash.size() >= kShortestHash && sha256(File(file).bytes()).starts_with(hash);
  } catch (const InputError&) {
    return false;
  }
}

// All that is in the folder, with each subfolder after its files; or nothing if any of it is not the run's
// own.
std::vector<fs::path> ownContentsOf(const fs::path& folder) {
  std::vector<fs::path> contents;
  const auto typeOf = [](const fs::path& path) {
    std::error_code unknown;
    return fs::symlink_status(path, unknown).type();
  };
  for (const fs::path& entry : entriesOf(folder)) {
    const std::string name = entry.filename().string();
    if (typeOf(entry) == fs::file_type::directory && std::ranges::count(kRunSubfolders, name) > 0) {
      for (const fs::path& file : entriesOf(entry)) {
        if (typeOf(file) != fs::file_type::regular || !isNamedByItsHash(file)) return {};
        contents.push_back(file);
      }
    } else if (typeOf(entry) != fs::file_type::regular || std::ranges::count(kRunFiles, name) == 0) {
      return {};
    }
    contents.push_back(entry);
  }
  return contents;
}

struct StoredRun {
  fs::path folder;
  RunStatus status;
  std::string subject;  ///< its ops, kernels and inputs
  bool hasError;        ///< as after a save that does not compile
};

// In the order of their folders' names, which begin with the time. Adds their inputs to `inUse`.
std::vector<StoredRun> storedRunsAt(const std::vector<fs::path>& folders, std::vector<fs::path>& inUse) {
  std::vector<StoredRun> runs;
  for (const fs::path& folder : folders) {
    try {
      const Run run = Run::load(folder);
      const RunManifest& manifest = run.manifest;
      std::string subject = fmt::format("{} {}", manifest.request.ops, manifest.request.kernels);
      for (const InputLocation& location : manifest.request.inputLocations) {
        subject += forShell(location.arguments());
        inUse.insert(inUse.end(), location.paths.begin(), location.paths.end());
      }
      inUse.insert(inUse.end(), manifest.request.kernels.begin(), manifest.request.kernels.end());
      const bool hasError = std::ranges::any_of(
          run.cases, [](const Case& row) { return row.judgement.verdict == Verdict::Error; });
      runs.push_back({folder, manifest.status, subject, hasError});
    } catch (const std::exception&) {
      continue;  // it is neither deleted, nor does it supersede another
    }
  }
  return runs;
}

}  // namespace

std::uintmax_t maxRerunBytes() {
  constexpr std::int64_t kDefaultMegabytes = 1000, kMaxMegabytes = 1'000'000'000;
  const std::string given = variable("KERNELSCOPE_RERUNS_MB");
  return std::min(given.empty() ? kDefaultMegabytes : toCount(given, "KERNELSCOPE_RERUNS_MB"),
                  kMaxMegabytes) *
         1'000'000;
}

std::vector<fs::path> pruneReruns(const fs::path& runs, std::uintmax_t maxBytes,
                                  std::vector<fs::path> inUse) {
  std::error_code error;
  std::vector<fs::path> folders = entriesOf(fs::canonical(runs, error));
  std::erase_if(folders, [&](const fs::path& folder) { return fs::is_symlink(folder, error); });
  std::ranges::sort(folders);
  std::uintmax_t bytes = 0;
  for (const fs::path& folder : folders) bytes += isDisposable(folder) ? bytesOfRun(folder) : 0;
  std::vector<fs::path> deleted;
  if (bytes <= maxBytes) return deleted;

  const std::vector<StoredRun> stored = storedRunsAt(folders, inUse);
  for (fs::path& path : inUse) path = fs::weakly_canonical(path, error);
  for (auto run = stored.begin(); run != stored.end() && bytes > maxBytes; ++run) {
    const bool isSuperseded = std::any_of(run + 1, stored.end(), [&](const StoredRun& later) {
      return later.status == RunStatus::Complete && later.subject == run->subject &&
             (run->hasError || !later.hasError);
    });
    const bool isInUse = std::ranges::any_of(inUse, [&](const fs::path& path) {
      return (path.string() + "/").starts_with(run->folder.string() + "/");
    });
    if (run->status == RunStatus::Unfinished || !isSuperseded || isInUse || !isDisposable(run->folder))
      continue;
    const std::vector<fs::path> contents = ownContentsOf(run->folder);
    // Its notes are read again, since the user may have named it while its files were hashed.
    if (contents.empty() || !isDisposable(run->folder)) continue;
    bytes -= std::min(bytes, bytesOfRun(run->folder));
    // Never recursively, so that a file that appears meanwhile stays.
    for (const fs::path& path : contents) fs::remove(path, error);
    fs::remove(run->folder, error);
    if (!isRunFolder(run->folder)) deleted.push_back(run->folder);
  }
  return deleted;
}

}  // namespace ks
