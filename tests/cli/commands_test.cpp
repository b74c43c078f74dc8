#include "profiling/base/files.h"
#include "profiling/model/run_folder.h"
#include "tests/support/program.h"

namespace ks::test {
namespace {

Json succeed(Argv words, Argv variables = {}) {
  words.emplace_back("--json");
  const Finished finished = kernelscope(std::move(words), std::move(variables));
  EXPECT_EQ(finished.code, 0) << finished.err;
  return finished.json();
}

Argv noGpu() { return {"CUDA_VISIBLE_DEVICES=-1"}; }

TEST(List, NamesEveryVariantAndWhyItCannotRun) {
  const Json ops = succeed({"list"}, noGpu())["ops"];
  ASSERT_GE(ops.size(), 2U);
  for (const auto& op : ops) {
    ASSERT_EQ(op["variants"].size(), 4U);
    for (const auto& variant : op["variants"]) {
      EXPECT_EQ(variant["available"], variant["device"] != "cuda");
      EXPECT_EQ(variant["reason"].get<std::string>().empty(), variant["device"] != "cuda");
    }
  }
  EXPECT_TRUE(mentions(kernelscope({"list"}).out, "disparities"));
}

TEST(Inspect, PrintsThePromisedKeys) {
  const Scratch scratch;
  const Json cloud = succeed({"inspect", scratch.write("a b.xyz", "1 2 3\nnan 0 0\n3 6 5\n")});
  EXPECT_EQ(cloud["points"], 3);
  EXPECT_EQ(cloud["finite_points"], 2);
  EXPECT_EQ(dump({cloud["min"], cloud["max"], cloud["mean"]}), "[[1.0,2.0,3.0],[3.0,6.0,5.0],[2.0,4.0,4.0]]");

  const auto files = scratch.writePair(40, 10, 3);
  const Json pair =
      succeed({"inspect", files[0], "--right", files[1], "--truth", files[2], "--truth-scale", "4"});
  EXPECT_EQ(pair["width"], 40);
  EXPECT_EQ(pair["height"], 10);
  EXPECT_EQ(dump(pair["truth"]), R"({"valid_pixels":400,"min":3.0,"max":3.0,"mean":3.0,"fits":true})");
}

TEST(RunCommand, StoresPicksSamplesAndProvenance) {
  const Scratch scratch;
  const auto cloud = scratch.write("line.xyz", "0 0 0\n300 0 0\n1000 0 0\n600 0 0\n");
  const Json result =
      succeed({"run", "fps", "--input", cloud, "--set", "samples=3", "--out", scratch.path("run")}, noGpu());
  const auto run = ks::Run::load(result["folder"].get<std::string>());
  const Json cpu = caseOf(result, "cpu");
  EXPECT_EQ(cpu["verdict"], "identical");
  EXPECT_EQ(cpu["mode"], "wall");
  EXPECT_EQ(cpu["metrics"]["coverage_radius"], 300.0);
  EXPECT_EQ(run.array(cpu["outputs"]["indices"]), Array::of<std::int64_t>({1, 3}, {0, 2, 3}));
  EXPECT_EQ(cpu["outputs"], caseOf(result, "reference")["outputs"]);
  EXPECT_EQ(caseOf(result, "cuda")["verdict"], "skipped");
  EXPECT_NE(caseOf(result, "cuda")["reason"], "");

  const Case& stored = run.cases.back();
  EXPECT_GE(stored.timings.at(0).samplesMs.size(), 20U);
  EXPECT_EQ(cpu["median_ms"], quantile(stored.timings.at(0).samplesMs, 0.5));
  EXPECT_EQ(stored.ranges.at(1).name + "/" + stored.ranges.at(2).name + "/" + stored.ranges.at(3).name,
            "fps/cpu/check");
  EXPECT_EQ(run.manifest.inputs.at(0).files.at(0).sha256, sha256(readFile(cloud)));
}

TEST(RunCommand, RunsBothOpsAndASweepIntoOneFolder) {
  const Scratch scratch;
  const auto files = scratch.writePair(120, 30, 4);
  const Json result = succeed({"run", "--input", scratch.writeSweep("a.bin", 500), "--input", files[0],
                               "--right", files[1], "--truth", files[2], "--sweep", "samples=10,20",
                               "--variant", "cpu", "--quick", "fps", "ms_deform_attn"});
  const Json& cases = result["cases"];
  ASSERT_EQ(cases.size(), 6U);
  EXPECT_EQ(cases[1]["params"]["samples"], 10);
  EXPECT_EQ(cases[3]["params"]["samples"], 20);
  EXPECT_EQ(cases[5]["op"], "ms_deform_attn");
  EXPECT_LT(cases[5]["metrics"]["bad2"].get<double>(), 0.1);
}

TEST(RunCommand, ThinsALargeOutputUnlessAskedToKeepIt) {
  const Scratch scratch;
  const auto files = scratch.writePair(800, 300, 4);
  for (const auto& [keep, queries] : std::map<std::string, int>{{"views", 60'000}, {"full", 240'000}}) {
    const Json result = succeed({"run", "ms_deform_attn", "--input", files[0], "--right", files[1], "--quick",
                                 "--keep", keep, "--out", scratch.path(keep)});
    const Json cpu = caseOf(result, "cpu");
    EXPECT_EQ(ks::Run::load(scratch.path(keep)).array(cpu["outputs"]["output"]).shape(),
              (Shape{1, queries, 5}));
    EXPECT_EQ(cpu["output_stride"], keep == "full" ? 1 : 2);
  }
}

TEST(Bench, NamesItsWorkloadAndInputAndStoresNoArrays) {
  const Scratch scratch;
  const Json result =
      succeed({"bench", "--workload", "ms_deform_attn/decoder", "--quick", "--out", scratch.path("run")});
  EXPECT_EQ(result["input"], "built-in street sweep");
  ASSERT_EQ(result["cases"].size(), 4U);
  EXPECT_EQ(caseOf(result, "cpu")["workload"], "ms_deform_attn/decoder");
  EXPECT_GT(caseOf(result, "cpu")["median_ms"].get<double>(), 0);
  EXPECT_FALSE(fs::exists(scratch.path("run/arrays")));
}

TEST(Bench, SetsTheStepsOfACliffSweepAgainstEachOther) {
  const Scratch scratch;
  const Finished finished =
      kernelscope({"bench", "--workload", "knn/points_512", "--workload", "knn/points_256", "--device", "cpu",
                   "--quick", "--out", scratch.path("run")});
  ASSERT_EQ(finished.code, 0) << finished.err;
  EXPECT_TRUE(mentions(finished.out, "knn cpu, by points"));
  EXPECT_TRUE(mentions(finished.out, "knn/points_512"));
  EXPECT_TRUE(mentions(kernelscope({"bench", "knn", "--workload", "knn/points_300"}).err, "knn/cliffs"));
}

TEST(Bench, SweepsThePrecisionOfAWorkload) {
  const Scratch scratch;
  const Finished finished =
      kernelscope({"bench", "--workload", "ms_deform_attn/decoder", "--workload", "knn/points_256", "--sweep",
                   "precision=float32,bfloat16", "--device", "cpu", "--quick", "--out", scratch.path("run")});
  ASSERT_EQ(finished.code, 0) << finished.err;
  std::vector<std::string> ran;
  for (const Case& row : ks::Run::load(scratch.path("run")).cases) {
    if (row.variant == "cpu") ran.push_back(row.workload + " " + row.tensors[0].dtype);
  }
  EXPECT_EQ(ran, (std::vector<std::string>{"knn/points_256 float32", "ms_deform_attn/decoder@float32 float32",
                                           "ms_deform_attn/decoder@bfloat16 bfloat16"}));
  EXPECT_TRUE(mentions(finished.out, "Compared with float32"));
  EXPECT_FALSE(mentions(finished.out, "Compared with PyTorch"));
}

TEST(Bench, SetsNoOtherParameter) {
  EXPECT_TRUE(mentions(kernelscope({"bench", "fps", "--set", "samples=3"}).err, "use `run` to set samples"));
  EXPECT_TRUE(mentions(kernelscope({"bench", "bias_act", "--set", "precision=int8"}).err, "bfloat16"));
  EXPECT_TRUE(mentions(kernelscope({"bench", "--workload", "fps/objects@float16"}).err, "no workload"));
}

TEST(Bench, ItsHelpNamesEveryOpThatHasCliffSweeps) {
  const std::string help = kernelscope({"bench", "--help"}).out;
  const std::string workloads = kernelscope({"bench", "--workload", "none"}).err;
  ASSERT_TRUE(mentions(workloads, "fps/cliffs"));
  for (auto end = workloads.find("/cliffs"); end != std::string::npos;
       end = workloads.find("/cliffs", end + 1)) {
    const auto space = workloads.rfind(' ', end);
    EXPECT_TRUE(mentions(help, workloads.substr(space + 1, end - space - 1)));
  }
}

TEST(Bench, ListsAnotherLayoutsWorkloadsUnderTheOp) {
  EXPECT_TRUE(mentions(kernelscope({"bench", "group_points", "--workload", "none"}).err,
                       "group_points/channels_first,"));
}

TEST(RunCommand, OnAGpuTimesColdAndWarmAndComparesLikeWithLike) {
  const Json machine = succeed({"list"});
  if (machine["devices"].size() == 1) GTEST_SKIP() << "there is no GPU";
  const Json cases = succeed({"run", "fps", "ms_deform_attn", "--quick"})["cases"];
  ASSERT_EQ(cases.size(), 8U);
  for (const auto& row : cases) {
    SCOPED_TRACE(dump(row));
    EXPECT_TRUE(isRight(parseVerdict(row["verdict"].get<std::string>())));
    EXPECT_EQ(row["warm_ms"].is_number(), row["variant"] != "cpu");
    if (row["variant"] == "cpu") {
      EXPECT_TRUE(row["speedup"].is_null());
    } else if (row["variant"] != "reference") {
      EXPECT_EQ(row["mode"], "cold");
      // Thousands of launches do not fit behind the spinning kernel.
      EXPECT_EQ(row["speedup"]["mode"], row["op"] == "fps" ? "cold_plain" : "cold");
    }
  }
}

TEST(Work, EveryOpCountsItsOperationsAndAFullRunMeasuresTheCeilings) {
  const Scratch scratch;
  const Argv input{"--input",  scratch.writeSweep("a.bin", 200),
                   "--input",  scratch.writePair(64, 32, 3)[0],
                   "--device", "cpu",
                   "--json"};
  const auto run = [&](Argv words) {
    words.insert(words.end(), input.begin(), input.end());
    return kernelscope(words).json().at("cases");
  };
  Argv all{"run"};
  const Json ops = kernelscope({"list", "--json"}).json().at("ops");
  for (const auto& op : ops) all.push_back(op.at("name"));
  all.insert(all.end(), {"--quick", "--variant", "cpu"});
  const Json cases = run(all);
  EXPECT_EQ(cases.size(), 2 * ops.size());
  for (const auto& row : cases) EXPECT_GT(row.at("work").at("operations"), 0) << row.at("op");

  const Json work = run({"run", "fps", "downsample", "--set", "samples=10"}).at(0).at("work");
  EXPECT_EQ(work.at("operations"), 9 * 200 * 10);
  EXPECT_EQ(work.at("bytes"), 12 * 200 + 8 * 10);
  EXPECT_GT(work.at("peak_operations_per_ms"), 0);
  EXPECT_GT(work.at("peak_bytes_per_ms"), 0);
}

}  // namespace
}  // namespace ks::test
