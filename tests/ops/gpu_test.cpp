// What only a GPU can show: graph capture, and the paths for small GPUs. sm75-tests runs this file a second
// time, on the kernels as they are compiled for sm_75.
#include <cuda_runtime_api.h>

#include "kernels/common/device_limits.h"
#include "kernels/harness/points/layouts.h"
#include "kernels/ops/fps/op.h"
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
  void copyWithin(const Memory& to, const Memory& from, std::size_t bytes) override {
    gpu_->copyWithin(to, from, bytes);
  }
  std::size_t freeBytes() const override { return gpu_->freeBytes(); }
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
    if (!op->spec.stages.empty()) continue;  // no launcher: libtorch may allocate for it
    for (const std::uint64_t seed : {1, 2, 4}) {
      const Problem problem = op->randomCase(seed);
      for (const char* variant : {"cuda-basic", "cuda"}) {
        BoundKernel bound(*op, variant, problem, device, activity);
        bound.poison(0xA6);
        bound.time({});
        const Judgement judgement = compare(*op, problem, referenceOf(*op, problem), bound.outputs());
        EXPECT_TRUE(isRight(judgement.verdict))
            << op->spec.name << " " << variant << ": " << judgement.reason;
      }
    }
  }
}

// While it lives, launchers see an sm_75 GPU with two SMs and 48 KB of shared memory.
struct SmallGpu {
  SmallGpu() { capDeviceLimits(DeviceLimits{2, 48 * 1024, 75}); }
  SmallGpu(const SmallGpu&) = delete;
  SmallGpu& operator=(const SmallGpu&) = delete;
  ~SmallGpu() { capDeviceLimits({}); }
};

// The CPU variant replaces the reference, since it is far faster; other tests compare the two.
void expectRightOnTheGpu(const Op& op, const std::string& variant, const TestCase& testCase) {
  const Judgement judgement = compare(op, testCase.problem, answerOf(op, "cpu", testCase.problem),
                                      answerOf(op, variant, testCase.problem, "cuda:0"));
  EXPECT_TRUE(op.spec.exact ? judgement.verdict == Verdict::Identical : isRight(judgement.verdict))
      << op.spec.name << " " << variant << " " << testCase.name << ": " << judgement.reason;
}

TEST(Gpu, EveryOpOnASmallGpu) {
  KS_NEEDS_GPU();
  const SmallGpu gpu;
  DeviceLimits limits{};
  ASSERT_EQ(deviceLimits(&limits).code, KS_OK);
  ASSERT_EQ(limits.smCount, 2);
  for (const auto& op : builtInOps()) {
    for (const auto& testCase : namedCasesOf(*op)) expectRightOnTheGpu(*op, "cuda", testCase);
  }
}

// The cloud is large enough for both the index and the sampling to ask for more blocks than any GPU holds.
TEST(Gpu, ACooperativeLaunchThatIsRefusedIsMadeSmaller) {
  KS_NEEDS_GPU();
  Random random(1);
  const TestCase sampling{
      "shared", fps::makeProblem(makeClouds(Layout::Sphere, 1, 2'000'000, random), 512), {}};
  capDeviceLimits(DeviceLimits{4096, 48 * 1024, 1000});
  expectRightOnTheGpu(*builtIn("fps"), "cuda", sampling);
  capDeviceLimits({});
}

// A small GPU takes libtorch's MLP instead. This is as little work as the next test, for racecheck.
TEST(Gpu, TheFusedMlpOnSmallProblems) {
  KS_NEEDS_GPU();
  const auto op = builtIn("set_abstraction");
  for (const auto& testCase : namedCasesOf(*op)) {
    if (testCase.name.starts_with("few_")) expectRightOnTheGpu(*op, "cuda", testCase);
  }
}

// Reaches every kernel with little work, since racecheck is thousands of times slower than the GPU.
TEST(Gpu, EveryKernelOnSmallProblems) {
  KS_NEEDS_GPU();
  const SmallGpu gpu;
  for (const auto& op : builtInOps()) {
    if (!op->spec.stages.empty()) continue;
    auto cases = namedCasesOf(*op);
    std::erase_if(cases, [](const TestCase& testCase) { return !testCase.name.starts_with("few_"); });
    EXPECT_GE(cases.size(), 2U) << op->spec.name;
    for (auto& testCase : cases) {
      for (const char* variant : {"cuda-basic", "cuda"}) expectRightOnTheGpu(*op, variant, testCase);
      if (op->spec.findParam("summation") == nullptr) continue;
      testCase.problem.params["summation"] = "ordered";
      expectRightOnTheGpu(*op, "cuda", testCase);
    }
  }
}

TEST(Gpu, OrderedSumsHaveTheCpusBits) {
  KS_NEEDS_GPU();
  for (const char* name : {"group_points_backward", "three_interpolate_backward",
                           "group_channels_first_backward", "interpolate_channels_first_backward"}) {
    const auto op = builtIn(name);
    for (auto& [caseName, problem, known] : namedCasesOf(*op)) {
      problem.params["summation"] = "ordered";
      EXPECT_TRUE(answerOf(*op, "cuda", problem, "cuda:0") == answerOf(*op, "cpu", problem))
          << name << " " << caseName;
    }
  }
}

}  // namespace
}  // namespace ks::test
