// The size caps of automatic reruns and of the build cache, and all that they must leave alone.
#include "profiling/analysis/rerun_pruning.h"
#include "profiling/base/files.h"
#include "profiling/model/run_notes.h"
#include "profiling/worker/user_code/build_cache.h"
#include "tests/support/runs.h"

namespace ks::test {
namespace {

using Paths = std::vector<fs::path>;

class RerunPruning : public testing::Test {
 protected:
  static constexpr std::int64_t kArrayBytes = 100'000;

  /// Runs are in the order of their names.
  fs::path add(const std::string& name, bool isAutomatic = true, const std::string& input = "sweep.bin",
               RunStatus status = RunStatus::Complete, Verdict verdict = Verdict::Identical) const {
    RunManifest manifest = ks::Run::load(pattern_).manifest;
    manifest.status = RunStatus::Unfinished;
    manifest.request.inputLocations = {{{input}}};
    RunWriter writer(runs / name, "", manifest);
    beginHistory(writer.folder(), {{"/code/mine.cu", "// " + name}}, isAutomatic);
    Case row = timedCase("mine", 1);
    row.judgement.verdict = verdict;
    row.outputs["indices"] = writer.store("indices", Array(DType::UInt8, {kArrayBytes}));
    writer.storeFailure(row, {{"points", Array(DType::Float32, {1, 3})}});
    writer.storeCounters(row, ".ncu-rep", "counters");
    writer.append(row);
    if (status != RunStatus::Unfinished) writer.finish(status);
    return writer.folder();
  }
  static void editNotes(const fs::path& folder, const std::function<void(RunNotes&)>& edit) {
    RunNotes notes = RunNotes::read(folder);
    edit(notes);
    notes.write(folder);
  }

  Scratch scratch;
  fs::path runs = fs::canonical(scratch.path("")) / "runs";

