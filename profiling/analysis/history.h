// The runs of a user's kernel, as the steps of its history.
#pragma once

#include "profiling/base/files.h"
#include "profiling/model/run_folder.h"
#include "profiling/model/run_notes.h"

namespace ks {

/// How one of the user's kernels did in one run: its failure, or else its fastest build on the largest
/// problem.
struct KernelResult {
  std::string file;  ///< as `--kernel` takes it
  Verdict verdict = Verdict::Skipped;
  std::optional<double> medianMs{};
  std::string
      problem{};  ///< the op, its parameters, the input and the device. Times compare only if it is equal
};

/// The little of a run that lists and histories need.
struct RunSummary {
  std::filesystem::path folder;
  RunNotes notes{};
  std::vector<KernelResult> kernels{};
  std::map<std::string, std::string> sourceHashes{};  ///< by path

  static RunSummary of(const Run& run);
  const KernelResult* resultOf(const std::string& file) const;
};

/// The newest runs in a folder of runs, and all that are named; the oldest first. Automatic reruns are
/// counted apart, so that they never push out a run that the user started.
std::vector<RunSummary> summariseRuns(const std::filesystem::path& runs, const Progress& progress = {});

/// The text of a kernel's file as it ran. Throws InputError if the run has no copy.
std::string sourceOf(const RunSummary& run, const std::string& kernel);
/// A unified diff of the kernel's file and its headers; blank if they are the same. Throws InputError if a
/// run has no copy of them, and MachineError if `diff` cannot be run.
std::string diffOf(const RunSummary& before, const RunSummary& after, const std::string& kernel);

}  // namespace ks
