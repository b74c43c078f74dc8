#include <fmt/format.h>

#include "profiling/analysis/compare.h"
#include "profiling/base/files.h"
#include "tests/support/program.h"
#include "tests/support/runs.h"

namespace ks::test {
namespace {

class Compare : public testing::Test {
 protected:
  static Json compare(const std::string& before, const std::string& after, int code, const Argv& more = {}) {
    Argv words{"compare", before, after, "--json"};
    words.insert(words.end(), more.begin(), more.end());
    const Finished finished = kernelscope(words);
    EXPECT_EQ(finished.code, code) << finished.err << finished.out;
    return finished.json();
  }
  std::string run(const std::vector<Case>& cases) { return writeRun(scratch, std::to_string(++runs), cases); }
  Json change(const Case& before, const Case& after, int code, const Argv& more = {}) {
    return compare(run({before}), run({after}), code, more)["cases"][0];
  }

  std::string nvbench(const std::string& name, double seconds, const char* card = "Card A") const {
    const auto summary = [](const char* tag, double value) {
      return fmt::format(R"({{"tag": "nv/cold/{}", "data": [{{"name": "value", "value": "{}"}}]}})", tag,
                         value);
    };
    return scratch.write(
        name,
        fmt::format(
            R"({{"meta": {{}}, "devices": [{{"id": 0, "name": "{}"}}], "benchmarks": [{{"name": "copy", "states": [
        {{"name": "Device=0 T=I8", "device": 0, "is_skipped": true, "skip_reason": "no", "summaries": null}},
        {{"name": "Device=0 T=U8", "device": 0, "is_skipped": false, "summaries": [{}, {}, {}]}}]}}]}})",
            card, summary("time/gpu/mean", seconds), summary("time/gpu/stdev/relative", 0.01),
            summary("sample_size", 400)));
  }

  Scratch scratch;
  int runs = 0;
};

TEST_F(Compare, EachOutcomeHasItsIntervalAndExitCode) {
  const Case base = timedCase("cuda", 10);
  const Json slower = change(base, timedCase("cuda", 12), 1);
  EXPECT_EQ(slower["outcome"], "slower");
  EXPECT_NEAR(slower["ratio"], 1.2, 1e-9);
  EXPECT_TRUE(slower["interval"][0] > 1.15 && slower["interval"][0] < 1.2 && slower["interval"][1] > 1.2)
      << slower;
  EXPECT_EQ(change(base, timedCase("cuda", 12), 0, {"--threshold", "25%"})["outcome"], "slower");
  EXPECT_EQ(change(base, timedCase("cuda", 8), 0)["outcome"], "faster");
  EXPECT_EQ(change(base, timedCase("cuda", 10.1), 0)["outcome"], "same");
  const Json noisy = change(base, timedCase("cuda", 10.8, 0.9), 0);
  EXPECT_EQ(noisy["outcome"], "undecided");
  EXPECT_TRUE(mentions(noisy["advice"], "idle machine"));
  EXPECT_TRUE(mentions(change(base, timedCase("cuda", 12, 0, 1), 0)["advice"],
                       "only 1 sample: run both without --quick"));
}

TEST_F(Compare, AParameterThatTheOpHasGainedHadItsDefault) {
  const ks::Run before = ks::Run::load(run({timedCase("cuda", 1)}));
  ks::Run after = before;
  after.manifest.specs[0].params.push_back(
      {.name = "precision", .help = "", .choices = {}, .fallback = "float32"});
  for (const auto& [precision, isPaired] : {std::pair("float32", true), {"float16", false}}) {
    after.cases[0].params["precision"] = precision;
    EXPECT_EQ(ks::compare(before, after).changes.at(0).before != nullptr, isPaired) << precision;
  }
}

TEST_F(Compare, AWrongKernelFailsOnlyIfThatIsNew) {
  EXPECT_EQ(change(timedCase("cuda", 1), failedCase("cuda"), 1)["outcome"], "newly wrong");
  EXPECT_EQ(change(failedCase("cuda"), failedCase("cuda"), 0)["outcome"], "still wrong");
  EXPECT_EQ(change(failedCase("cuda"), timedCase("cuda", 1), 0)["outcome"], "fixed");
  const Json cases = compare(run({timedCase("cuda", 1), timedCase("old", 1)}),
                             run({timedCase("cuda", 1), failedCase("new")}), 1)["cases"];
  EXPECT_EQ(cases[1]["outcome"], "newly wrong");
  EXPECT_EQ(cases[2]["outcome"], "removed");
}

TEST_F(Compare, ABuiltInOpInPyTorchIsNotUnderTest) {
  const std::string before = run({timedCase("cuda", 10), timedCase("torch.compile", 20)});
  EXPECT_EQ(
      compare(before, run({timedCase("cuda", 10), timedCase("torch.compile", 40)}), 0)["cases"][1]["outcome"],
      "slower");
  EXPECT_EQ(compare(before, run({timedCase("cuda", 10)}), 0)["decided"], true);
}

