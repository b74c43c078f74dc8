// From `new` to a verdict, and what a wrong kernel is told.
#include "profiling/base/files.h"
#include "profiling/base/version.h"
#include "profiling/user_code/kernel_file.h"
#include "tests/support/program.h"

namespace ks::test {
namespace {

class UserKernel : public testing::Test {
 protected:
  Finished run(const std::string& op, const std::string& kernel, const Argv& more = {},
               const std::string& device = "cpu") const {
    const bool onPair = op.find("deform_attn") != std::string::npos || op.find("corr") != std::string::npos ||
                        op.starts_with("b") != op.starts_with("ball") || op == "downsample";
    Argv words{"run",      op,     "--input",   onPair ? scratch.writePair(64, 40, 5)[0] : sweep,
               "--kernel", kernel, "--variant", "reference",
               "--device", device, "--quick",   "--json"};
    words.insert(words.end(), more.begin(), more.end());
    return kernelscope(words, variables);
  }

  Json rowOf(const std::string& op, const Edits& edits, int code, const Argv& more = {}) const {
    const Finished finished = run(op, starter(scratch, op, "mine.cpp", edits), more);
    EXPECT_EQ(finished.code, code) << finished.err;
    return caseOf(finished.json(), "mine");
  }

  void expectRefused(const Finished& finished, const std::string& part) const {
    EXPECT_EQ(finished.code, 2) << finished.err;
    EXPECT_TRUE(mentions(finished.err, part));
  }

