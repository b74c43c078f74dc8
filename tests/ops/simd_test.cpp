// The CPU variants on each instruction set, and the vector conversions that they share.
#include "kernels/common/dense/simd.h"

#include <cmath>

#include "tests/ops/harness.h"

namespace ks::test {
namespace {

class Simd : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    capSimdLanes(GetParam());
    if (simdLanes() != GetParam()) GTEST_SKIP() << "this CPU has no vectors of that many floats";
  }
  void TearDown() override { capSimdLanes(16); }

  // In runs of 63 elements, which reach every vector width, and two vectors at once.
  template <class To, class From>
  static void expectTheScalarConversion(const std::vector<From>& from) {
    std::vector<To> to(from.size());
    withSimd([&](auto simd) {
      for (std::size_t i = 0; i < from.size(); i += 63)
        simd.convert(&from[i], &to[i], std::min<int>(63, from.size() - i));
    });
    for (std::size_t i = 0; i < from.size(); ++i) {
      const float wanted = widen(narrow<To>(widen(from[i])));
      const float got = widen(to[i]);
      ASSERT_TRUE(std::isnan(wanted) ? std::isnan(got)
                                     : sameBits<std::uint32_t>(got) == sameBits<std::uint32_t>(wanted))
          << widen(from[i]) << " became " << got;
    }
  }

  // Every 16-bit value is widened. Then it is narrowed, with the floats at and round each tie.
  template <class T>
  static void expectEveryValueAndTie(std::uint32_t tie) {
    std::vector<T> values;
    std::vector<float> floats;
    for (std::uint32_t bits = 0; bits < 0x10000; ++bits) {
      values.push_back({static_cast<std::uint16_t>(bits)});
      for (const std::uint32_t step : {0U, tie - 1, tie, tie + 1})
        floats.push_back(sameBits<float>(sameBits<std::uint32_t>(widen(values.back())) + step));
    }
    expectTheScalarConversion<float>(values);
    expectTheScalarConversion<T>(floats);
  }
};

TEST_P(Simd, ConvertsAsTheScalarCodeDoes) {
  expectEveryValueAndTie<Half>(0x1000);
  expectEveryValueAndTie<BFloat16>(0x8000);
}

TEST_P(Simd, EveryOpWithFeaturesIsRightOnTheEdgeCases) {
  for (const auto& op : builtInOps()) {
    if (op->spec.findParam("precision") == nullptr) continue;
    for (const auto& [name, problem, known] : op->edgeCases()) {
      const Judgement judgement =
          compare(*op, problem, referenceOf(*op, problem), answerOf(*op, "cpu", problem));
      EXPECT_TRUE(op->spec.exact ? judgement.verdict == Verdict::Identical : isRight(judgement.verdict))
          << op->spec.name << " " << name << ": " << judgement.reason;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Simd, testing::Values(4, 8, 16), testing::PrintToStringParamName());

}  // namespace
}  // namespace ks::test
