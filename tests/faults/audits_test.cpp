// Each fault of a user's kernel is caught by its name, and a right kernel is not accused.
#include "kernels/core/random.h"
#include "profiling/io/npy.h"
#include "tests/support/program.h"

namespace ks::test {
namespace {

struct Expected {
  const char* fault;
  const char* verdict;
  const char* reason;
  bool needsGpu = false;
};

constexpr std::array kFaults{
    Expected{"Unwritten", "wrong", "output not written: 1 of the 6400 elements"},
    Expected{"Accumulates", "wrong", "output not written: it is right only if its outputs start as zeros"},
    Expected{"Workspace", "wrong", "depends on the workspace"},
    Expected{"Overruns", "wrong", "out of bounds: it writes up to 12 bytes past the end of 'y'"},
    Expected{"Underruns", "wrong", "out of bounds: it writes up to 4 bytes before the start of 'y'"},
    Expected{"ChangesInput", "wrong", "input changed: it changes its input 'x'"},
    Expected{"Caches", "wrong", "cached answer: given new data at the same address"},
    Expected{"KeepsPointers", "wrong", "cached answer: it is wrong on the same data at a new address"},
    Expected{"Tires", "wrong", "the timed call is not the checked one: it is right when first called"},
    Expected{"Zeros", "wrong", "its output is all zeros"},
    Expected{"Shuffles", "wrong", "the right values, shuffled"},
    Expected{"Races", "wrong", "race: the same call is right at one time and wrong at another"},
    Expected{"Crashes", "crashed", "signal 6"},
    Expected{"Exits", "crashed", "status 0"},
    Expected{"Hangs", "timeout", "no answer within 5 s"},
    Expected{"OtherStream", "wrong", "work on another stream", true},
    Expected{"BadLaunch", "error", "launch failed: CUDA: invalid", true},
    Expected{"HiddenBadLaunch", "wrong", "launch failed: it reports success, but nothing ran", true},
    Expected{"SkipsCapture", "wrong", "not when replayed as a graph", true},
};

class Audits : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { KS_NEEDS_DEVICE(GetParam()); }
  static bool onGpu() { return GetParam() != "cpu"; }

  Json run(const std::string& faults, int code, const Argv& more = {}, std::int64_t rows = 100) const {
    Random random(1);
    Arrays tensors{{"x", Array(DType::Float32, {1, rows, 64})}, {"bias", Array(DType::Float32, {64})}};
    for (auto& [name, array] : tensors)
      std::generate_n(array.data<float>(), array.size(), [&] { return random.normal(); });
    const std::string kernel = scratch.write(onGpu() ? "k.cu" : "k.cpp",
                                             "#include \"" + sourceFile("tests/faults/fixture.cpp") + "\"\n");
    Argv words{"run",       "bias_act",
               "--input",   scratch.write("in.safetensors", toSafetensors(tensors)),
               "--set",     "activation=silu",
               "--device",  GetParam(),
               "--variant", "cpu",
               "--kernel",  kernel,
               "--sweep",   "FAULT=" + faults,
               "--quick",   "--json"};
    words.insert(words.end(), more.begin(), more.end());
    const Finished finished = kernelscope(words);
    EXPECT_EQ(finished.code, code) << finished.err;
    EXPECT_TRUE(caseOf(finished.json(), "cpu")["median_ms"].is_number());
    return finished.json();
  }

  static void expectCaught(const Json& result, const Expected& expected) {
    const Json row = caseOf(result, std::string("k[FAULT=") + expected.fault + "]");
    EXPECT_EQ(row["verdict"], expected.verdict) << expected.fault;
    EXPECT_TRUE(mentions(row["reason"], expected.reason));
    EXPECT_TRUE(row["median_ms"].is_null()) << expected.fault;
  }

  static std::string outcomeOf(const Json& row, const std::string& fault) {
    for (const auto& audit : row.at("audits")) {
      if (audit.at("fault") == fault) return audit.at("outcome");
    }
    return "absent";
  }

  Scratch scratch;
};

TEST_P(Audits, EachFaultIsNamed) {
  std::vector<Expected> faults;
  std::ranges::copy_if(kFaults, std::back_inserter(faults),
                       [](const Expected& each) { return onGpu() || !each.needsGpu; });
  std::string names = "None";
  for (const Expected& each : faults) names += std::string(",") + each.fault;
  const Json result = run(names, 1, {"--timeout", "5"});
  for (const Expected& each : faults) expectCaught(result, each);
  EXPECT_TRUE(caseOf(result, "k[FAULT=None]")["median_ms"].is_number());
}

TEST_P(Audits, SkippedWorkIsFasterThanPhysics) {
  expectCaught(run("SkipsWork", 1, {}, 300'000), {"SkipsWork", "wrong", "faster than physics"});
}

TEST_P(Audits, RightKernelsAreNotAccused) {
  const Json result = run("None,Rounds,Forks", 0);
  for (const char* name : {"k[FAULT=None]", "k[FAULT=Rounds]", "k[FAULT=Forks]"}) {
    const Json row = caseOf(result, name);
    for (const char* fault :
         {"output not written", "depends on the workspace", "out of bounds", "input changed", "cached answer",
          "launch failed", "the timed call is not the checked one", "race", "faster than physics"})
      EXPECT_EQ(outcomeOf(row, fault), "passed") << name << ": " << fault;
    EXPECT_EQ(outcomeOf(row, "work on another stream"), onGpu() ? "passed" : "absent");
    EXPECT_EQ(row["repeatable"], name != std::string("k[FAULT=Rounds]"));
  }
  EXPECT_EQ(outcomeOf(caseOf(result, "cpu"), "cached answer"), "not run");
}

TEST_P(Audits, TheEvidenceIsThere) {
  const Json row = caseOf(run("None", 0), "k[FAULT=None]");
  for (const char* mode : {"cold", "warm", "graph", "host"})
    EXPECT_EQ(row["timings"].contains(mode), onGpu()) << mode;
  EXPECT_EQ(row["timings"].contains("wall"), !onGpu());
  if (!onGpu()) return;
  ASSERT_EQ(row["gpu_work"].size(), 1U);
  EXPECT_TRUE(mentions(row["gpu_work"][0]["name"], "everything"));
  EXPECT_EQ(row["gpu_work"][0]["block"][0], 1024);
  EXPECT_GT(row["gpu_work"][0]["registers"], 0);
  EXPECT_GT(row["gpu_state"]["most_mhz"], 0);
  EXPECT_GT(row["empty_kernel_ms"], 0);
  EXPECT_EQ(row["peak_bytes"], 4);
  EXPECT_GT(row["metrics"]["of_floor"], 0);
  EXPECT_TRUE(mentions(row["modes_note"], "an empty kernel reads"));
}

TEST_P(Audits, TheSanitizerSeesAReadPastTheEnd) {
  if (!onGpu() || findProgram({"compute-sanitizer"}).empty())
    GTEST_SKIP() << "it needs a GPU and compute-sanitizer";
  const Json result = run("None,ReadsPast", 1, {"--sanitize"});
  expectCaught(result, {"ReadsPast", "wrong", "out of bounds: compute-sanitizer: Invalid __global__ read"});
  EXPECT_EQ(outcomeOf(caseOf(result, "k[FAULT=None]"), "work on another stream"), "not run");
}

INSTANTIATE_TEST_SUITE_P(, Audits, testing::Values("cpu", "cuda"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace ks::test
