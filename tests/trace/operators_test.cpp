#include "profiling/trace/operators.h"

#include "profiling/trace/chrome_export.h"
#include "profiling/trace/readers.h"
#include "profiling/trace/summary.h"
#include "tests/support/files.h"
#include "tests/support/traces.h"

namespace ks::test {
namespace {

/// By name: the calls, and the self and total times in microseconds.
using Times = std::map<std::string, std::array<std::int64_t, 3>>;

class Operators : public testing::Test {
 protected:
  Trace read() const { return loadTrace(scratch.write("a.json", model.text())); }
  static Times timesOf(const Trace& trace, std::optional<TimeSpan> span = {}) {
    Times times;
    for (const OperatorTime& time : timeByOperator(trace, span.value_or(trace.extent)))
      times[trace.texts[time.name]] = {time.calls, time.self / 1000, time.total / 1000};
    return times;
  }

  Scratch scratch;
  TorchTrace model;
};

TEST_F(Operators, TheInnermostHasTheSelfTimeAndThoseRoundItTheTotal) {
  model.add("cpu_op", "aten::linear", 0, 100).call("aten::addmm", 10, "gemm", 300);
  model.add("cpu_op", "aten::t", 30, 40).launch(50).work("Memset (Device)", 100, 0, "gpu_memset");
  const Trace trace = read();
  EXPECT_EQ(timesOf(trace), (Times{{"aten::linear", {1, 100, 400}}, {"aten::addmm", {1, 300, 300}}}));
  const OperatorTime outer = timeByOperator(trace, trace.extent).at(1);
  EXPECT_EQ(std::tuple(outer.launches, outer.selfShare, outer.totalShare), std::tuple(2, 0.25, 1.0));
}

TEST_F(Operators, OneThatCallsItselfCountsOnce) {
  model.add("cpu_op", "aten::sum", 0, 100).launch(2).work("a", 5);
  model.add("cpu_op", "aten::to", 10, 90).call("aten::sum", 20, "b", 30).call("aten::sum", 100, "b", 30);
  EXPECT_EQ(timesOf(read()), (Times{{"aten::sum", {2, 65, 65}}, {"aten::to", {1, 0, 30}}}));
}

TEST_F(Operators, AutogradsThreadHasItsOwn) {
  model.add("user_annotation", "backward", 0, 100).call("aten::ones_like", 10, "fill", 1);
  model.add("cpu_op", "aten::mm", 12, 20, 2).launch(14, 2).work("gemm", 50);
  EXPECT_EQ(timesOf(read()),
            (Times{{"backward", {1, 0, 1}}, {"aten::ones_like", {1, 1, 1}}, {"aten::mm", {1, 50, 50}}}));
}

TEST_F(Operators, ACallMayStickOutAndEqualSpansNestByTheirIds) {
  model.add("cpu_op", "inner", 10, 20, 1, 2).add("cpu_op", "outer", 10, 20, 1, 1).launch(19).work("k", 8);
  EXPECT_EQ(timesOf(read()), (Times{{"outer", {1, 0, 8}}, {"inner", {1, 8, 8}}}));
}

TEST_F(Operators, GraphsAndWorkWithoutAnOperatorHaveRowsOfTheirOwn) {
  model.add("user_annotation", "ProfilerStep#4", 0, 200).add("python_function", "train.py(3): step", 0, 200);
  model.add("user_annotation", "decode", 0, 50).launch(10, 1, "hipGraphLaunch").work("a", 10).work("b", 20);
  model.launch(20, 1, "cuLaunchKernel")
      .work("triton_own", 4)
      .launch(60)
      .work("c", 7)
      .loseLaunch()
      .work("d", 1);
  const Times expected{
      {"(graph launches)", {1, 30, 30}}, {"decode", {1, 4, 34}}, {"(no operator)", {2, 8, 8}}};
  EXPECT_EQ(timesOf(read()), expected);
  exportChromeJson(read(), scratch.path("out.json"));
  EXPECT_EQ(timesOf(loadTrace(scratch.path("out.json"))), expected);
}

TEST_F(Operators, TheExternalIdStandsInForALaunchThatIsMissingOrOnAnotherThread) {
  model.add("cpu_op", "aten::mm", 0, 10, 1, 5).launch(4, 77).work("a", 1, 5).loseLaunch().work("b", 2, 5);
  // The first is launched after that operator's end, and the second only repeats its correlation id.
  model.launch(50, 77)
      .work("c", 4, 5)
      .add("cpu_op", "aten::t", 60, 70, 1, 104)
      .loseLaunch()
      .work("d", 8, 104);
  EXPECT_EQ(timesOf(read()), (Times{{"aten::mm", {1, 3, 3}}, {"(no operator)", {2, 12, 12}}}));
}

TEST_F(Operators, ASpanTakesTheWorkInsideItWheneverThatWasLaunched) {
  model.call("aten::mm", 0, "gemm", 100)
      .call("aten::mm", 20, "gemm", 100)
      .call("aten::relu", 40, "clamp", 10);
  EXPECT_EQ(timesOf(read(), TimeSpan{10'100'000, 10'140'000}), (Times{{"aten::mm", {1, 40, 40}}}));
  EXPECT_EQ(timesOf(read(), TimeSpan{0, 50'000}), Times());
}

TEST_F(Operators, ATraceWithoutAnyHasNoTableAndOnlyStepsWithWorkCount) {
  model.add("user_annotation", "ProfilerStep#1", 0, 50).launch(10).work("a", 1);
  model.add("user_annotation", "ProfilerStep#2", 50, 100).launch(60, 2).work("a", 1);
  model.add("user_annotation", "ProfilerStep#3", 100, 101);
  EXPECT_EQ(timesOf(read()), Times());
  EXPECT_EQ(read().steps, 2);
}

TEST_F(Operators, OfRealTracesAccountForAllGpuWork) {
  KS_NEEDS_REAL_FILES();
  for (const auto& [file, longest] : {std::pair("pytorch_alexnet.json", "aten::copy_"),
                                      {"pytorch_rocm.json.gz", "aten::copy_"},
                                      {"pytorch_triton.json.gz", "triton_poi_fused_add_cos_sin_0"}}) {
    const Trace trace = loadTrace(realFile("traces") / file);
    const TraceSummary summary = summarise(trace, trace.extent);
    std::int64_t rest = 0;
    for (const Tally& tally : summary.tallies) rest += tally.isGpuWork() ? tally.total : 0;
    for (const OperatorTime& time : summary.operators) {
      rest -= time.self;
      EXPECT_NE(time.kind, OperatorCall::Kind::None) << file;
    }
    EXPECT_EQ(rest, 0) << file;
    EXPECT_EQ(trace.texts[summary.operators.at(0).name], longest);
  }
}

}  // namespace
}  // namespace ks::test
