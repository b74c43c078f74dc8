// `trace` and `compare` on traces of a model.
#include "profiling/base/files.h"
#include "profiling/report/case_tables.h"
#include "tests/support/program.h"
#include "tests/support/runs.h"
#include "tests/support/traces.h"

namespace ks::test {
namespace {

constexpr const char* kFloatAdd = "void at::k<4, at::AddFunctor<float> >(int)";
constexpr const char* kHalfAdd = "void at::k<8, at::AddFunctor<c10::Half> >(int)";

class ModelTraces : public testing::Test {
 protected:
  std::string write(const TorchTrace& trace) {
    return scratch.write(std::to_string(++files) + ".json", trace.text());
  }
  std::string steps(int count, int length, bool areMarked) {
    TorchTrace trace;
    for (int step = 0; step < count; ++step) {
      if (areMarked)
        trace.add("user_annotation", "ProfilerStep#" + std::to_string(step), 20 * step, 20 * step + 20);
      trace.call("aten::mm", 20 * step, "gemm", length);
    }
    return write(trace);
  }
  static std::string printed(const Argv& words) {
    const Finished finished = kernelscope(words);
    EXPECT_EQ(finished.code, 0) << finished.err;
    return finished.out;
  }
  static Json compare(const std::string& old, const std::string& now, Argv more = {}) {
    more.insert(more.begin(), {"compare", old, now, "--json"});
    return Json::parse(printed(more));
  }
  std::string written(Argv words, const std::string& name) const {
    words.insert(words.end(), {"--out", scratch.path(name)});
    printed(words);
    return readFile(scratch.path(name));
  }
  static Json column(const Json& rows, const char* key) {
    Json values = Json::array();
    for (const Json& row : rows) values.push_back(row.at(key));
    return values;
  }