  Scratch scratch;
  std::string sweep = scratch.writeSweep("sweep.bin", 600);
  Argv variables{"KERNELSCOPE_CACHE=" + scratch.path("cache"), "KERNELSCOPE_RUNS=" + scratch.path("runs")};
};

TEST_F(UserKernel, IsSerialUnlessItsLibraryUsesThreads) {
  const auto isSerial = [&](const std::string& name, const std::string& pragma) {
    const std::string source =
        "#include <kernelscope.h>\n#include <cstdio>\nstatic KsStatus launch(const KsCall*) {\n" + pragma +
        "\nstd::fflush(stdout);\nreturn {KS_UNSUPPORTED, \"no\"};\n}\n"
        "KS_KERNEL(fps, KS_DEVICE_CPU, nullptr, launch, nullptr);\n";
    return caseOf(run("fps", scratch.write(name + ".cpp", source)).json(), name)["build"]["serial"]
        .get<bool>();
  };
  EXPECT_TRUE(isSerial("plain", ""));
  EXPECT_FALSE(isSerial("threaded", "#pragma omp parallel"));
}

class Starter : public UserKernel,
                public testing::WithParamInterface<std::tuple<std::string, std::string>> {};

TEST_P(Starter, IsRightOnTheEdgeCases) {
  const auto& [op, device] = GetParam();
  KS_NEEDS_DEVICE(device);
  // On a CPU, the long set's gigabytes take each starter most of a minute.
  const Finished finished = device == "cpu" ? run(op, starter(scratch, op, "mine.cpp"))
                                            : run(op, starter(scratch, op, "mine.cu"), {"--stress"}, device);
  ASSERT_FALSE(finished.out.empty()) << finished.err;
  const Json row = caseOf(finished.json(), "mine");
  EXPECT_EQ(finished.code, 0) << row["reason"];
  EXPECT_TRUE(row["median_ms"].is_number());
  EXPECT_GT(row["stress"]["passed"], 10);
}

INSTANTIATE_TEST_SUITE_P(
    , Starter,
    testing::Combine(testing::Values("fps", "ball_query", "knn", "group_points", "group_points_backward",
                                     "three_interpolate", "three_interpolate_backward",
                                     "group_channels_first", "group_channels_first_backward",
                                     "interpolate_channels_first", "interpolate_channels_first_backward",
                                     "chamfer", "chamfer_backward", "voxelize", "ms_deform_attn",
                                     "ms_deform_attn_backward", "correlation", "correlation_backward",
                                     "normalized_correlation", "normalized_correlation_backward",
                                     "corr_lookup", "corr_lookup_backward", "downsample", "bev_pool",
                                     "bev_pool_backward", "bias_act", "bias_act_backward",
                                     "fused_deform_attn", "fused_deform_attn_backward"),
                     testing::Values("cpu", "cuda")),
    [](const auto& info) { return std::get<0>(info.param) + "_" + std::get<1>(info.param); });

TEST_F(UserKernel, APointOpGetsIts16BitCasesOnlyInA16BitRun) {
  const Edits readsFloats{{"first.type_bits == 16", "first.type_bits == 0"}};
  const Json row = rowOf("group_points", readsFloats, 0);
  EXPECT_EQ(row["stress"]["declined"], 0);
  const Json cases =
      kernelscope({"run", "group_points", "--input", sweep, "--set", "precision=float16", "--device", "cpu",
                   "--quick", "--json", "--kernel", starter(scratch, "group_points", "mine.py")},
                  variables)
          .json();
  EXPECT_GT(caseOf(cases, "mine")["stress"]["passed"], row["stress"]["passed"]);
}

TEST_F(UserKernel, NewWritesAFileAndOverwritesNone) {
  const std::string file = scratch.path("my kernel.cu");
  EXPECT_EQ(kernelscope({"new", "knn", "--out", file, "--json"}).json()["command"],
            "kernelscope run knn --kernel '" + file + "'");
  EXPECT_EQ(KernelFile::read(file).ops, std::vector<std::string>{"knn"});
  expectRefused(kernelscope({"new", "fps", "--out", file}), "already exists");
  expectRefused(kernelscope({"new", "nope", "--out", scratch.path("a.cu")}), "there is no op 'nope'");
  expectRefused(kernelscope({"new", "fps", "--out", scratch.path("a.rs")}), ".cu or .cpp");
  expectRefused(kernelscope({"new", "set_abstraction", "--out", scratch.path("a.cu")}), "chains other ops");
}

TEST_F(UserKernel, ErrorsHaveTheirFileAndLine) {
  scratch.write("part.h", "\n\nint broken = undeclared;\n");
  expectRefused(run("fps", scratch.write("a.cpp", "#include \"part.h\"\n")), scratch.path("part.h") + ":3:");
  expectRefused(run("fps", scratch.write("none.cpp", "int nothing;\n")), "offers no kernel");
  expectRefused(run("fps", starter(scratch, "knn", "knn.cpp")), "is a kernel for knn, not for fps");
  expectRefused(run("fps", scratch.path("absent.cu")), "does not exist");
  expectRefused(run("fps", scratch.write("text.so", "no library")), "cannot be loaded");
  expectRefused(
      run("fps", starter(scratch, "fps", "old.cpp",
                         {{"KS_KERNEL(", "#undef KS_ABI_VERSION\n#define KS_ABI_VERSION 99\nKS_KERNEL("}})),
      "version 99");
  EXPECT_FALSE(fs::exists(scratch.path("runs")));
}

TEST_F(UserKernel, AFileOfAnotherKindIsToldTheExtensions) {
  for (const char* name : {"a.rs", "a.pt"})
    expectRefused(run("fps", scratch.write(name, "x")), "must end in .cu, .cpp, .cc, .cxx, .c, .so or .py");
  EXPECT_TRUE(mentions(kernelscope({"run", "--help"}).out, ".cxx"));
}

TEST_F(UserKernel, CudaIsCompiledEvenWhereItCannotRun) {
  if (*built_with::kNvcc == '\0') GTEST_SKIP() << "this build has no CUDA";
  for (const char* op : {"fps", "bev_pool"}) {
    const Finished finished = run(op, starter(scratch, op, "mine.cu"));
    EXPECT_EQ(caseOf(finished.json(), "mine")["verdict"], "skipped");
    EXPECT_EQ(finished.code, 3);
  }
  expectRefused(run("fps", scratch.write("bad.cu", "\n__global__ void k() { nothing(); }\n")),
                scratch.path("bad.cu") + ":2: error");
}

TEST_F(UserKernel, ABuildIsKeptUntilItsContentIncludesOrFlagsChange) {
  const auto builds = [&](const Edits& edits) {
    Edits all{{"#include <math.h>", "#include <math.h>\n#define PART \"part.h\"\n#include PART"}};
    all.insert(all.end(), edits.begin(), edits.end());
    rowOf("fps", all, 0);
    return std::ranges::count_if(fs::recursive_directory_iterator(scratch.path("cache")),
                                 [](const auto& entry) { return entry.path().extension() == ".so"; });
  };
  scratch.write("part.h", "// one\n");
  EXPECT_EQ(builds({}), 1);
  EXPECT_EQ(builds({}), 1);
  scratch.write("part.h", "// two\n");
  EXPECT_EQ(builds({}), 2);
  EXPECT_EQ(
      builds({{"struct Args", "// kernelscope: flags -DWANTED=1\nstatic_assert(WANTED);\nstruct Args"}}), 3);
}

TEST_F(UserKernel, ItsNameNeverReachesAShell) {
  const std::string name = "a b;$(touch hit)`touch hit`'";
  for (const char* ending : {".cpp", ".cu"})
    EXPECT_EQ(caseOf(run("fps", starter(scratch, "fps", name + ending)).json(), name)["op"], "fps");
  for (const auto& entry : fs::recursive_directory_iterator(scratch.path("")))
    EXPECT_NE(entry.path().filename(), "hit");
}

TEST_F(UserKernel, ABuiltLibraryIsTaken) {
  ASSERT_EQ(kernelscope({"new", "fps", "--out", scratch.path("kernelscope.h")}).code, 0);
  const auto built = runToCompletion(
      {built_with::kCxx, "-shared", "-fPIC", "-I.", starter(scratch, "fps", "a.cpp"), "-o", "cpu.so"},
      scratch.path(""));
  ASSERT_TRUE(built.succeeded()) << built.output;
  EXPECT_EQ(caseOf(run("fps", scratch.path("cpu.so")).json(), "cpu.so")["verdict"], "identical");
}

TEST_F(UserKernel, AnExtensionBuildsWithoutPythonAndItsOpIsChosenByName) {
  const std::string file = scratch.write("theirs.cpp", R"(#include <torch/extension.h>
      at::Tensor right(at::Tensor x, at::Tensor bias) { return torch::silu(x + bias); }
      at::Tensor lazy(at::Tensor x, at::Tensor bias) { return x + bias; }
      at::Tensor plain(at::Tensor x, at::Tensor bias) { return torch::gelu(x + bias); }
      PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("right", &right); }
      TORCH_LIBRARY(theirs, m) { m.def("right", right).def("lazy", lazy).def("gelu", plain); })");
  const auto verdictOf = [&](const std::string& name) {
    return run("bias_act", file + ":" + name, {"--set", "activation=silu", "--no-stress"})
        .json()["cases"][1]["verdict"];
  };
  expectRefused(run("bias_act", file), "registers theirs::gelu, theirs::lazy, theirs::right");
  EXPECT_TRUE(verdictOf("right") == "identical" || verdictOf("right") == "equivalent");
  EXPECT_EQ(verdictOf("theirs::lazy"), "wrong");
  // It cannot know which activation an edge case asks for.
  const Json stressed = run("bias_act", file + ":gelu").json()["cases"][1];
  EXPECT_EQ(stressed["stress"]["failed"], Json::array()) << stressed["reason"];
  EXPECT_GT(stressed["stress"]["passed"], 0);
  EXPECT_GT(stressed["stress"]["declined"], 0);
}

TEST_F(UserKernel, ALibraryThatCrashesWhileLoadingCostsOneRow) {
  const Json row =
      rowOf("fps", {{"struct Args", "static const int early = (__builtin_trap(), 0);\nstruct Args"}}, 1);
  EXPECT_EQ(row["verdict"], "crashed");
  EXPECT_TRUE(mentions(row["reason"], "while it was loaded"));
}

TEST_F(UserKernel, ConstantsAreSweptAndABadOneCostsItsRow) {
  const std::string kernel =
      starter(scratch, "knn", "mine.cpp",
              {{"struct Args", "static_assert(CHUNK != 3, \"not three\");\nstruct Args"}});
  const Json result = run("knn", kernel, {"--sweep", "CHUNK=1,3,64"}).json();
  for (const char* name : {"mine[CHUNK=1]", "mine[CHUNK=64]"})
    EXPECT_TRUE(caseOf(result, name)["median_ms"].is_number());
  EXPECT_TRUE(mentions(caseOf(result, "mine[CHUNK=3]")["reason"], "not three"));
  expectRefused(run("knn", kernel, {"--sweep", "CHONK=1,2"}), "there is no parameter 'CHONK'");
}

TEST_F(UserKernel, AnotherSideOfATiePasses) {
  const Json row = rowOf("fps", {{"distances[i] > farthest", "distances[i] >= farthest"}}, 0);
  EXPECT_EQ(row["stress"]["failed"].size(), 0U);
}

TEST_F(UserKernel, AnotherLibrarysRuleIsNamed) {
  const auto ruleOf = [&](const std::string& op, const Edits& edits) { return rowOf(op, edits, 1)["rule"]; };
  EXPECT_EQ(ruleOf("fps", {{"a.start < count ? a.start : count - 1", "count / 2"}}), "torch_cluster");
  EXPECT_EQ(ruleOf("fps", {{"distances[i] = INFINITY", "distances[i] = 5e4f"}}), "torch_cluster");
  EXPECT_EQ(ruleOf("ball_query", {{"!a.padsWithFirst || count == 0", "true"}}), "PyTorch3D");
  EXPECT_EQ(
      ruleOf("bev_pool",
             {{"int64_t cams,", "const float* places;\n  int64_t X, cams,"},
              {"    items =",
               "    places = (const float*)call.inputs[3].data, X = call.outputs[0].shape[2];\n    items ="},
              {"cell = a.cells[point];",
               "cell = a.places && a.places[2 * point] > -1 && a.places[2 * point] < 0 ? int(a.places[2 * "
               "point + 1]) * a.X : a.cells[point];"}}),
      "BEVFusion");
  EXPECT_TRUE(rowOf("fps", {{"dx * dx + dy * dy + dz * dz", "dx * dx + dy * dy"}}, 1, {"--stress"})["rule"]
                  .is_null());
}

TEST_F(UserKernel, AFailingCloudIsShrunkAndItsCommandReplaysIt) {
  // It skips what is near the origin, and the sweep has one such point among its 600.
  std::string bytes = readFile(sweep);
  bytes.replace(16 * 77, 12, std::string(12, '\0'));
  sweep = scratch.write("sweep.bin", bytes);
  const Json row = rowOf("fps",
                         {{"      if (distance < distances[i])",
                           "      const float origin[3] = {};\n      if (squaredDistance(points + 3 * i, "
                           "origin) <= 1e-3f) continue;\n      if (distance < distances[i])"}},
                         1, {"--stress", "--set", "samples=600"});
  EXPECT_EQ(row["rule"], "pointnet2_ops");
  EXPECT_TRUE(row["replay"]["sizes"] == "points [1, 2, 3]" || row["replay"]["sizes"] == "points [1, 3, 3]")
      << row["replay"];
  Argv words = splitAsShell(row["replay"]["command"].get<std::string>());
  words.erase(words.begin());
  words.emplace_back("--json");
  const Json replayed = caseOf(kernelscope(words, variables).json(), "mine");
  EXPECT_EQ(replayed["rule"], "pointnet2_ops");
  EXPECT_EQ(replayed["worst"].size(), 1U);
}

TEST_F(UserKernel, ACrashOnAnEdgeCaseSavesThatCase) {
  const Json row = rowOf("fps",
                         {{"  const Args args(*call);\n#pragma",
                           "  const Args args(*call);\n  if (args.N == 33) __builtin_trap();\n#pragma"}},
                         1, {"--stress"});
  EXPECT_EQ(row["verdict"], "crashed");
  EXPECT_TRUE(mentions(row["reason"], "all_of_33"));
  EXPECT_EQ(row["replay"]["sizes"], "points [2, 33, 3]");
}

TEST_F(UserKernel, AnOutputMayBeOmitted) {
  const std::pair<std::string, std::string> noCounts{"  ks_set_index(a.counts, a.bits, item, found);\n", ""};
  EXPECT_EQ(rowOf("ball_query", {noCounts}, 1)["fault"], "output not written");
  EXPECT_GT(rowOf("ball_query", {noCounts, {"struct Args", "// kernelscope: omits counts\nstruct Args"}},
                  0)["stress"]["passed"],
            10);
}

TEST_F(UserKernel, OpeningARunLoadsNoCode) {
  const std::string mark = scratch.path("loaded");
  const Edits marks{{"struct Args", "#include <stdio.h>\nstatic FILE* const mark = fopen(\"" + mark +
                                        "\", \"w\");\nstruct Args"}};
  rowOf("fps", marks, 0, {"--out", scratch.path("run")});
  ASSERT_TRUE(fs::remove(mark));
  fs::remove_all(scratch.path("cache"));
  EXPECT_EQ(kernelscope({"export", scratch.path("run"), "--out", scratch.path("a.ply")}, variables).code, 0);
  kernelscope({"screenshot", scratch.path("run"), "--out", scratch.path("a.png")}, variables);
  EXPECT_FALSE(fs::exists(mark));
  EXPECT_FALSE(fs::exists(scratch.path("cache")));
}

}  // namespace
}  // namespace ks::test