TEST_F(Compare, TheReferencesDriftIsMentionedAndExcusesNothing) {
  const Json cases = compare(run({timedCase("reference", 100), timedCase("cuda", 10)}),
                             run({timedCase("reference", 115), timedCase("cuda", 12)}), 1)["cases"];
  EXPECT_EQ(cases[0]["regression"], false);
  EXPECT_EQ(cases[1]["regression"], true);
  EXPECT_TRUE(mentions(cases[1]["advice"], "the reference's time rose too"));
  EXPECT_EQ(cases[1]["interval"], change(timedCase("cuda", 10), timedCase("cuda", 12), 1)["interval"]);
}

TEST_F(Compare, AKernelThatNoLongerRunsIsARegression) {
  Case skipped = failedCase("cuda");
  skipped.judgement = {Verdict::Skipped, "there is no GPU", {}};
  EXPECT_TRUE(mentions(change(timedCase("cuda", 1), skipped, 1)["advice"], "there is no GPU"));
  EXPECT_EQ(change(failedCase("cuda"), skipped, 1)["outcome"], "not run");
  const Case reference = timedCase("reference", 9);
  EXPECT_EQ(compare(run({reference, timedCase("cuda", 1)}), run({reference}), 1)["cases"][1]["outcome"],
            "removed");
  for (const std::string& after : {run({reference, skipped}), run({reference})})
    EXPECT_EQ(compare(run({reference, skipped}), after, 0)["decided"], true);
}

TEST_F(Compare, ANewRunThatIsNotCompleteIsAnError) {
  const std::string whole = run({timedCase("cuda", 1)});
  const auto expectRefused = [&](const std::string& cut, const std::string& why) {
    ASSERT_EQ(kernelscope({"report", cut, "--out", scratch.path("cut.json")}).code, 0);
    for (const std::string& after : {cut, scratch.path("cut.json")}) {
      const Finished finished = kernelscope({"compare", whole, after});
      EXPECT_EQ(finished.code, 2);
      EXPECT_TRUE(mentions(finished.err, why));
    }
    EXPECT_FALSE(mentions(ks::compare(ks::Run::load(whole), ks::Run::load(cut)).tally(), "No regression"));
  };
  for (const std::string status : {"unfinished", "stopped", "disconnected"}) {
    const std::string cut = run({timedCase("cuda", 1)});
    Json header = Json::parse(readFile(cut + "/run.json"));
    header["status"] = status;
    writeAtomically(cut + "/run.json", dump(header));
    expectRefused(cut, status);
    EXPECT_EQ(compare(cut, run({timedCase("cuda", 1), timedCase("mine", 1)}), 0)["decided"], false);
  }
  const std::string damaged = run({timedCase("cuda", 1)});
  writeAtomically(damaged + "/cases.jsonl", readFile(damaged + "/cases.jsonl") + "{\"op\":");
  expectRefused(damaged, "line 2");
}

TEST_F(Compare, CasesWhoseParametersDifferAreNotPaired) {
  const auto with = [](std::int64_t samples, double milliseconds) {
    Case row = timedCase("cuda", milliseconds);
    row.params["samples"] = samples;
    return row;
  };
  const Finished none = kernelscope({"compare", run({with(128, 2)}), run({with(64, 1)})});
  EXPECT_EQ(none.code, 2);
  EXPECT_TRUE(mentions(none.err, "old: fps cuda samples=128"));
  const Finished some =
      kernelscope({"compare", run({with(8, 1), with(128, 2)}), run({with(8, 1), with(64, 1)})});
  EXPECT_TRUE(mentions(some.out, "fps, samples=64"));
  EXPECT_TRUE(mentions(some.out, "Undecided, at a threshold of 5%: 1 same, 1 added, 1 removed."));
}

TEST_F(Compare, AnUndecidedResultNeverReadsNoRegression) {
  const std::string before = run({timedCase("cuda", 10), timedCase("mine", 10)});
  const auto saidOf = [&](const Case& mine) {
    const std::string file = scratch.path("a.md");
    const std::string out =
        kernelscope({"compare", before, run({timedCase("cuda", 10), mine}), "--out", file}).out;
    return out + readFile(file);
  };
  EXPECT_TRUE(mentions(saidOf(timedCase("mine", 10)), "No regression"));
  Case untimed = timedCase("mine", 10);
  untimed.timings.clear();
  for (const Case& mine : {timedCase("mine", 13, 0, 1), timedCase("mine", 10.8, 0.9), untimed}) {
    const std::string said = saidOf(mine);
    EXPECT_TRUE(mentions(said, "Undecided"));
    EXPECT_FALSE(mentions(said, "No regression"));
  }
}

