// What only a GPU can show: graph capture, and the held timer.
#include <cuda_runtime_api.h>

#include <thread>

#include "tests/ops/harness.h"

namespace ks::test {
namespace {

// Its `time` captures the work in a graph, which fails if a launcher allocates or waits, and then replays it.
class Capturing : public Device {
 public:
  int type() const override { return gpu_->type(); }
  int index() const override { return gpu_->index(); }
  void* stream() const override { return gpu_->stream(); }
  Memory allocate(std::size_t bytes) override { return gpu_->allocate(bytes); }
  void fill(const Memory& memory, std::uint8_t byte, std::size_t bytes) override {
    gpu_->fill(memory, byte, bytes);
  }
  void copy(void* to, const void* from, std::size_t bytes) override { gpu_->copy(to, from, bytes); }
  void synchronise() override { gpu_->synchronise(); }

  std::optional<double> time(const std::function<void()>& work, Method method) override {
    auto* queue = static_cast<cudaStream_t>(stream());
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t replay = nullptr;
    EXPECT_EQ(cudaStreamBeginCapture(queue, cudaStreamCaptureModeGlobal), cudaSuccess);
    work();
    EXPECT_EQ(cudaStreamEndCapture(queue, &graph), cudaSuccess);
    EXPECT_EQ(cudaGraphInstantiate(&replay, graph, 0), cudaSuccess);
    const auto milliseconds =
        gpu_->time([&] { EXPECT_EQ(cudaGraphLaunch(replay, queue), cudaSuccess); }, method);
    cudaGraphExecDestroy(replay);
    cudaGraphDestroy(graph);
    return milliseconds;
  }

 private:
  std::unique_ptr<Device> gpu_ = openGpu(0);
};

TEST(Gpu, EveryLauncherCanBeCapturedInAGraph) {
  KS_NEEDS_GPU();
  Capturing device;
  Activity activity;
  for (const auto& op : builtInOps()) {
    for (const std::uint64_t seed : {1, 2}) {
      const Problem problem = op->randomCase(seed);
      for (const char* variant : {"cuda-basic", "cuda"}) {
        Trial trial(*op, variant, problem, device, activity);
        trial.poison(0xA6);
        trial.time({});
        const Judgement judgement = compare(*op, problem, referenceOf(*op, problem), trial.outputs());
        EXPECT_TRUE(isRight(judgement.verdict))
            << op->spec.name << " " << variant << ": " << judgement.reason;
      }
    }
  }
}

// Reaches every kernel with little work, since racecheck is thousands of times slower than the GPU.
TEST(Gpu, EveryKernelOnSmallProblems) {
  KS_NEEDS_GPU();
  const std::map<std::string, std::vector<std::string>> chosen{
      {"fps", {"size_33", "few_of_1000", "few_of_3000", "few_of_9000"}},
      {"ms_deform_attn", {"channels_5", "channels_9", "channels_30", "channels_32", "many_samples"}}};
  for (const auto& [name, wanted] : chosen) {
    const auto op = builtIn(name);
    auto cases = op->awkwardCases();
    std::erase_if(cases,
                  [&](const TestCase& testCase) { return std::ranges::count(wanted, testCase.name) == 0; });
    ASSERT_EQ(cases.size(), wanted.size());
    for (const auto& [caseName, problem, known] : cases) {
      for (const char* variant : {"cuda-basic", "cuda"}) {
        const Outputs actual = answerOf(*op, variant, problem, "cuda:0");
        EXPECT_TRUE(isRight(compare(*op, problem, referenceOf(*op, problem), actual).verdict))
            << caseName << " " << variant;
      }
    }
  }
}

TEST(GpuTimer, HoldingHidesTheHostsDelayAndPlainEventsDoNot) {
  KS_NEEDS_GPU();
  const auto gpu = openGpu(0);
  const auto dawdle = [] { std::this_thread::sleep_for(std::chrono::milliseconds(40)); };
  EXPECT_LT(gpu->time(dawdle, {.cold = true, .held = true}).value_or(1e9), 20);
  EXPECT_GT(gpu->time(dawdle, {.cold = true, .held = false}).value_or(0), 20);
}

TEST(GpuTimer, WorkThatWaitsForTheGpuIsReportedAndDoesNotHang) {
  KS_NEEDS_GPU();
  const auto gpu = openGpu(0);
  EXPECT_FALSE(gpu->time([&] { gpu->synchronise(); }, {.cold = false, .held = true}));
}

}  // namespace
}  // namespace ks::test
