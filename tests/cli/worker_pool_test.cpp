// The runs of the window, which keep their worker from one to the next.
#include "profiling/supervisor/worker_pool.h"

#include <unistd.h>

#include <csignal>
#include <set>

#include "profiling/base/version.h"
#include "profiling/model/run_folder.h"
#include "profiling/supervisor/supervisor.h"
#include "tests/support/program.h"

namespace ks::test {
namespace {

class KeptWorker : public testing::Test {
 protected:
  KeptWorker() {
    for (const auto& [name, value] : variables) setenv(name, value.c_str(), 1);
    request.ops = {"fps"};
    request.variants = {"cpu"};
    request.device = DeviceId::cpu();
    request.quick = request.isAutomatic = true;
    useSweep(300);
  }
  ~KeptWorker() override {
    for (const auto& [name, value] : variables) unsetenv(name);
  }

  void useSweep(int points) {
    request.inputs = {std::make_shared<const Input>(loadInput(scratch.writeSweep("sweep.bin", points), {}))};
  }

  // It prints which process calls it.
  void saveKernel(Edits edits = {}) {
    edits.insert(
        edits.end(),
        {{"#include <kernelscope.h>",
          "#include <kernelscope.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>"},
         {"launch(const KsCall* call) {", R"(launch(const KsCall* call) { printf("pid %d\n", getpid());)"}});
    request.kernels = {starter(scratch, "fps", "mine.cpp", edits)};
  }

  ks::Run run(const Observer& observer = {}) { return ks::Run::load(execute(request, observer, &pool)); }

  static const Case& rowOf(const ks::Run& run, const std::string& variant) {
    const auto found = std::ranges::find(run.cases, variant, &Case::variant);
    if (found == run.cases.end()) throw std::runtime_error("there is no row " + variant);
    return *found;
  }
  static pid_t workerOf(const ks::Run& run) {
    const std::string& log = rowOf(run, "mine").log;
    return std::stoi(log.substr(log.rfind("pid ") + 4));
  }

