// Which rows of a bench run count as slower than PyTorch, or than float32.
#include "profiling/analysis/shortfalls.h"

#include "tests/support/runs.h"

namespace ks::test {
namespace {

std::vector<std::string> shortfallsAmong(const std::vector<TimedWorkload>& rows,
                                         std::vector<Rivalry> (*rivalriesOf)(const ks::Run&)) {
  const ks::Run run = benchRunOf(rows);
  std::vector<std::string> found;
  for (const Rivalry& each : rivalriesOf(run)) {
    if (each.fallsShort())
      found.push_back(each.row->workload + " " + each.row->variant + " > " + each.rival->variant);
  }
  return found;
}

using Shortfalls = std::vector<std::string>;

TEST(Shortfall, IsMeasuredAgainstTheFastestRowInPyTorch) {
  EXPECT_EQ(shortfallsAmong({{"fps/a", "reference", 9},
                             {"fps/a", "cuda", 2},
                             {"fps/a", "mine", 0.5},
                             {"fps/a", "torch.eager", 1.5},
                             {"fps/a", "torch.compile", 1},
                             {"fps/b", "reference", 1},
                             {"fps/b", "cuda", 2},
                             {"fps/b", "torch.compile", 3}},
                            againstPyTorch),
            (Shortfalls{"fps/a cuda > torch.compile", "fps/b cuda > reference"}));
}

TEST(Shortfall, MustExceedTheNoise) {
  EXPECT_EQ(shortfallsAmong({{"fps/a", "cuda", 1.01}, {"fps/a", "torch.compile", 1}}, againstPyTorch),
            Shortfalls());
}

TEST(Shortfall, StaysOpenWithTooFewSamples) {
  const auto rivalryOf = [](double factor) {
    return Rivalry{nullptr, nullptr, {Estimate::exactly(factor), mode::kWall, false, true}};
  };
  EXPECT_TRUE(rivalryOf(0.7).mayFallShort());
  EXPECT_FALSE(rivalryOf(0.7).fallsShort());
  EXPECT_FALSE(rivalryOf(1.3).mayFallShort());
}

TEST(Shortfall, In16BitsIsMeasuredAgainstTheSameVariantOnTheSameShapes) {
  EXPECT_EQ(shortfallsAmong({{"fps/a@float32", "reference", 1},
                             {"fps/a@float32", "cuda", 2},
                             {"fps/a@float32", "mine", 4},
                             {"fps/a@float16", "reference", 9},
                             {"fps/a@float16", "cuda", 3},
                             {"fps/a@float16", "mine", 3},
                             {"fps/a@bfloat16", "cuda", 1},
                             {"fps/a_fp16", "cuda", 9},
                             {"fps/b@bfloat16", "cuda", 9}},
                            againstFloat32),
            Shortfalls{"fps/a@float16 cuda > cuda"});
}

}  // namespace
}  // namespace ks::test
