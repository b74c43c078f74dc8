// What the ops on dense tensors promise besides the suite that every op inherits.
#include <omp.h>

#include <cmath>
#include <limits>

#include "kernels/core/half.h"
#include "kernels/core/precision.h"
#include "kernels/core/views.h"
#include "kernels/harness/dense/dense_op.h"
#include "kernels/harness/error_tally.h"
#include "tests/ops/autograd.h"
#include "tests/ops/harness.h"
#include "tests/support/files.h"

namespace ks::test {
namespace {

template <class T>
void expectRoundsToNearestEven(std::uint16_t infinity) {
  for (std::uint16_t bits = 0; bits + 1 < infinity; ++bits) {
    const float low = widen(T{bits});
    const float high = widen(T{static_cast<std::uint16_t>(bits + 1)});
    const float middle = low + (high - low) / 2;
    ASSERT_LT(low, high);
    ASSERT_EQ(narrow<T>(-low).bits, bits | 0x8000);
    ASSERT_EQ(narrow<T>(std::nextafter(middle, low)).bits, bits);
    ASSERT_EQ(narrow<T>(middle).bits, bits + bits % 2);
    ASSERT_EQ(narrow<T>(std::nextafter(middle, high)).bits, bits + 1);
  }
  EXPECT_EQ(narrow<T>(std::numeric_limits<float>::max()).bits, infinity);
  EXPECT_EQ(widen(T{infinity}), INFINITY);
  EXPECT_TRUE(std::isnan(widen(narrow<T>(NAN))));
}

TEST(Halves, EveryValueRoundsToTheNearestAndTiesToEven) {
  expectRoundsToNearestEven<Half>(0x7c00);
  expectRoundsToNearestEven<BFloat16>(0x7f80);
  EXPECT_EQ(widen(Half{0x7bff}), 65504);
  EXPECT_EQ(widen(Half{1}), 0x1p-24F);
  EXPECT_EQ(widen(BFloat16{0x3fc0}), 1.5);
}

// A problem's tensors, without any outputs behind them.
struct Views {
  Views(const Op& op, const Problem& problem)
      : inputs(viewsOf(problem.inputs)), params(paramsOf(op.spec, problem.params)) {
    for (const auto& [dtype, shape] : problem.outputs)
      outputs.push_back(viewOf(nullptr, KS_DEVICE_CPU, 0, dtype, shape));
  }
  KsCall call() const { return callOf(inputs, outputs, params); }

