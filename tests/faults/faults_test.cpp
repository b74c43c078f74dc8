// A kernel that goes wrong costs its own row, and nothing else.
#include <sys/resource.h>

#include <csignal>

#include "profiling/model/run_folder.h"
#include "tests/support/program.h"

namespace ks::test {
namespace {

class Faults : public testing::Test {
 protected:
  Argv arguments(const std::string& variant) const {
    return {"run",    "fps",   "--input", sweep,       "--device", "cpu",       "--quick",
            "--json", "--out", folder,    "--variant", variant,    "--variant", "cpu"};
  }

  Json runWith(const std::string& variant, int expectedCode, const Argv& more = {}) const {
    Argv words = arguments(variant);
    words.insert(words.end(), more.begin(), more.end());
    const Finished finished = kernelscope(words, variables);
    EXPECT_EQ(finished.code, expectedCode) << finished.err;
    EXPECT_EQ(caseOf(finished.json(), "reference")["verdict"], "identical");
    EXPECT_EQ(caseOf(finished.json(), "cpu")["verdict"], "identical");
    return caseOf(finished.json(), variant);
  }

  static void expectRow(const Json& row, const char* verdict, const char* because) {
    EXPECT_EQ(row["verdict"], verdict);
    EXPECT_TRUE(mentions(row["reason"], because));
    EXPECT_TRUE(row["median_ms"].is_null());
    EXPECT_TRUE(row["speedup"].is_null());
  }

  /// Waits until the reference's row is in, so that the worker is at the hanging variant.
  pid_t hungWorkerOf(const Command& command) const {
    EXPECT_TRUE(eventually([&] { return isRunFolder(folder) && !ks::Run::load(folder).cases.empty(); }));
    return childrenOf(command.pid()).at(0);
  }

  Scratch scratch;
  std::string sweep = scratch.writeSweep("sweep.bin", 600);
  std::string folder = scratch.path("run");
  Argv variables{"KERNELSCOPE_WORKER=" + faultyWorker()};
};

TEST_F(Faults, AWrongVariantIsWrong) { expectRow(runWith("wrong", 1), "wrong", "step 75"); }
TEST_F(Faults, SoIsOneThatIsWrongOnlyWhileTimed) {
  expectRow(runWith("later", 1), "wrong", "not after timing");
}
TEST_F(Faults, AnExitIsACrash) { expectRow(runWith("exit", 1), "crashed", "status 0"); }
TEST_F(Faults, AHangTimesOut) { expectRow(runWith("hang", 1, {"--timeout", "3"}), "timeout", "3 s"); }
TEST_F(Faults, AFailedLaunchIsAnError) { expectRow(runWith("fail", 1), "error", "it gave up"); }
TEST_F(Faults, ADeclinedProblemIsSkipped) { expectRow(runWith("decline", 0), "skipped", "not this shape"); }

TEST_F(Faults, ACrashKeepsItsLog) {
  const Json row = runWith("crash", 1);
  expectRow(row, "crashed", "signal 11");
  EXPECT_TRUE(mentions(row["log"], "last words"));
}

TEST_F(Faults, WhatAKernelPrintsStaysOutOfTheResult) {
  EXPECT_EQ(runWith("chatter", 0)["verdict"], "identical");
}

TEST_F(Faults, ABrokenReferenceIsNotBlamedOnTheKernels) {
  variables.emplace_back("FAULTY_REFERENCE=1");
  const Finished finished = kernelscope(arguments("chatter"), variables);
  EXPECT_EQ(finished.code, 1);
  expectRow(caseOf(finished.json(), "reference"), "crashed", "signal 11");
  for (const char* variant : {"chatter", "cpu"})
    expectRow(caseOf(finished.json(), variant), "skipped", "no reference");
}

TEST_F(Faults, AnInterruptEndsTheWorkerAndLeavesARunThatOpens) {
  Command command(arguments("hang"), variables);
  const pid_t worker = hungWorkerOf(command);
  kill(command.pid(), SIGINT);
  EXPECT_EQ(command.wait().code, 130);
  EXPECT_FALSE(isRunning(worker));
  EXPECT_EQ(ks::Run::load(folder).manifest.status, RunStatus::Stopped);
}

TEST_F(Faults, AHungWorkerEndsWhenItsSupervisorIsKilled) {
  Command command(arguments("hang"), variables);
  const pid_t worker = hungWorkerOf(command);
  kill(command.pid(), SIGKILL);
  EXPECT_TRUE(eventually([&] { return !isRunning(worker); }));
  EXPECT_EQ(ks::Run::load(folder).cases.size(), 1U);
}

TEST_F(Faults, AFullDiskIsNamedAndLeavesARunThatOpens) {
  scratch.writeSweep("sweep.bin", 4000);
  Command command(arguments("chatter"), variables);
  const rlimit quota{20'000, 20'000};
  ASSERT_EQ(prlimit(command.pid(), RLIMIT_FSIZE, &quota, nullptr), 0);
  const Finished finished = command.wait();
  EXPECT_EQ(finished.code, 3);
  EXPECT_TRUE(mentions(finished.err, "cannot write"));
  EXPECT_EQ(ks::Run::load(folder).manifest.status, RunStatus::Unfinished);
}

TEST_F(Faults, AWorkerThatCannotStartIsTheMachinesFault) {
  for (const std::string worker : {"/nonexistent/worker", "/bin/false"}) {
    const Finished finished = kernelscope({"list"}, {"KERNELSCOPE_WORKER=" + worker});
    EXPECT_EQ(finished.code, 3);
    EXPECT_TRUE(mentions(finished.err, "start"));
  }
}

}  // namespace
}  // namespace ks::test
