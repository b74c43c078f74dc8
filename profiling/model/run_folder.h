// A run folder holds run.json, one line of cases.jsonl for each case, arrays/*.npy and counters/.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "kernels/core/array.h"
#include "profiling/base/descriptor.h"
#include "profiling/model/listing.h"
#include "profiling/model/manifest.h"
#include "profiling/model/redaction.h"

namespace ks {

inline constexpr int kRunFormat = 1;

/// Where runs go without --out: $KERNELSCOPE_RUNS, or else kernelscope/runs in the user's data folder.
std::filesystem::path runsDirectory();
bool isRunFolder(const std::filesystem::path& path);

/// Writes so that the folder opens at any moment: a file appears whole or not at all, and a case's line
/// comes after its arrays. It writes no variable of the remote command. A failed write throws MachineError.
class RunWriter {
 public:
  /// `folder` must be new or empty (InputError). If it is blank, a new one is made in runsDirectory(),
  /// named after the time and `label`.
  RunWriter(const std::filesystem::path& folder, const std::string& label, const RunManifest& manifest);

  const std::filesystem::path& folder() const { return folder_; }
  /// Returns the array's path inside the folder. Equal arrays are stored once.
  std::string store(const std::string& name, const Array& array);
  void append(const Case& row);
  /// Takes the place of the lines of the same groups and variants, all at once.
  void revise(std::span<const Case> rows);
  /// As a .safetensors file. Returns its path inside the folder.
  std::string storeFailure(const Case& row, const Arrays& tensors);
  /// These two return the file's path inside the folder.
  std::string storeCounters(const Case& row, const char* extension, std::string_view bytes);
  std::string storeListing(const Case& row, const Listing& listing);
  void noteCountersProblem(const std::string& problem) { manifest_.countersProblem = problem; }
  /// Says in run.json why there is no recording of nsys's, or what it lacks.
  void noteTraceProblem(const std::string& problem) { manifest_.traceProblem = problem; }
  /// Sets run.json's status, which until now is Unfinished.
  void finish(RunStatus status);

 private:
  std::filesystem::path folder_;
  Redaction redacted_;
  RunManifest manifest_;
  Descriptor cases_;
  struct Line {
    int group;
    std::string variant, text;
  };
  std::vector<Line> lines_;
  std::map<std::string, std::string> pathByHash_;
};

/// A run folder as read: the only thing that the window and the command line show.
struct Run {
  std::filesystem::path folder;  ///< or the file that results were imported from
  RunManifest manifest;
  std::vector<Case> cases;
  std::vector<std::string> warnings;  ///< about lines that could not be read
  /// Of a report of Nsight Compute's, by CaseCounters::listing.
  std::map<std::string, std::shared_ptr<const Listing>> importedListings{};

  /// Reads what there is of a finished, live or cut run. Throws InputError if run.json cannot be used.
  static Run load(const std::filesystem::path& folder);
  /// Takes out the remote command's variables, whatever wrote it. All that reads results does so.
  void redact();
  /// Whether it ran to its end, and all of it could be read.
  bool isComplete() const { return manifest.status == RunStatus::Complete && warnings.empty(); }
  const OpSpec& specOf(const Case& row) const { return findSpec(manifest.specs, row.op); }
  /// Throws InputError if the file is missing or damaged, or the path leads out of the folder.
  Array array(const std::string& path) const;
  /// Likewise. Empty for a case that has none.
  std::shared_ptr<const Listing> listingOf(const Case& row) const;
  /// The case's .ncu-rep, or blank.
  std::filesystem::path ncuReportOf(const Case& row) const;

 private:
  std::filesystem::path fileAt(const std::string& path) const;
};

}  // namespace ks
