// `run --nsys` and `trace`, with a real nsys and real traces.
#include <fmt/format.h>

#include <csignal>
#include <fstream>
#include <set>
#include <sstream>

#include "profiling/base/files.h"
#include "profiling/trace/nsys.h"
#include "tests/support/program.h"
#include "tests/support/traces.h"

namespace ks::test {
namespace {

#define KS_NEEDS_NSYS() \
  if (findNsys().empty()) GTEST_SKIP() << "there is no nsys"

class Recording : public testing::Test {
 protected:
  Argv arguments(const Argv& more = {}) const {
    Argv words{"run",     "fps",    "--input", sweep,   "--sweep", "samples=16,32",
               "--quick", "--json", "--nsys",  "--out", folder};
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }

  static Json traceOf(const std::string& path) {
    const Finished finished = kernelscope({"trace", path, "--json", "--projection"});
    EXPECT_EQ(finished.code, 0) << finished.err;
    return finished.json();
  }

  static int countOf(const Json& trace, const std::string& range) {
    for (const auto& row : trace.at("table")) {
      if (row.at("name") == range) return row.at("count");
    }
    return 0;
  }

  // nsys gets a copy, since it may write to it.
  void expectProjectionOfNsys(const fs::path& exported) const {
    const std::string copy = scratch.write("copy.sqlite", readFile(exported));
    const Completed stats =
        runToCompletion({findNsys(), "stats", "-q", "-r", "nvtx_gpu_proj_trace", "-f", "tsv", copy}, {});
    std::multiset<std::string> theirs, ours;
    std::istringstream lines(stats.output.substr(stats.output.find("RangeStack") + 11));
    for (std::string line; std::getline(lines, line) && !line.empty();) {
      std::istringstream row(line);
      Argv cells;
      for (std::string cell; std::getline(row, cell, '\t');) cells.push_back(cell);
      theirs.insert(fmt::format("{} {} {} {} {} {} {}", cells.at(1), cells.at(2), cells.at(3), cells.at(4),
                                cells.at(6), cells.at(7), cells.at(8)));
    }
    const Json trace = traceOf(exported);
    for (const auto& each : trace.at("projection")) {
      std::string line;
      for (const char* key : {"gpu_start_ns", "gpu_ns", "start_ns", "ns", "pid", "tid", "launches"})
        line += " " + dump(each.at(key));
      ours.insert(line.substr(1));
    }
    EXPECT_FALSE(ours.empty()) << exported;
    EXPECT_EQ(ours, theirs) << exported;
  }