  std::vector<KsTensor> inputs, outputs;
  std::vector<KsParam> params;
};

std::vector<std::string> denseOps(const std::string& ending) {
  std::vector<std::string> names;
  for (const auto& op : builtInOps()) {
    if (op->validatesReference() && op->spec.name.ends_with(ending)) names.push_back(op->spec.name);
  }
  return names;
}

class Dense : public testing::TestWithParam<std::string> {
 protected:
  std::unique_ptr<Op> op = builtIn(GetParam());
};

TEST_P(Dense, ZerosOrAShuffleInAnyOutputAreWrongInEveryPrecision) {
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    const Problem problem = op->randomCase(seed);
    const Outputs expected = referenceOf(*op, problem);
    for (std::size_t port = 0; port < expected.size(); ++port) {
      Array values = widened(expected[port]);
      std::vector<float> shuffled(values.values<float>().begin(), values.values<float>().end());
      std::ranges::rotate(shuffled, shuffled.begin() + 1);
      for (const Array& spoiled :
           {Array(DType::Float32, values.shape()), Array::of(values.shape(), shuffled)}) {
        Outputs actual = expected;
        actual[port] = narrowed(spoiled, expected[port].dtype());
        const Judgement judgement = compare(*op, problem, expected, actual);
        EXPECT_EQ(judgement.verdict, Verdict::Wrong) << "seed " << seed << ", port " << port;
        EXPECT_TRUE(mentions(judgement.reason, op->spec.outputs[port].name));
      }
    }
  }
}

void expectRightOnOddInputs(const Op& op, const std::vector<std::string>& variants,
                            const std::string& device) {
  for (std::uint64_t seed = 1; seed <= 9; ++seed) {
    for (std::size_t port = 0; port < op.spec.inputs.size(); ++port) {
      Problem problem = op.randomCase(seed);
      Array values = widened(problem.inputs[port]);
      if (values.dtype() != DType::Float32) continue;
      Random random(seed);
      for (const float odd : {INFINITY, -INFINITY, NAN})
        values.data<float>()[random.integer(0, values.size() - 1)] = odd;
      problem.inputs[port] = narrowed(values, problem.inputs[port].dtype());
      for (const auto& variant : variants) {
        const Judgement judgement = op.validate(problem, {}, answerOf(op, variant, problem, device));
        EXPECT_TRUE(isRight(judgement.verdict))
            << variant << ", seed " << seed << ", port " << port << ": " << judgement.reason;
      }
      Outputs zeros;
      for (const auto& [dtype, shape] : problem.outputs) zeros.emplace_back(dtype, shape);
      if (values.size() > 100) {
        EXPECT_EQ(op.validate(problem, {}, zeros).verdict, Verdict::Wrong)
            << "seed " << seed << ", port " << port;
      }
    }
  }
}

TEST_P(Dense, InputsThatAreNotFiniteAccuseNoOneAndHideNothingElse) {
  expectRightOnOddInputs(*op, {"reference", "cpu"}, "cpu");
}

TEST_P(Dense, InputsThatAreNotFiniteSpreadNoFurtherOnTheGpu) {
  KS_NEEDS_GPU();
  expectRightOnOddInputs(*op, {"reference", "cuda-basic", "cuda"}, "cuda:0");
}

TEST_P(Dense, AWrongReferenceIsWrongToo) {
  const Problem problem = op->randomCase(1);
  Outputs outputs = referenceOf(*op, problem);
  for (float& value : std::span(outputs[0].data<float>(), outputs[0].size())) value *= 1.002F;
  EXPECT_EQ(compare(*op, problem, outputs, outputs).verdict, Verdict::Wrong);
}

TEST_P(Dense, EveryVariantDeclinesHugeAndEmptyTensorsByName) {
  const Problem problem = op->randomCase(1);
  for (const auto& [batch, cause] :
       {std::pair<std::int64_t, const char*>(1LL << 31, "more than 2^30 elements"), {0, "length 0"}}) {
    Views views(*op, problem);
    Shape shape = problem.inputs[0].shape();
    shape[0] = batch;
    views.inputs[0].shape = shape.data();
    const KsCall call = views.call();
    for (const auto& [variant, kernel] : op->kernels) {
      const KsStatus status = kernel.launch(&call);
      ASSERT_EQ(status.code, KS_UNSUPPORTED) << variant;
      EXPECT_TRUE(mentions(status.message, cause)) << variant;
    }
  }
}

TEST_P(Dense, NoWorkspaceIsLargerThanThePorts) {
  const bool hasGpu = whyNoGpu().empty();
  std::vector<Problem> problems;
  for (auto& testCase : namedCasesOf(*op)) problems.push_back(std::move(testCase.problem));
  for (std::uint64_t seed = 1; seed <= 12; ++seed) problems.push_back(op->randomCase(seed));
  for (const Problem& problem : problems) {
    const Views views(*op, problem);
    const KsCall call = views.call();
    for (const auto& [variant, kernel] : op->kernels) {
      std::size_t bytes = 0;
      const KsStatus status =
          kernel.workspace_size == nullptr ? KsStatus{} : kernel.workspace_size(&call, &bytes);
      if (status.code != KS_OK && kernel.device_type == KS_DEVICE_CUDA && !hasGpu)
        continue;  // its size depends on the GPU
      require(status);
      EXPECT_LE(bytes, dynamic_cast<const DenseOp&>(*op).DenseOp::minTrafficBytes(problem)) << variant;
    }
  }
}

TEST_P(Dense, TheCpuGivesTheSameBitsWithAnyNumberOfThreads) {
  const int usual = omp_get_max_threads();
  for (const auto& testCase : namedCasesOf(*op)) {
    omp_set_num_threads(1);
    const Outputs alone = answerOf(*op, "cpu", testCase.problem);
    omp_set_num_threads(7);
    EXPECT_TRUE(answerOf(*op, "cpu", testCase.problem) == alone) << testCase.name;
  }
  omp_set_num_threads(usual);
}

const auto kNameOf = [](const auto& info) { return info.param; };
INSTANTIATE_TEST_SUITE_P(, Dense, testing::ValuesIn(denseOps("")), kNameOf);

class Backward : public Dense {};

// Every variant is validated against that answer, so this compares them all with autograd.
TEST_P(Backward, TheFloat64AnswerIsAutograds) {
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    const Problem problem = op->randomCase(seed);
    Views views(*op, problem);
    Outputs gradients;
    gradients.reserve(problem.outputs.size());
    for (const auto& output : problem.outputs) gradients.emplace_back(DType::Float64, output.shape);
    views.outputs = viewsOf(gradients);
    differentiateByAutograd(op->spec.name, views.call());
    for (std::size_t port = 0; port < gradients.size(); ++port) {
      const auto exact = dynamic_cast<const DenseOp&>(*op).exactOf(problem)[port].values.values<double>();
      double largest = 0;
      double error = 0;
      for (std::size_t i = 0; i < exact.size(); ++i) {
        largest = std::max(largest, std::abs(exact[i]));
        error += std::abs(exact[i] - gradients[port].values<double>()[i]) / static_cast<double>(exact.size());
      }
      EXPECT_LT(error, 1e-13 * largest) << "seed " << seed << ", " << op->spec.outputs[port].name;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Backward, testing::ValuesIn(denseOps("_backward")), kNameOf);

void expectFiniteAtTheExtremes(const std::vector<std::string>& variants, const std::string& device) {
  constexpr float kLargest = std::numeric_limits<float>::max();
  const Array x =
      Array::of<float>({1, 1, 8}, {11, -13.24F, 1e13F, -1e13F, 1e20F, -1e20F, kLargest, -kLargest});
  const Array ones = Array::of(x.shape(), std::vector<float>(8, 1));
  const Array bias(DType::Float32, {8});
  for (const auto& [name, ports] :
       {std::pair("bias_act", std::vector{x, bias}), {"bias_act_backward", {ones, x, bias}}}) {
    const auto op = builtIn(name);
    for (const auto& activation : op->spec.findParam("activation")->choices) {
      const Problem problem = op->captured(ports, {}, op->spec.withDefaults({{"activation", activation}}));
      for (const auto& variant : variants) {
        const Judgement judgement = op->validate(problem, {}, answerOf(*op, variant, problem, device));
        EXPECT_TRUE(isRight(judgement.verdict))
            << name << " " << activation << " " << variant << ": " << judgement.reason;
      }
    }
  }
}

TEST(BiasAct, IsFiniteWhereverItsInputIs) { expectFiniteAtTheExtremes({"cpu"}, "cpu"); }

TEST(BiasAct, IsFiniteWhereverItsInputIsOnTheGpu) {
  KS_NEEDS_GPU();
  expectFiniteAtTheExtremes({"cuda-basic", "cuda"}, "cuda:0");
}

TEST(Overflow, IsCountedAndAccusesNoOne) {
  const auto op = builtIn("correlation");
  for (const auto& [size, precision] : {std::pair(1000.0F, "float16"), {1.5e19F, "float32"}}) {
    const Array features = Array::of({1, 4, 1, 3}, std::vector<float>(12, size));
    const Problem problem =
        op->captured({features, features}, {},
                     op->spec.withDefaults({{"precision", precision}, {"disparities", std::int64_t{2}}}));
    const Judgement judgement = op->validate(problem, {}, answerOf(*op, "cpu", problem));
    EXPECT_TRUE(isRight(judgement.verdict)) << judgement.reason;
    EXPECT_TRUE(mentions(judgement.reason, "5 of 6 values overflow"));
  }
}

TEST(AttentionBackward, EitherSideOfAPixelsCentreIsRightAndNothingElse) {
  const auto op = builtIn("ms_deform_attn_backward");
  const Problem problem = op->captured(
      {Array::of<float>({1, 1, 1}, {1}), Array::of<float>({1, 4, 1, 1}, {1, 2, 4, 8}),
       Array::of<std::int64_t>({1, 2}, {1, 4}), Array::of<float>({1, 1, 1, 1, 1, 2}, {0.375, 0.5}),
       Array::of<float>({1, 1, 1, 1, 1}, {1})},
      {}, op->spec.withDefaults({}));
  Outputs outputs = referenceOf(*op, problem);
  for (const auto& [slope, right] : {std::pair(4.0F, true), {8.0F, true}, {3.9F, false}, {16.0F, false}}) {
    outputs[1].data<float>()[0] = slope;
    EXPECT_EQ(isRight(op->validate(problem, {}, outputs).verdict), right) << slope;
  }
}

TEST(AttentionBackward, OrderedSumsAreRightAndRepeatOnTheGpu) {
  KS_NEEDS_GPU();
  for (const char* opName : {"ms_deform_attn_backward", "fused_deform_attn_backward"}) {
    const auto op = builtIn(opName);
    for (auto& [name, problem, known] : namedCasesOf(*op)) {
      problem.params["summation"] = "ordered";
      const Outputs first = answerOf(*op, "cuda", problem, "cuda:0");
      const Judgement judgement = op->validate(problem, {}, first);
      EXPECT_TRUE(isRight(judgement.verdict)) << opName << " " << name << ": " << judgement.reason;
      for (int again = 0; again < 3; ++again)
        EXPECT_TRUE(answerOf(*op, "cuda", problem, "cuda:0") == first) << opName << " " << name;
    }
  }
}

TEST(ErrorTally, GivesTheMaxAbsoluteAndRelativeErrorsBesideTheirTolerances) {
  const Array expected = Array::of<double>({3}, {100, 0.5, 0});
  const Array actual = Array::of<float>({3}, {100.5F, 0.625F, 0.25F});
  const auto reasonWith = [&](double tolerance) {
    ErrorTally tally("y", expected, actual);
    tally.add(0, 2);
    tally.add(1, tolerance);
    tally.add(2, 1);
    return tally.judgement("row", 1, 3).reason;
  };
  EXPECT_EQ(
      reasonWith(0.25),
      "in 'y' against float64, the max absolute error is 0.5 (tolerance 2) and the max relative error is "
      "0.25 (tolerance 0.5)");
  EXPECT_EQ(
      reasonWith(0.05),
      "1 of 3 values are beyond tolerance; the worst, row 0 channel 1, is 0.625, not 0.5; in 'y' against "
      "float64, the max absolute error is 0.5 (tolerance 2) and the max relative error is 0.25 (tolerance "
      "0.1)");
}

TEST(ErrorTally, GivesNoRelativeErrorForAValueNearZero) {
  const Array expected = Array::of<double>({1}, {1e-200});
  const Array actual = Array::of<float>({1}, {0.5});
  ErrorTally tally("y", expected, actual);
  tally.add(0, 1);
  EXPECT_EQ(tally.judgement("row", 1, 1).reason,
            "in 'y' against float64, the max absolute error is 0.5 (tolerance 1)");
}

}  // namespace
}  // namespace ks::test