  Scratch scratch;
  const std::map<const char*, std::string> variables{
      {"KERNELSCOPE_WORKER", builtProgram("kernelscope-worker")},
      {"KERNELSCOPE_RUNS", scratch.path("runs")},
      {"KERNELSCOPE_CACHE", scratch.path("cache")}};
  const Edits flat{{"dx * dx + dy * dy + dz * dz", "dx * dx + dy * dy"}};
  Request request;
  WorkerPool pool;
};

TEST_F(KeptWorker, ARecordingLeavesASpare) {
  request.nsys = true;
  EXPECT_TRUE(run().isComplete());
  EXPECT_NE(pool.take(request.placement, std::nullopt), nullptr);
}

TEST_F(KeptWorker, ServesAgainWithNothingStaleUntilItSeesAFailure) {
  saveKernel();
  const ks::Run first = run();
  EXPECT_EQ(rowOf(first, "mine").judgement.verdict, Verdict::Identical);

  useSweep(400);
  const ks::Run onNewInput = run();
  EXPECT_EQ(workerOf(onNewInput), workerOf(first));
  EXPECT_EQ(integerParam(rowOf(onNewInput, "mine").params, "points"), 400);

  request.settings = {{"samples", {"7"}}};
  const ks::Run withNewParameter = run();
  EXPECT_EQ(workerOf(withNewParameter), workerOf(first));
  for (const char* variant : {"reference", "cpu", "mine"})
    EXPECT_EQ(rowOf(withNewParameter, variant).tensors.back().shape, (Shape{1, 7})) << variant;

  request.settings.clear();
  run();
  saveKernel(flat);
  const ks::Run wrong = run();
  EXPECT_EQ(workerOf(wrong), workerOf(first));
  EXPECT_EQ(rowOf(wrong, "mine").judgement.verdict, Verdict::Wrong);
  EXPECT_FALSE(isRunning(workerOf(first)));

  saveKernel({{"launch(const KsCall* call) {", "launch(const KsCall* call) { abort();"}});
  const ks::Run crashed = run();
  EXPECT_EQ(rowOf(crashed, "mine").judgement.verdict, Verdict::Crashed);
  EXPECT_NE(rowOf(crashed, "cpu").headline(), nullptr);
}

TEST_F(KeptWorker, AnEditedModuleIsLoadedAgainHoweverItIsImported) {
  if (*built_with::kPython == '\0') GTEST_SKIP() << "this build has no Python";
  request.edgeCases = false;
  request.settings = {{"samples", {"1"}}};
  fs::create_directories(scratch.path("elsewhere"));
  request.kernels = {scratch.write("mine.py", R"(import os, sys, torch
sys.path.append(os.path.dirname(__file__) + "/elsewhere")
import far
def fps(points, samples):
    import near
    print("pid", os.getpid())
    return torch.full((len(points), samples), far.FIRST + near.FIRST)
)")};
  const auto verdictWith = [&](const char* module, const char* text) {
    scratch.write(module, text);
    return rowOf(run(), "mine").judgement.verdict;
  };
  scratch.write("near.py", "FIRST = 0");
  EXPECT_EQ(verdictWith("elsewhere/far.py", "FIRST = 0"), Verdict::Identical);
  const pid_t kept = workerOf(run());
  EXPECT_EQ(workerOf(run()), kept);
  EXPECT_EQ(verdictWith("near.py", "FIRST = 10"), Verdict::Wrong);
  EXPECT_EQ(verdictWith("elsewhere/far.py", "FIRST = -10"), Verdict::Identical);
  EXPECT_EQ(verdictWith("elsewhere/far.py", "FIRST = 0"), Verdict::Wrong);
}

TEST_F(KeptWorker, ARunThatTheUserStartsLoadsTheKernelAfresh) {
  saveKernel();
  const pid_t first = workerOf(run());
  request.isAutomatic = false;
  EXPECT_NE(workerOf(run()), first);
}

TEST_F(KeptWorker, AVerdictIsProvisionalUntilTheEdgeCasesHaveRun) {
  // It is right on this cloud, and on no single point.
  saveKernel({{"launch(const KsCall* call) {",
               "launch(const KsCall* call) { if (call->inputs[0].shape[1] == 1) return {KS_OK, nullptr};"}});
  std::vector<Case> seen;
  const ks::Run finished = run({.folderChanged = [&](const fs::path& folder) {
    std::ranges::copy_if(ks::Run::load(folder).cases, std::back_inserter(seen),
                         [](const Case& row) { return row.variant == "mine"; });
  }});
  ASSERT_FALSE(seen.empty());
  EXPECT_TRUE(seen[0].isProvisional);
  EXPECT_EQ(seen[0].judgement.verdict, Verdict::Identical);
  EXPECT_NE(seen[0].headline(), nullptr);
  EXPECT_FALSE(seen[0].view.empty());

  EXPECT_EQ(rowOf(finished, "mine").judgement.verdict, Verdict::Wrong);
  EXPECT_EQ(rowOf(finished, "mine").headline(), nullptr);
  EXPECT_EQ(std::ranges::count(finished.cases, true, &Case::isProvisional), 0);
}

TEST_F(KeptWorker, AStoppedRunLeavesItsRowsProvisionalAndItsWorkerInUse) {
  saveKernel();
  bool stop = false;
  const ks::Run stopped =
      run({.folderChanged = [&](const fs::path& folder) { stop = ks::Run::load(folder).cases.size() == 3; },
           .stopRequested = [&] { return stop; }});
  EXPECT_EQ(stopped.manifest.status, RunStatus::Stopped);
  EXPECT_TRUE(rowOf(stopped, "mine").isProvisional);
  const ks::Run next = run();
  EXPECT_EQ(workerOf(next), workerOf(stopped));
  EXPECT_FALSE(rowOf(next, "mine").isProvisional);
}

TEST_F(KeptWorker, OneThatHasDiedOrRetiredIsReplacedThroughARemoteCommandToo) {
  request.placement.launcher = "env";
  request.placement.worker = builtProgram("kernelscope-worker");
  saveKernel();
  const pid_t first = workerOf(run());
  EXPECT_EQ(workerOf(run()), first);
  kill(first, SIGKILL);
  ASSERT_TRUE(eventually([&] { return !isRunning(first); }));
  const ks::Run next = run();
  EXPECT_NE(workerOf(next), first);
  EXPECT_EQ(rowOf(next, "reference").judgement.verdict, Verdict::Identical);
  pool.retire();
  EXPECT_TRUE(eventually([] { return childrenOf(getpid()).empty(); }));
}

}  // namespace
}  // namespace ks::test