  Scratch scratch;
  std::string sweep = scratch.writeSweep("sweep.bin", 500);
  std::string folder = scratch.path("a %p run");
};

TEST_F(Recording, EachCaseHasItsRangeAndNoSampleComesFromIt) {
  KS_NEEDS_NSYS();
  const Finished finished = kernelscope(arguments({"--kernel", starter(scratch, "fps", "mine.cpp")}),
                                        {"KERNELSCOPE_CACHE=" + scratch.path("cache")});
  ASSERT_EQ(finished.code, 0) << finished.err;
  const Json result = finished.json();
  EXPECT_EQ(result["trace"], folder + "/trace.sqlite");
  for (const auto& row : result["cases"]) {
    EXPECT_FALSE(mentions(row["timing_note"], "profiler"));
    for (const auto& series : row["timings"]) EXPECT_LE(series["samples"], 5);
  }
  for (const std::string& path : {folder, folder + "/trace.nsys-rep"}) {
    const Json trace = traceOf(path);
    EXPECT_EQ(trace["format"], "Nsight Systems");
    for (const char* range : {"fps reference #1", "fps cpu #2", "fps mine #2"})
      EXPECT_EQ(countOf(trace, range), 1) << range;
    EXPECT_EQ(trace["kernels"] > 0, hasGpu());
  }
  if (hasGpu()) expectProjectionOfNsys(folder + "/trace.sqlite");

  const std::string report = readFile(folder + "/trace.nsys-rep");
  const Finished cut =
      kernelscope({"trace", scratch.write("cut.nsys-rep", report.substr(0, report.size() / 2))});
  EXPECT_EQ(cut.code, 2);
  EXPECT_TRUE(mentions(cut.err, "cut short"));
}

TEST_F(Recording, NoFileHoldsTheEnvironment) {
  KS_NEEDS_NSYS();
  const Finished finished = kernelscope(arguments(), {"NVIDIA_API_KEY=Zq8xKw3vJ7pY"});
  ASSERT_EQ(finished.code, 0) << finished.err;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (!entry.is_regular_file()) continue;
    EXPECT_EQ(readFile(entry.path()).find("Zq8xKw3vJ7pY"), std::string::npos) << entry.path();
  }
}

TEST_F(Recording, ItWorksThroughALauncher) {
  KS_NEEDS_NSYS();
  const Finished finished = kernelscope(arguments({"--launcher", "env MY_TOKEN=hush"}));
  ASSERT_EQ(finished.code, 0) << finished.err;
  EXPECT_EQ(countOf(traceOf(folder + "/trace.sqlite"), "fps cpu #1"), 1);
  ASSERT_EQ(kernelscope({"report", folder, "--out", scratch.path("a.json")}).code, 0);
  EXPECT_FALSE(mentions(readFile(scratch.path("a.json")), "hush"));
}

TEST_F(Recording, ACrashUnderNsysCostsNoRow) {
  KS_NEEDS_NSYS();
  const std::string kernel =
      starter(scratch, "fps", "mine.cpp",
              {{"  const Args args(*call);\n#pragma",
                "  const Args args(*call);\n  if (!getenv(\"PLAIN\")) abort();\n#pragma"},
               {"#include <math.h>", "#include <math.h>\n#include <stdlib.h>"}});
  const Finished finished =
      kernelscope(arguments({"--kernel", kernel}), {"PLAIN=1", "KERNELSCOPE_CACHE=" + scratch.path("cache")});
  EXPECT_EQ(finished.code, 3);
  EXPECT_TRUE(mentions(finished.err, "ended early under nsys"));
  EXPECT_TRUE(caseOf(finished.json(), "mine")["median_ms"].is_number());
}

TEST_F(Recording, StoppingLeavesNothingBehind) {
  KS_NEEDS_NSYS();
  const std::string mark = scratch.path("hangs");
  const std::string kernel =
      starter(scratch, "fps", "mine.cpp",
              {{"  const Args args(*call);\n#pragma",
                "  const Args args(*call);\n  if (!getenv(\"PLAIN\") && fopen(\"" + mark +
                    "\", \"w\")) pause();\n#pragma"},
               {"#include <math.h>",
                "#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>"}});
  const std::string temporary = scratch.path("tmp");
  fs::create_directory(temporary);
  Command command(arguments({"--kernel", kernel}),
                  {"PLAIN=1", "TMPDIR=" + temporary, "KERNELSCOPE_CACHE=" + scratch.path("cache")});
  ASSERT_TRUE(eventually([&] { return fs::exists(mark); }));
  const std::string session = fmt::format("profile-{}", childrenOf(childrenOf(command.pid()).at(0)).at(0));
  const auto hasAgent = [&] {
    return std::ranges::any_of(fs::directory_iterator("/proc"), [&](const auto& entry) {
      std::string words;
      std::getline(std::ifstream(entry.path() / "cmdline"), words);
      return words.find(session + '\0') != std::string::npos;
    });
  };
  ASSERT_TRUE(hasAgent());
  kill(command.pid(), SIGINT);
  EXPECT_EQ(command.wait().code, 130);
  EXPECT_TRUE(eventually([&] { return !hasAgent(); }));
  for (const auto& entry : fs::directory_iterator(temporary))
    EXPECT_FALSE(mentions(entry.path().filename(), "kernelscope-"));
}

TEST_F(Recording, WithoutNsysTheRunIsWholeAndHasItsOwnTrace) {
  const Finished finished = kernelscope(arguments(), {"KERNELSCOPE_NSYS=" + scratch.path("absent")});
  EXPECT_EQ(finished.code, 3);
  EXPECT_TRUE(mentions(finished.err, "Nsight Systems"));
  EXPECT_EQ(finished.json()["status"], "complete");
  const Json trace = traceOf(folder);
  EXPECT_EQ(countOf(trace, "fps cpu #2"), 1);
  EXPECT_EQ(trace["kernels"] > 0, hasGpu());
  EXPECT_EQ(trace["projection"].empty(), !hasGpu());
}

TEST_F(Recording, TheSettingIsTriedBeforePath) {
  fs::create_directories(scratch.path("config/kernelscope"));
  const std::string fake = scratch.write("nsys", "#!/bin/sh\necho the chosen one\nexit 1\n");
  fs::permissions(fake, fs::perms::owner_all);
  scratch.write("config/kernelscope/settings.json", dump({{"nsys", fake}}));
  const Finished finished =
      kernelscope(arguments(), {"KERNELSCOPE_NSYS=", "XDG_CONFIG_HOME=" + scratch.path("config")});
  EXPECT_EQ(finished.code, 3);
  EXPECT_TRUE(mentions(finished.err, "wrote no report. It says: the chosen one"));
}

TEST_F(Recording, OneThatHoldsAnEnvironmentOrCannotBeCheckedIsNotKept) {
  KS_NEEDS_NSYS();
  // The real nsys, with the library that hides other processes taken away, or with its export broken.
  for (const char* fault : {"unset LD_PRELOAD", "[ \"$1\" != export ] || exit 1"}) {
    const std::string wrapper =
        scratch.write("nsys", fmt::format("#!/bin/sh\n{}\nexec '{}' \"$@\"\n", fault, findNsys().string()));
    fs::permissions(wrapper, fs::perms::owner_all);
    fs::remove_all(folder);
    const Finished finished =
        kernelscope(arguments(), {"KERNELSCOPE_NSYS=" + wrapper, "A_TOKEN=not-for-sharing"});
    EXPECT_EQ(finished.code, 3);
    EXPECT_TRUE(mentions(finished.err, "the recording was deleted"));
    for (const char* name : {kNsysReport, kNsysExport})
      EXPECT_FALSE(fs::exists(fs::path(folder) / name)) << fault;
  }
}

TEST_F(Recording, TheCommandPrintsTheTablesOfASpan) {
  const std::string file = scratch.write("a.json", kChromeTrace);
  const Finished finished = kernelscope({"trace", file, "--from", "0.4", "--to", "0.7"});
  EXPECT_TRUE(mentions(finished.out, "300 µs, with 1 kernel for 200 µs; GPU 0 is idle for 33.3%"));
  EXPECT_TRUE(mentions(finished.out, " second<float>\n"));
  EXPECT_TRUE(mentions(kernelscope({"trace", file, "--from", "9"}).err, "leave nothing"));
  EXPECT_EQ(kernelscope({"trace", file, "--out", file}).code, 2);
  EXPECT_EQ(readFile(file), kChromeTrace);
}

TEST_F(Recording, RealTracesGiveTheirExpectedValues) {
  KS_NEEDS_REAL_FILES();
  int checked = 0;
  for (const auto& row : readTable(realFile("traces/expected.tsv"))) {
    if (row.at("kernels") == "NA") continue;
    const Json trace = traceOf(realFile("traces") / row.at("file"));
    for (const auto& [key, value] : row) {
      if (value == "NA" || key == "file" || key == "note") continue;
      EXPECT_EQ(trace.at(key).is_string() ? trace.at(key).get<std::string>() : dump(trace.at(key)), value)
          << row.at("file") << " " << key;
      ++checked;
    }
    EXPECT_EQ(static_cast<bool>(mentions(dump(trace["notes"]), "no GPU work")), row.at("kernels") == "0");
  }
  EXPECT_GT(checked, 0);
}

TEST_F(Recording, RealTracesAreProjectedAsNsysDoesIt) {
  KS_NEEDS_REAL_FILES();
  KS_NEEDS_NSYS();
  for (const auto& row : readTable(realFile("traces/expected.tsv"))) {
    if (row.at("nvtx_ranges") != "NA" && row.at("nvtx_ranges") != "0" && row.at("kernels") != "0")
      expectProjectionOfNsys(realFile("traces") / row.at("file"));
  }
}

}  // namespace
}  // namespace ks::test
