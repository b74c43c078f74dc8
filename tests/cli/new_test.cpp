// What `new` writes in Python, and for the user's own ops.
#include <fmt/format.h>

#include "profiling/base/files.h"
#include "profiling/base/version.h"
#include "profiling/user_code/starter.h"
#include "tests/support/program.h"

namespace ks::test {
namespace {

// Triton's interpreter takes its time for each program, so it gets few and large ones.
std::map<std::string, Argv> tritonTiles() {
  return {{"bev_pool", {"BLOCK_POINTS=2048", "depths=4"}},
          {"bev_pool_backward", {"BLOCK_PIXELS=512", "depths=4"}},
          {"bias_act", {"BLOCK_SIZE=16384"}},
          {"bias_act_backward", {"BLOCK_ROWS=2048"}},
          {"corr_lookup", {"BLOCK_ROWS=2048"}},
          {"corr_lookup_backward", {"BLOCK_SIZE=16384"}},
          {"correlation", {"BLOCK_PIXELS=512"}},
          {"correlation_backward", {"BLOCK_CHANNELS=64"}},
          {"downsample", {"BLOCKS_PER_PROGRAM=32"}},
          {"fused_deform_attn", {"BLOCK_ROWS=512"}},
          {"fused_deform_attn_backward", {"BLOCK_ROWS=512"}},
          {"ms_deform_attn", {"BLOCK_ROWS=512"}},
          {"ms_deform_attn_backward", {"BLOCK_ROWS=512"}},
          {"normalized_correlation", {"BLOCK_PIXELS=512"}},
          {"normalized_correlation_backward", {"BLOCK_ELEMENTS=65536"}}};
}

Argv opsWithStarters(bool inTriton) {
  Argv ops = splitAsShell(kOpNames);
  std::erase_if(ops, [&](const std::string& op) { return tritonTiles().contains(op) != inTriton; });
  return ops;
}

// Returns the row of each op's starting kernel. On such small tensors, more threads would only spin.
std::vector<Json> rowsOfStarters(const Argv& ops, const std::string& device, const Argv& options) {
  const Scratch scratch;
  const bool isTriton = tritonTiles().contains(ops[0]);
  Argv words{"run", "--device", device, "--variant", "reference", "--quick", "--json", "--input"};
  words.push_back(isTriton ? scratch.writePair(32, 16, 3)[0] : scratch.writeSweep("sweep.bin", 600));
  words.insert(words.begin() + 1, ops.begin(), ops.end());
  words.insert(words.end(), options.begin(), options.end());
  for (const auto& op : ops)
    words.insert(words.end(), {"--kernel", starter(scratch, op, "my_" + op + ".py")});
  const Finished finished =
      kernelscope(words, device == "cpu" ? Argv{"TRITON_INTERPRET=1", "OMP_NUM_THREADS=1"} : Argv());
  EXPECT_EQ(finished.code, 0) << finished.err;
  const Json run = finished.json();
  std::vector<Json> rows;
  for (const Json& row : run["cases"]) {
    if (row["variant"] == "reference") continue;
    EXPECT_TRUE(row["median_ms"].is_number()) << row["op"] << row["reason"];
    rows.push_back(row);
  }
  EXPECT_EQ(rows.size(), ops.size());
  return rows;
}

class PyTorchStarters : public testing::TestWithParam<std::string> {};

// They share one worker, since each import of PyTorch takes seconds.
TEST_P(PyTorchStarters, AreRightOnTheEdgeCases) {
  KS_NEEDS_DEVICE(GetParam());
  for (const Json& row : rowsOfStarters(opsWithStarters(/*inTriton=*/false), GetParam(), {})) {
    EXPECT_GT(row["stress"]["passed"], 8) << row["op"];
    EXPECT_EQ(row["stress"]["declined"], 0) << row["op"];
    if (row["op"] == "fps" || row["op"] == "ball_query" || row["op"] == "knn") {
      EXPECT_EQ(row["verdict"], "identical") << row["op"];
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, PyTorchStarters, testing::Values("cpu", "cuda"),
                         [](const auto& info) { return info.param; });

class TritonStarter : public testing::TestWithParam<std::tuple<std::string, std::string>> {};

TEST_P(TritonStarter, IsRightOnTheEdgeCases) {
  const auto& [op, device] = GetParam();
  KS_NEEDS_DEVICE(device);
  if (*built_with::kNvcc == '\0') GTEST_SKIP() << "only the CUDA flavours have Triton";
  Argv options;
  for (const auto& tile : device == "cpu" ? tritonTiles().at(op) : Argv())
    options.insert(options.end(), {"--set", tile});
  // In the interpreter, these ops' long loops would take most of a minute each.
  const bool skipsEdgeCases = device == "cpu" && (op.find("deform_attn") != std::string::npos ||
                                                  op.find("correlation") != std::string::npos);
  if (skipsEdgeCases) options.emplace_back("--no-stress");
  const Json row = rowsOfStarters({op}, device, options).at(0);
  if (skipsEdgeCases) return;
  EXPECT_GT(row["stress"]["passed"], 8);
  EXPECT_EQ(row["stress"]["declined"], op.ends_with("deform_attn_backward") ? 1 : 0);
}

INSTANTIATE_TEST_SUITE_P(, TritonStarter,
                         testing::Combine(testing::ValuesIn(opsWithStarters(/*inTriton=*/true)),
                                          testing::Values("cpu", "cuda")),
                         [](const auto& info) {
                           return std::get<0>(info.param) + "_" + std::get<1>(info.param);
                         });

class New : public testing::Test {
 protected:
  std::string written(const std::string& op, const std::string& name) const {
    const Finished finished = kernelscope({"new", op, "--out", scratch.path(name)});
    EXPECT_EQ(finished.code, 0) << finished.err;
    return scratch.path(name);
  }

  static Finished run(Argv words) {
    words.insert(words.begin(), "run");
    words.insert(words.end(), {"--device", "cpu", "--quick", "--json"});
    return kernelscope(words);
  }

  static void expectRight(const Finished& finished, const std::string& variant) {
    ASSERT_EQ(finished.code, 0) << finished.err << finished.out;
    EXPECT_GT(caseOf(finished.json(), variant)["stress"]["passed"], 3);
  }

  static void expectRefused(Argv words, const std::string& part) {
    words.insert(words.begin(), "new");
    const Finished finished = kernelscope(words);
    EXPECT_EQ(finished.code, 2);
    EXPECT_TRUE(mentions(finished.err, part));
  }

  /// An op with the starting spec, and this reference.
  std::string opWith(const std::string& name, const std::string& reference) const {
    writeStartingOp(name, scratch.path(name));
    fs::remove(scratch.path(name + "/mine.py"));
    scratch.write(name + "/reference.py", reference);
    return scratch.path(name);
  }

  Scratch scratch;
};

TEST_F(New, AnOpRunsAtOnceAndItsCppKernelIsRightOnceItIsWritten) {
  const std::string op = written("scaled", "an op/");
  const std::string unwritten = written(op, "unwritten.cpp");
  const std::string filled =
      starter(scratch, op, "filled.cpp",
              {{"kIsWritten = false", "kIsWritten = true"},
               {"int64_t item) {",
                "int64_t item) { a.y[item] = fmaxf(a.scale * a.x[item] + a.bias[item % a.width], 0);"}});
  const Finished finished = run({op, "--kernel", unwritten, "--kernel", filled, "--set", "rows=8"});
  EXPECT_EQ(finished.code, 3) << finished.err;
  EXPECT_TRUE(mentions(caseOf(finished.json(), "unwritten")["reason"], "write work()"));
  for (const char* variant : {"mine", "filled"}) {
    const Json row = caseOf(finished.json(), variant);
    EXPECT_TRUE(row["median_ms"].is_number()) << row["reason"];
    EXPECT_GT(row["stress"]["passed"], 3);
  }
}

TEST_F(New, AProblemsSolutionIsRightInAnotherFolder) {
  const std::string problem = scratch.path("1_rms norm.py");
  ASSERT_EQ(kernelscope({"new", "--problem", "--out", problem}).code, 0);
  fs::create_directory(scratch.path("elsewhere"));
  const std::string solution = written(problem, "elsewhere/solution.py");
  EXPECT_TRUE(mentions(readFile(solution), "class ModelNew(Model):\n    def forward(self, x):"));
  expectRight(run({problem, "--kernel", solution, "--set", "rows=8"}), "solution");
}

TEST_F(New, APythonKernelIsRightOnARemoteWorkerWhateverItsReferenceImports) {
  const std::string op = opWith("relu", R"py(from torch import Tensor, relu
from parts import shifted

def forward(
    values: Tensor,  # any name, (even with a comma
    bias, *, scale: float, remark: tuple[str, int] = ("a, b)", 1),
):
    return relu(shifted(scale * values, bias))

def main():
    pass
)py");
  scratch.write("relu/parts.py", "def shifted(x, bias):\n    return x + bias\n");
  expectRight(run({op, "--kernel", written(op, "far.py"), "--set", "rows=8", "--launcher", "env"}), "far");
}

TEST_F(New, TheKernelTakesTheOpsNameFromTheReference) {
  EXPECT_TRUE(mentions(starterFor(opWith("a", "def a(x, *more):\n    return x.a()\n"), "mine.py"),
                       "def reference_a(x, *more):\n    return x.a()\n"));
  EXPECT_TRUE(mentions(starterFor(scratch.path("a"), "mine.py"), "return reference_a(x, *more)"));
  EXPECT_TRUE(
      mentions(starterFor(opWith("b", "class Net(Module):\n    def forward(self, x): ...\n"), "mine.py"),
               "\nb = Net\n"));
}

TEST_F(New, EveryTypeAndNameOfASpecCompiles) {
  fs::create_directory(scratch.path("op"));
  scratch.write("op/spec.json", R"({"name": "odd",
    "inputs": [{"name": "call", "shape": "[items] float16"}, {"name": "float", "shape": "[3] bfloat16"}],
    "outputs": [{"name": "new", "shape": "[items] int32"}],
    "params": [{"name": "items", "default": 8}, {"name": "lambda", "default": 0.5},
               {"name": "mode", "default": "a", "choices": ["a", "b\nc"]}]})");
  scratch.write("op/reference.pt", "never loaded");
  const std::string op = scratch.path("op");
  written(op, "kernelscope.h");
  const auto expectCompiled = [&](const Argv& command) {
    const auto built = runToCompletion(command, scratch.path(""));
    EXPECT_TRUE(built.succeeded()) << built.output;
  };
  expectCompiled({built_with::kCxx, "-fsyntax-only", "-I.", written(op, "mine.cpp")});
  if (*built_with::kNvcc != '\0')
    expectCompiled({built_with::kNvcc, "-ccbin", built_with::kCxx, "-ptx", "-I.", written(op, "mine.cu")});
  expectCompiled({built_with::kPython, "-m", "py_compile", written(op, "mine.py")});
  EXPECT_TRUE(mentions(readFile(scratch.path("mine.py")), "    lambda_: float,\n    mode: str,\n"));
}

TEST_F(New, RunsNoneOfTheUsersCode) {
  const std::string trap = fmt::format("open('{}', 'w')\n", scratch.path("ran"));
  written(opWith("op", trap + "def reference(x): return x\n"), "mine.py");
  written(scratch.write("problem.py", trap + "class Model: ...\ndef get_inputs(): ...\n"), "solution.py");
  EXPECT_FALSE(fs::exists(scratch.path("ran")));
}

TEST_F(New, SaysWhatIsWrongAndOverwritesNothing) {
  const std::string op = written("mine", "op");
  const std::string problem = scratch.path("problem.py");
  writeStartingProblem(problem);
  expectRefused({"other", "--out", op}, "already exists");
  expectRefused({op, "--out", op + "/reference.py"}, "already exists");
  expectRefused({"--problem", "--out", problem}, "already exists");
  expectRefused({"--problem", "--out", scratch.path("a.txt")}, "must end in .py");
  expectRefused({"--out", scratch.path("a.py")}, "OP is required");
  expectRefused({"fps", "--out", scratch.path("a")}, "is a built-in op");
  expectRefused({"my-op", "--out", scratch.path("a")}, "letters, digits and underscores");
  expectRefused({"lambda", "--out", scratch.path("a")}, "keyword of Python");
  expectRefused({"mine", "--out", scratch.path("no/a")}, "does not exist");
  expectRefused({problem, "--out", scratch.path("a.cu")}, "must be a .py file");
  expectRefused({op + "/mine.py", "--out", scratch.path("a.py")}, "is not a problem file");
  expectRefused({scratch.path(""), "--out", scratch.path("a.py")}, "has no spec.json");
  for (const char* name : {"a", "a.py", "a.cu"}) EXPECT_FALSE(fs::exists(scratch.path(name)));
}

}  // namespace
}  // namespace ks::test