 private:
  std::string pattern_ = writeRun(scratch, "pattern", {});
};

TEST_F(RerunPruning, TheOldestGoUntilTheRestFit) {
  const Paths folders{add("1"), add("2", true, "sweep.bin", RunStatus::Stopped), add("3"), add("4")};
  EXPECT_EQ(pruneReruns(runs, 5 * kArrayBytes, {}), Paths());
  EXPECT_EQ(pruneReruns(runs, 5 * kArrayBytes / 2, {}), (Paths{folders[0], folders[1]}));
  EXPECT_FALSE(fs::exists(folders[0]));
  EXPECT_TRUE(ks::Run::load(folders[2]).isComplete());
  EXPECT_EQ(pruneReruns(runs, 0, {}), Paths{folders[2]}) << "nothing supersedes the newest";
}

TEST_F(RerunPruning, WhatTheUserStartedNamedOrPlacedStays) {
  add("1-started", false);
  editNotes(add("2-named"), [](RunNotes& notes) { notes.name = "tiled"; });
  editNotes(add("3-baseline"), [](RunNotes& notes) { notes.wasBaseline = true; });
  fs::rename(add("4"), runs / "4-renamed");
  const fs::path plain = add("5");
  fs::copy(plain, runs / "5-copy", fs::copy_options::recursive);
  fs::rename(add("6"), scratch.path("elsewhere"));
  fs::create_directory_symlink(scratch.path("elsewhere"), runs / "6");
  writeAtomically(add("7-damaged") / kRunNotesFile, "{");
  add("9");
  EXPECT_EQ(pruneReruns(runs, 0, {}), Paths{plain});
  for (const char* name : {"1-started", "2-named", "3-baseline", "4-renamed", "5-copy", "6", "7-damaged"})
    EXPECT_TRUE(ks::Run::load(runs / name).isComplete()) << name;
}

TEST_F(RerunPruning, ARunWithAFileOfTheUsersStaysWhole) {
  writeAtomically(add("1") / "report.html", "mine");
  writeAtomically(add("2") / "arrays/mine.npy", "mine");
  writeAtomically(fs::directory_iterator(add("3") / "sources")->path(), "edited");
  add("4");
  EXPECT_EQ(pruneReruns(runs, 0, {}), Paths());
  for (const char* name : {"1", "2", "3"}) {
    const ks::Run run = ks::Run::load(runs / name);
    EXPECT_EQ(run.array(run.cases.at(0).outputs.at("indices")).size(), kArrayBytes);
  }
}

TEST_F(RerunPruning, WhatIsInUseLiveOrNotSupersededStays) {
  const fs::path shown = add("1");
  const fs::path replayed = fs::directory_iterator(add("2") / "failures")->path();
  add("3", true, "sweep.bin", RunStatus::Unfinished);
  add("4", true, "other.bin");
  add("5", true, "other.bin", RunStatus::Stopped);
  add("6", false, replayed);
  add("7");
  EXPECT_EQ(pruneReruns(runs, 0, {shown}), Paths());
  EXPECT_EQ(pruneReruns(runs, 0, {}), Paths{shown});
}

TEST_F(RerunPruning, ASaveThatDoesNotCompileLeavesTheLastOneThatRan) {
  add("1");
  const fs::path earlierError = add("2", true, "sweep.bin", RunStatus::Complete, Verdict::Error);
  add("3", true, "sweep.bin", RunStatus::Complete, Verdict::Error);
  EXPECT_EQ(pruneReruns(runs, 0, {}), Paths{earlierError});
}

TEST(BuildCache, TheLeastRecentlyUsedGoButNeverAFreshBuildOrAnotherFolder) {
  const Scratch scratch;
  const auto add = [&](const std::string& name, int daysOld, const char* file = "kernel.so") {
    fs::create_directory(scratch.path(name));
    scratch.write(name + "/" + file, std::string(1000, 'x'));
    fs::last_write_time(scratch.path(name), fs::file_time_type::clock::now() - std::chrono::days(daysOld));
    return scratch.path(name);
  };
  const auto usedAgain = add(std::string(24, 'a'), 9);
  const auto oldest = add(std::string(24, 'c'), 5);
  const auto old = add(std::string(24, 'b'), 3);
  const auto withNotes = add(std::string(24, 'd'), 9, "notes.txt");
  const auto foreign = add("mine", 9);
  markBuildUsed(usedAgain);
  pruneBuildCache(scratch.path(""), 3000);
  EXPECT_TRUE(fs::exists(oldest));
  pruneBuildCache(scratch.path(""), 2000);
  EXPECT_FALSE(fs::exists(oldest));
  EXPECT_TRUE(fs::exists(old));
  pruneBuildCache(scratch.path(""), 0);
  EXPECT_FALSE(fs::exists(old));
  for (const auto& folder : {usedAgain, withNotes, foreign}) EXPECT_FALSE(fs::is_empty(folder)) << folder;
}

TEST(BuildCache, CopiesOfSourcesGoAfterAWeekAndCountTowardsTheCap) {
  const Scratch scratch;
  const auto add = [&](const std::string& entry, const std::string& inside, int daysOld) {
    fs::create_directories(fs::path(scratch.path(entry + inside)).parent_path());
    scratch.write(entry + inside, std::string(1000, 'x'));
    fs::last_write_time(scratch.path(entry), fs::file_time_type::clock::now() - std::chrono::days(daysOld));
    return scratch.path(entry);
  };
  const std::array old{add("sent-" + std::string(24, 'a'), "/home/me/mine.cu", 8),
                       add(std::string(64, 'a') + ".py", "", 8)};
  const std::array kept{add("sent-" + std::string(24, 'b'), "/home/me/mine.cu", 6),
                        add(std::string(64, 'b') + ".py", "", 6), add("sent-by-mail", "/mine.cu", 9),
                        add("mine.py", "", 9)};
  fs::create_directory_symlink(kept[2], fs::path(old[0]) / "home/link");
  const auto build = add(std::string(24, 'c'), "/kernel.so", 9);
  pruneBuildCache(scratch.path(""), 3000);
  for (const auto& path : old) EXPECT_FALSE(fs::exists(path)) << path;
  EXPECT_TRUE(fs::exists(build));
  pruneBuildCache(scratch.path(""), 2999);
  EXPECT_FALSE(fs::exists(build));
  for (const auto& path : kept) EXPECT_FALSE(fs::is_empty(path)) << path;
}

}  // namespace
}  // namespace ks::test
