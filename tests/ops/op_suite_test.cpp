// The suite that every op inherits. An op takes part through its edge cases alone.
#include "kernels/core/precision.h"
#include "profiling/worker/edge_cases.h"
#include "tests/ops/harness.h"
#include "tests/support/files.h"

namespace ks::test {
namespace {

struct Subject {
  std::string op, variant, device;
};

std::string nameOf(const testing::TestParamInfo<Subject>& info) {
  std::string name = info.param.op + "_" + info.param.variant + (info.param.device == "cpu" ? "" : "_on_gpu");
  std::ranges::replace(name, '-', '_');
  return name;
}

// Everything is held to the reference on the CPU, including the reference on a GPU.
std::vector<Subject> everyVariant() {
  std::vector<Subject> subjects;
  for (const auto& op : builtInOps()) {
    for (const auto& variant : op->spec.variants) {
      subjects.push_back({op->spec.name, variant.name, variant.device == DeviceKind::Cpu ? "cpu" : "cuda:0"});
    }
  }
  return subjects;
}

class Variant : public testing::TestWithParam<Subject> {
 protected:
  void SetUp() override {
    if (GetParam().device != "cpu") KS_NEEDS_GPU();
    device = openDevice(DeviceId::parse(GetParam().device));
  }

  void expectRight(const Problem& problem) {
    BoundKernel bound(*op, GetParam().variant, problem, *device, activity);
    const Judgement judgement = check(*op, problem, referenceOf(*op, problem), bound).judgement;
    EXPECT_TRUE(op->spec.exact ? judgement.verdict == Verdict::Identical : isRight(judgement.verdict))
        << toString(judgement.verdict) << ": " << judgement.reason;
  }

  std::unique_ptr<Op> op = builtIn(GetParam().op);
  std::unique_ptr<Device> device;
  Activity activity;
};

TEST_P(Variant, NamedCases) {
  const auto cases = namedCasesOf(*op);
  ASSERT_FALSE(cases.empty());
  for (const auto& testCase : cases) {
    SCOPED_TRACE(testCase.name);
    if (testCase.name.starts_with("ordered") && GetParam().variant == "cuda-basic") continue;  // it declines
    expectRight(testCase.problem);
  }
}

TEST_P(Variant, SeededRandomCases) {
  for (std::uint64_t seed = 1; seed <= 36; ++seed) {
    SCOPED_TRACE(seed);
    expectRight(op->randomCase(seed));
  }
}

INSTANTIATE_TEST_SUITE_P(, Variant, testing::ValuesIn(everyVariant()), nameOf);

std::vector<std::string> opNames() {
  std::vector<std::string> names;
  for (const auto& op : builtInOps()) names.push_back(op->spec.name);
  return names;
}

// The first output's bytes, and the op's own CPU kernel, for the spoilers below.
std::span<std::byte> outputOf(const KsCall* call) {
  const KsTensor& output = call->outputs[0];
  std::size_t bytes = output.type_bits / 8;
  for (int axis = 0; axis < output.ndim; ++axis) bytes *= output.shape[axis];
  return {static_cast<std::byte*>(output.data), bytes};
}
KsKernel honest;

class EveryOp : public testing::TestWithParam<std::string> {
 protected:
  Judgement judgementOf(KsStatus (*launch)(const KsCall*)) {
    honest = op->kernels.at("cpu");
    op->kernels["spoiled"] = {KS_ABI_VERSION, KS_DEVICE_CPU, honest.workspace_size, launch, honest.prepare};
    const Problem problem = op->randomCase(1);
    Activity activity;
    const auto device = openDevice(DeviceId::parse("cpu"));
    BoundKernel bound(*op, "spoiled", problem, *device, activity);
    return check(*op, problem, referenceOf(*op, problem), bound).judgement;
  }

  void expectWrong(KsStatus (*launch)(const KsCall*), const std::string& because = "") {
    const Judgement judgement = judgementOf(launch);
    EXPECT_EQ(judgement.verdict, Verdict::Wrong);
    EXPECT_TRUE(mentions(judgement.reason, because));
  }

  std::unique_ptr<Op> op = builtIn(GetParam());
};

TEST_P(EveryOp, HasTheFourVariants) {
  for (const char* name : {"reference", "cuda-basic", "cuda", "cpu"})
    EXPECT_NE(op->spec.findVariant(name), nullptr) << name;
}

TEST_P(EveryOp, TheReferenceGivesTheKnownAnswers) {
  int known = 0;
  for (const auto& testCase : namedCasesOf(*op)) {
    if (testCase.known.empty()) continue;
    const Judgement judgement =
        compare(*op, testCase.problem, testCase.known, referenceOf(*op, testCase.problem));
    EXPECT_EQ(judgement.verdict, Verdict::Identical) << testCase.name << ": " << judgement.reason;
    ++known;
  }
  EXPECT_GT(known, 0);
}

// What `--stress` saves must be the call that failed.
TEST_P(EveryOp, ACaseIsTheSameCallOnceCaptured) {
  for (const std::uint64_t seed : {1, 2, 3, 4}) {
    const Problem problem = op->randomCase(seed);
    EXPECT_TRUE(answerOf(*op, "cpu", asCaptured(*op, problem)) == answerOf(*op, "cpu", problem)) << seed;
  }
}

TEST_P(EveryOp, ItsSpecDescribesEachMetric) {
  const Problem problem = op->randomCase(1);
  for (const auto& [name, value] : op->metrics(problem, widened(answerOf(*op, "cpu", problem))))
    EXPECT_TRUE(op->spec.metrics.contains(name)) << name;
}

TEST_P(EveryOp, AWrapperThatSpoilsNothingIsRight) {
  EXPECT_TRUE(isRight(judgementOf([](const KsCall* call) { return honest.launch(call); }).verdict));
}

TEST_P(EveryOp, ZerosAreWrong) {
  expectWrong([](const KsCall* call) {
    std::ranges::fill(outputOf(call), std::byte{0});
    return KsStatus{};
  });
}

TEST_P(EveryOp, TwoSwappedElementsAreWrong) {
  expectWrong([](const KsCall* call) {
    const KsStatus status = honest.launch(call);
    const std::size_t size = call->outputs[0].type_bits / 8;
    std::ranges::swap_ranges(outputOf(call).subspan(size, size), outputOf(call).last(size));
    return status;
  });
}

TEST_P(EveryOp, OneUnwrittenElementIsNamed) {
  expectWrong(
      [](const KsCall* call) {
        const auto last = outputOf(call).last(call->outputs[0].type_bits / 8);
        const std::vector<std::byte> before(last.begin(), last.end());
        const KsStatus status = honest.launch(call);
        std::ranges::copy(before, last.begin());
        return status;
      },
      "never written");
}

TEST_P(EveryOp, AChangedInputIsNamed) {
  expectWrong(
      [](const KsCall* call) {
        const KsStatus status = honest.launch(call);
        *static_cast<std::byte*>(call->inputs[0].data) ^= std::byte{1};
        return status;
      },
      "changes its input");
}

INSTANTIATE_TEST_SUITE_P(, EveryOp, testing::ValuesIn(opNames()),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace ks::test
