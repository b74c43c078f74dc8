#include "profiling/analysis/history.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "profiling/analysis/answer.h"
#include "profiling/analysis/standing.h"
#include "profiling/base/folders.h"
#include "profiling/user_code/kernel_file.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

constexpr int kMaxSummarisedRuns = 100;
constexpr int kMaxSummarisedReruns = 200;

KernelResult resultOfKernel(const Run& run, const std::string& file) {
  const auto isOfKernel = [&](const Case& row) { return row.build && row.build->file == file; };
  auto problems = groupsOf(run.cases);
  std::erase_if(problems, [&](auto group) { return std::ranges::none_of(group, isOfKernel); });
  if (problems.empty()) return {file};
  const int largest = largestOf(problems).front().group;
  const Case& row = *std::ranges::min_element(run.cases, {}, [&](const Case& each) {
    return std::tuple(!isOfKernel(each), !isFailure(each.judgement.verdict), each.group != largest,
                      medianOf(each.headline()).value_or(HUGE_VAL));
  });
  const InputFacts* input = inputOf(run, row);
  // Its audits and edge cases may yet fail, and a first time does not compare with a median.
  if (row.isProvisional) return {file};
  return {file, row.judgement.verdict, medianOf(row.headline()),
          fmt::format("{}, {}, {}, {}", row.op, toString(row.params), input != nullptr ? input->name : "",
                      run.manifest.nameOf(row.device))};
}

// A file that the run did not have compares as an empty one.
fs::path copyToCompare(const RunSummary& run, const std::string& path) {
  const auto hash = run.sourceHashes.find(path);
  if (hash == run.sourceHashes.end()) return "/dev/null";
  if (auto file = storedSource(run.folder, path, hash->second)) return *file;
  throw InputError(fmt::format("the run {} has no copy of {}", run.folder.filename().string(), path));
}

}  // namespace

RunSummary RunSummary::of(const Run& run) {
  RunSummary summary{run.folder, RunNotes::read(run.folder), {}, run.manifest.userFiles};
  for (const OpSpec& spec : run.manifest.specs) {
    for (const VariantSpec& variant : spec.variants) {
      if (!variant.file.empty() && variant.name != kReference && summary.resultOf(variant.file) == nullptr)
        summary.kernels.push_back(resultOfKernel(run, variant.file));
    }
  }
  return summary;
}

const KernelResult* RunSummary::resultOf(const std::string& file) const {
  const auto found = std::ranges::find(kernels, file, &KernelResult::file);
  return found == kernels.end() ? nullptr : &*found;
}

std::vector<RunSummary> summariseRuns(const fs::path& runs, const Progress& progress) {
  std::vector<fs::path> folders = entriesOf(runs);
  std::erase_if(folders, std::not_fn(isRunFolder));
  std::ranges::sort(folders, std::greater());
  std::vector<RunSummary> summaries;
  int started = 0;
  int reruns = 0;
  for (const fs::path& entry : folders) {
    if (progress) progress(0);
    std::error_code gone;
    const fs::path folder = fs::canonical(entry, gone);
    const RunNotes notes = RunNotes::read(folder);
    const bool isRecent =
        notes.automaticAt.empty() ? ++started <= kMaxSummarisedRuns : ++reruns <= kMaxSummarisedReruns;
    if (gone || (!isRecent && notes.name.empty())) continue;
    try {
      summaries.push_back(RunSummary::of(Run::load(folder)));
    } catch (const InputError&) {
      summaries.push_back({folder, notes});  // opening it says what is wrong
    }
  }
  std::ranges::reverse(summaries);
  return summaries;
}

std::string sourceOf(const RunSummary& run, const std::string& kernel) {
  return readFile(copyToCompare(run, KernelFile::pathIn(kernel).string()));
}

std::string diffOf(const RunSummary& before, const RunSummary& after, const std::string& kernel) {
  std::map<std::string, std::array<std::string, 2>> hashes;
  for (const auto& [path, hash] : before.sourceHashes) hashes[path][0] = hash;
  for (const auto& [path, hash] : after.sourceHashes) hashes[path][1] = hash;
  for (const RunSummary* run : {&before, &after}) {
    for (const KernelResult& other : run->kernels) {
      if (KernelFile::pathIn(other.file) != KernelFile::pathIn(kernel))
        hashes.erase(KernelFile::pathIn(other.file).string());
    }
  }
  std::string text;
  for (const auto& [path, both] : hashes) {
    if (both[0] == both[1]) continue;
    const std::string name = fs::path(path).filename().string();
    const bool isInBoth = !both[0].empty() && !both[1].empty();
    if (!isInBoth && !storedSource(both[0].empty() ? after.folder : before.folder, path, both[0] + both[1]))
      continue;
    const Completed diff = runToCompletion({"diff", "-u", "--label", "a/" + name, "--label", "b/" + name,
                                            copyToCompare(before, path), copyToCompare(after, path)},
                                           {});
    if (diff.code > 1) throw MachineError("diff failed: " + diff.output);
    text += diff.output;
  }
  return text;
}

}  // namespace ks