  Scratch scratch;
  int files = 0;
  const std::string before = write(TorchTrace()
                                       .call("aten::mm", 0, "gemm", 100)
                                       .call("aten::add", 20, kFloatAdd, 60)
                                       .call("same", 40, "same", 5));
  const std::string after = write(TorchTrace()
                                      .call("aten::mm", 0, "gemm", 300)
                                      .call("aten::add", 20, kHalfAdd, 20)
                                      .call("same", 40, "same", 5));
};

TEST_F(ModelTraces, TraceGivesOperatorsAndShortNamesInEveryForm) {
  const std::string text = printed({"trace", after});
  EXPECT_TRUE(mentions(text.substr(text.find("GPU time by operator")), "92.3%"));
  EXPECT_TRUE(mentions(text, " k<AddFunctor>\n"));
  const Json json = Json::parse(printed({"trace", after, "--json"}));
  EXPECT_EQ(column(json["operators"], "self_gpu_ns"), Json({300'000, 20'000, 5000}));
  EXPECT_EQ(json["table"][1]["name"], kHalfAdd);
  const std::string csv = written({"trace", after}, "a.csv");
  EXPECT_TRUE(mentions(csv, std::string("events,kernel,\"") + kHalfAdd + "\",k<AddFunctor>,1,20000,"));
  EXPECT_TRUE(mentions(csv, "operators,operator,aten::mm,,,,,,,,1,1,300000,"));
}

TEST_F(ModelTraces, TheLargestDifferenceComesFirstAndThereIsNoVerdict) {
  const Json json = compare(before, after);
  EXPECT_EQ(column(json["kernels"], "name"), Json({"gemm", kFloatAdd, kHalfAdd, "same"}));
  EXPECT_EQ(column(json["kernels"], "presence"), Json({"both", "removed", "added", "both"}));
  EXPECT_EQ(column(json["kernels"], "ratio"), Json({3, nullptr, nullptr, 1}));
  EXPECT_EQ(column(json["operators"], "difference_ns"), Json({200'000, -40'000, 0}));
  EXPECT_EQ(json["difference_ns"], 160'000);
  EXPECT_EQ(json["warnings"], Json::array());
  EXPECT_FALSE(json.contains("regression"));
  const std::string text = printed({"compare", before, after, "--top", "2"});
  for (const char* part :
       {"the largest 2 of 3", "k<AddFunctor> [float]", "from 165 µs to 325 µs: +160 µs (+97.0%)"})
    EXPECT_TRUE(mentions(text, part));
}

TEST_F(ModelTraces, DifferentNumbersOfStepsAreComparedPerStep) {
  const Json marked = compare(steps(2, 100, true), steps(5, 110, true));
  EXPECT_EQ(marked["difference_ns"], 10'000);
  EXPECT_EQ(marked["operators"][0]["new"]["calls"], 1);
  EXPECT_EQ(marked["warnings"], Json::array());
  const Json whole = compare(steps(2, 100, true), steps(5, 110, false));
  EXPECT_EQ(whole["difference_ns"], 350'000);
  EXPECT_TRUE(mentions(dump(whole["warnings"]), "Only one trace marks its steps"));
  EXPECT_TRUE(mentions(dump(whole["warnings"]), "2.5 times as often"));
  EXPECT_EQ(compare(steps(2, 100, false), steps(5, 110, false), {"--steps", "2,5"})["kernels"],
            marked["kernels"]);
}

TEST_F(ModelTraces, AKernelIsPairedInNsightsSpellingUnlessThatIsAmbiguous) {
  TorchTrace other;
  other.launch(0)
      .work("void at::k<(int)4, at::AddFunctor<float>>(T1)", 70)
      .work("gemm(int)", 1)
      .work("gemm(long)", 2);
  const Json json = compare(before, write(other));
  EXPECT_EQ(column(json["kernels"], "presence"), Json({"removed", "both", "removed", "added", "added"}));
  EXPECT_EQ(json["kernels"][1]["old"]["name"], kFloatAdd);
  EXPECT_EQ(json["operators"], Json::array());
  EXPECT_TRUE(mentions(dump(json["warnings"]), "only kernels are compared"));
}

TEST_F(ModelTraces, ReportsKeepWholeNamesAndUsersTextStaysText) {
  const Argv words{"compare", before, write(TorchTrace().call("=1+<b>", 0, "void k<1>(\"><script>)", 9))};
  const std::string html = written(words, "a.html");
  EXPECT_TRUE(mentions(html, "title=\"void k&lt;1&gt;(&quot;&gt;&lt;script&gt;)\">k&lt;1&gt;<"));
  EXPECT_FALSE(mentions(html, "<b>"));
  EXPECT_TRUE(mentions(written(words, "a.md"), "| k&lt;1&gt; |"));
  const std::string csv = written(words, "a.csv");
  EXPECT_TRUE(mentions(csv, "operators,operator,'=1+<b>,"));
  EXPECT_TRUE(mentions(csv, kFloatAdd));
  EXPECT_EQ(Json::parse(written(words, "a.json")), compare(words[1], words[2]));
}

TEST_F(ModelTraces, WhatCannotBeComparedIsRefused) {
  const std::string run = writeRun(scratch, "run", {timedCase("cuda", 10)});
  for (const auto& [words, why] : std::vector<std::pair<Argv, std::string>>{
           {{run, after}, after + " is a trace and " + run + " is a run"},
           {{before, run}, "give two traces or two runs"},
           {{before, scratch.path("absent.json")}, "absent.json"},
           {{before, write(TorchTrace().add("cpu_op", "aten::mm", 0, 1))}, "no GPU work"},
           {{before, after, "--threshold", "5"}, "no verdict"},
           {{before, after, "--steps", "3"}, "such as 3,5"},
           {{before, after, "--steps", "0,1"}, "such as 3,5"},
           {{run, run, "--steps", "1,2"}, "go with two traces"},
           {{before, after, "--out", before}, "never overwritten"}}) {
    Argv command = words;
    command.insert(command.begin(), "compare");
    const Finished finished = kernelscope(command);
    EXPECT_EQ(finished.code, 2) << why;
    EXPECT_TRUE(mentions(finished.err, why));
  }
}

TEST_F(ModelTraces, ARealExportOfNsysIsComparedWithPyTorchsJson) {
  KS_NEEDS_REAL_FILES();
  const Finished finished = kernelscope({"compare", realFile("traces/pytorch_alexnet.json"),
                                         realFile("traces/nsys2026_windows_pytorch.sqlite"), "--json"});
  if (mentions(finished.err, "this build cannot read")) GTEST_SKIP() << "this build has no SQLite";
  const Json json = finished.json();
  EXPECT_EQ(std::ranges::count_if(json["kernels"],
                                  [](const Json& row) {
                                    return row["name"] == "Copy, host to device" && row["presence"] == "both";
                                  }),
            1);
  EXPECT_TRUE(mentions(dump(json["warnings"]), "different formats"));
}

TEST(CuptiTable, HasShortNamesWithTheWholeOnesBehindThem) {
  Case row;
  row.gpuWork = {{.name = kFloatAdd}, {.name = kHalfAdd}, {.name = "(copy)"}};
  const Table table = gpuWorkTable(row);
  EXPECT_EQ(table.rows.at(1).back().text, "k<AddFunctor> [Half]");
  EXPECT_EQ(table.rows.at(1).back().whole, kHalfAdd);
  EXPECT_EQ(table.rows.at(2).back().inFull(), "(copy)");
}

}  // namespace
}  // namespace ks::test