TEST_F(Compare, ItWarnsOfAnotherGpuOrInput) {
  const Case row = timedCase("cuda", 10);
  EXPECT_EQ(compare(run({row}), run({row}), 0)["warnings"], Json::array());
  const std::string warnings =
      dump(compare(run({row}), writeRun(scratch, "b", {row}, "Card B", "other.bin"), 0)["warnings"]);
  for (const char* part : {"the GPU differs: Card A, then Card B", "the input differs: sweep.bin"})
    EXPECT_TRUE(mentions(warnings, part));
}

TEST_F(Compare, ACpuTimeIsNeverHeldAgainstAGpuTime) {
  Case onCpu = timedCase("reference", 100);
  onCpu.device = DeviceId::cpu();
  onCpu.timings[0].mode = mode::kWall;
  const Json row = change(timedCase("reference", 1), onCpu, 0);
  EXPECT_EQ(row["outcome"], "undecided");
  EXPECT_TRUE(row["ratio"].is_null());
}

TEST_F(Compare, WhatCannotBeComparedIsRefused) {
  const std::string one = run({timedCase("cuda", 1)});
  for (const auto& [words, part] : std::vector<std::pair<Argv, std::string>>{
           {{"compare", one, run({timedCase("mine", 1)})}, "no case in common"},
           {{"compare", one, one, "--threshold", "-1"}, "a percentage"},
           {{"compare", one, scratch.write("a.json", "{\"benchmarks\": [")}, "cut short"},
           {{"compare", one, scratch.write("b.json", "{}")}, "holds no results"}}) {
    const Finished finished = kernelscope(words);
    EXPECT_EQ(finished.code, 2);
    EXPECT_TRUE(mentions(finished.err, part));
  }
}

TEST_F(Compare, AJsonReportStandsInForItsRun) {
  for (const std::string& source : {run({timedCase("cuda", 10)}), nvbench("nv.json", 0.001)}) {
    ASSERT_EQ(kernelscope({"report", source, "--out", scratch.path("kept.json")}).code, 0);
    const Json result = compare(scratch.path("kept.json"), source, 0);
    EXPECT_EQ(result["cases"].back()["outcome"], "same");
    EXPECT_EQ(result["warnings"], Json::array());
  }
}

TEST_F(Compare, NvbenchIsComparedAndCharted) {
  const Json result = compare(nvbench("a.json", 0.001), nvbench("b.json", 0.0011, "Card B"), 1,
                              {"--out", scratch.path("a.html")});
  EXPECT_EQ(result["cases"][1]["variant"], "T=U8");
  EXPECT_EQ(result["cases"][1]["old_ms"], 1.0);
  EXPECT_EQ(result["cases"][1]["new_verdict"], "not checked");
  EXPECT_TRUE(mentions(dump(result["warnings"]), "the GPU differs"));
  EXPECT_TRUE(mentions(readFile(scratch.path("a.html")), "copy: T=U8</text>"));
}

TEST_F(Compare, GoogleBenchmarkMayHaveRepetitionsOrOnlyAggregates) {
  const std::string before = scratch.write("a.json", R"({"context": {}, "benchmarks": [
      {"name": "BM/8", "real_time": 1000, "time_unit": "us"}, {"name": "BM/8", "real_time": 1001, "time_unit": "us"},
      {"name": "BM/8", "real_time": 999, "time_unit": "us"}, {"name": "BM/8_stddev", "real_time": 1, "time_unit": "us"}]})");
  const std::string after = scratch.write("b.json", R"({"context": {}, "benchmarks": [
      {"name": "BM/8_mean", "run_name": "BM/8", "run_type": "aggregate", "aggregate_name": "mean", "repetitions": 20, "real_time": 0.5, "time_unit": "ms"},
      {"name": "BM/8_cv", "run_name": "BM/8", "run_type": "aggregate", "aggregate_name": "cv", "real_time": NaN, "time_unit": "ms"}]})");
  const Json cases = compare(before, after, 0)["cases"];
  ASSERT_EQ(cases.size(), 1U);
  EXPECT_EQ(cases[0]["outcome"], "faster");
  EXPECT_NEAR(cases[0]["ratio"], 0.5, 1e-9);
}

TEST_F(Compare, RealBenchmarkFilesGiveTheirTimes) {
  KS_NEEDS_REAL_FILES();
  const auto casesOf = [](const char* name) { return compare(realFile(name), realFile(name), 0)["cases"]; };
  const Json nvbench = casesOf("traces/nvbench_ref.json");
  EXPECT_EQ(nvbench.size(), 126U);
  EXPECT_EQ(std::ranges::count_if(nvbench, [](const Json& row) { return row["new_ms"].is_null(); }), 38);
  EXPECT_NEAR(nvbench[0]["new_ms"], 1.0034715849794225, 1e-12);
  const Json google = casesOf("traces/gbench_um_latency.json");
  EXPECT_EQ(google.size(), 248U / 8);
  EXPECT_NEAR(google[0]["new_ms"], 0.21636031462545504, 1e-12);
}

}  // namespace
}  // namespace ks::test
