// Ops from folders: the two examples, and what a spec may say.
#include <fmt/format.h>

#include <regex>

#include "profiling/base/files.h"
#include "profiling/io/npy.h"
#include "tests/support/program.h"

namespace ks::test {
namespace {

class UserOp : public testing::Test {
 protected:
  Finished run(const std::string& folder, const Argv& more = {}) const {
    Argv words{"run", folder, "--quick", "--json"};
    words.insert(words.end(), more.begin(), more.end());
    return kernelscope(words, {"KERNELSCOPE_CACHE=" + scratch.path("cache")});
  }

  /// y = x + offset, where the kernel's y is `expression`.
  std::string write(const std::string& expression, const std::string& more = "") const {
    fs::create_directory(scratch.path("shift"));
    scratch.write("shift/spec.json", R"({"name": "shift", "inputs": [{"name": "x", "shape": "[n] float32"}],
        "outputs": [{"name": "y", "shape": "[n] float32"}],
        "params": [{"name": "n", "default": 1000}, {"name": "offset", "default": 1000.0}])" +
                                         more + "}");
    scratch.write("shift/reference.py",
                  "import torch\n\ndef shift(x, offset: float):\n    return x + offset\n");
    scratch.write("shift/mine.cpp", fmt::format(R"(#include <kernelscope.h>
        #include <math.h>
        static KsStatus launch(const KsCall* call) {{
          const float *x = (const float*)call->inputs[0].data, offset = call->params[1].real;
          for (int i = 0, n = ks_elements(call->outputs); i < n; ++i) ((float*)call->outputs[0].data)[i] = {};
          return {{}};
        }}
        KS_KERNEL(shift, KS_DEVICE_CPU, nullptr, launch, nullptr);)",
                                                expression));
    return scratch.path("shift");
  }

  Json mine(const std::string& expression, const Argv& more = {}, const std::string& spec = "") const {
    const Finished finished = run(write(expression, spec), more);
    EXPECT_FALSE(finished.out.empty()) << finished.err;
    return caseOf(finished.json(), "mine");
  }

  Scratch scratch;
};

TEST_F(UserOp, ItHidesABuiltInOpOfItsName) {
  const std::string folder = write("x[i] + offset");
  for (const std::string file : {"shift/spec.json", "shift/reference.py", "shift/mine.cpp"})
    scratch.write(file, std::regex_replace(readFile(scratch.path(file)), std::regex("shift"), "chamfer"));
  const Finished finished = run(folder, {"--no-stress"});
  ASSERT_EQ(finished.code, 0) << finished.err;
  EXPECT_EQ(caseOf(finished.json(), "mine")["op"], "chamfer");
  EXPECT_EQ(caseOf(finished.json(), "mine")["params"]["n"], 1000);
  EXPECT_TRUE(mentions(run(folder, {"chamfer"}).err, "two of the ops are named 'chamfer'"));
}

TEST_F(UserOp, TheElementWiseExampleIsRightAtEveryStep) {
  const Finished finished = run(sourceFile("examples/swiglu"), {"--set", "rows=64"});
  ASSERT_EQ(finished.code, hasGpu() ? 0 : 3) << finished.err << finished.out;
  for (const char* step : {"reference", "libtorch", "loop"})
    EXPECT_TRUE(caseOf(finished.json(), step)["median_ms"].is_number()) << step;
  EXPECT_EQ(caseOf(finished.json(), "fused")["verdict"], hasGpu() ? "equivalent" : "skipped");

  // The C++ step can be the reference, and its library another op's kernel.
  fs::create_directory(scratch.path("op"));
  for (const char* name : {"spec.json", "loop.cpp"})
    fs::copy(sourceFile("examples/swiglu/") + name, scratch.path("op"));
  for (const auto& entry : fs::recursive_directory_iterator(scratch.path("cache"))) {
    if (entry.path().extension() == ".so" && readFile(entry.path()).find("Tensor gate") != std::string::npos)
      fs::copy(entry.path(), scratch.path("op/reference.so"));
  }
  const Finished again = run(scratch.path("op"), {"--set", "rows=64"});
  ASSERT_EQ(again.code, 0) << again.err;
  EXPECT_TRUE(caseOf(again.json(), "loop")["median_ms"].is_number());
  const Finished misfit = run("fps", {"--kernel", scratch.path("op/reference.so"), "--input",
                                      scratch.writeSweep("a.bin", 99), "--device", "cpu"});
  EXPECT_EQ(caseOf(misfit.json(), "reference.so")["verdict"], "error");
}

TEST_F(UserOp, TheSavedResNetRunsOnEachDevice) {
  const auto python = findProgram({variable("KERNELSCOPE_TEST_PYTHON"), "python3"});
  if (python.empty() || !runToCompletion({python, "-c", "import torch"}, {}).succeeded())
    GTEST_SKIP() << "KERNELSCOPE_TEST_PYTHON is no Python with PyTorch";
  for (const char* name : {"spec.json", "save_model.py"})
    fs::copy(sourceFile("examples/resnet18/") + name, scratch.path(""));
  const auto saved = runToCompletion({python, scratch.path("save_model.py")}, {});
  ASSERT_TRUE(saved.succeeded()) << saved.output;
  EXPECT_NEAR(static_cast<double>(fs::file_size(scratch.path("reference.pt"))), 4 * 11.69e6, 1e6);
  const Finished finished = run(scratch.path(""), {"--set", "batch=2", "--set", "side=64"});
  ASSERT_EQ(finished.code, 0) << finished.err << finished.out;
  const Json row = caseOf(finished.json(), "reference");
  EXPECT_TRUE(row["median_ms"].is_number());
  EXPECT_EQ(row["log"], "");
  if (!hasGpu()) return;
  EXPECT_EQ(row["stages"][0]["name"], "inputs to the GPU");
  EXPECT_EQ(row["stages"][1]["name"], "outputs to the host");
  EXPECT_TRUE(caseOf(finished.json(), "reference-cpu")["median_ms"].is_number());
}

TEST_F(UserOp, AKernelMayBePlainC) {
  const std::string folder = write("0");
  fs::remove(scratch.path("shift/mine.cpp"));
  scratch.write("shift/mine.c", R"(#include <kernelscope.h>
      static KsStatus launch(const KsCall* call) {
        const float *x = call->inputs[0].data, offset = call->params[1].real;
        float* y = call->outputs[0].data;
        for (int i = 0, n = ks_elements(call->outputs); i < n; ++i) y[i] = x[i] + offset;
        return (KsStatus){0};
      }
      KS_KERNEL(shift, KS_DEVICE_CPU, 0, launch, 0);)");
  const Finished finished = run(folder);
  ASSERT_EQ(finished.code, 0) << finished.err;
  EXPECT_EQ(caseOf(finished.json(), "mine")["verdict"], "identical");
}

TEST_F(UserOp, AnOffsetHidesNoFault) {
  EXPECT_EQ(mine("nextafterf(x[i] + offset, 0)")["verdict"], "equivalent");
  EXPECT_EQ(mine("offset")["verdict"], "wrong");
  EXPECT_TRUE(mentions(mine("x[n - 1 - i] + offset")["reason"], "shuffled"));
}

TEST_F(UserOp, AToleranceLargerThanTheSignalPassesNothing) {
  const Json row = mine("0", {"--set", "offset=0"}, R"(, "tolerance": 5)");
  EXPECT_EQ(row["verdict"], "error");
  EXPECT_EQ(row["fault"], "tolerance larger than the signal");
}

TEST_F(UserOp, CapturedTensorsBringTheirSizes) {
  const std::string input =
      scratch.write("x.safetensors", toSafetensors({{"x", Array::of<float>({5}, {1, 2, 3, 4, 5})}}));
  const Json row = mine("x[i] + offset", {"--input", input});
  EXPECT_EQ(row["verdict"], "identical");
  EXPECT_EQ(row["params"]["n"], 5);
}

TEST_F(UserOp, StressFindsTheSizeThatFails) {
  const Json row = mine("x[i] + offset + (n % 4 == 3 && i == n - 1)", {"--stress"});
  EXPECT_TRUE(mentions(row["reason"], "on the edge case 'n_3'"));
  EXPECT_EQ(row["replay"]["sizes"], "x [3]");
}

TEST_F(UserOp, AReferenceMayHaveAByteOrderMarkAnnotationsAndAMainBlock) {
  const std::string folder = write("x[i] + offset");
  scratch.write("shift/reference.py",
                "\xEF\xBB\xBF"
                R"("""Shifts.
@torch.compile is not used.
def not_this(x): (
"""
from __future__ import annotations
import math, torch  # it's a comment
import torch.nn.functional as F
from torch import Tensor, nn
from typing import (
    Optional,
    Tuple,
)

@torch.no_grad()
def shift(
    x: Tensor, offset: float
) -> Tensor:
    """Adds
the offset."""
# A remark.
    return F.relu(x) - F.relu(-x) + offset

if __name__ == "__main__":
    print(shift(torch.ones(3), 1))
)");
  const Finished finished = run(folder);
  ASSERT_EQ(finished.code, 0) << finished.err;
  EXPECT_EQ(caseOf(finished.json(), "mine")["verdict"], "identical");
}

TEST_F(UserOp, ADefaultRunVariesTheOtherParameters) {
  EXPECT_TRUE(mentions(mine("x[i] + 1000")["reason"], "on the edge case 'offset_500'"));
}

TEST_F(UserOp, StressGoesPast2To24Elements) {
  const Json row = mine("x[int(float(i))] + offset", {"--stress"});
  EXPECT_EQ(row["stress"]["failed"], Json::array({"n_16777283"})) << row["stress"];
}

TEST_F(UserOp, ACaseThatTheReferenceRefusesIsLeftOut) {
  const std::string folder = write("x[i] + offset");
  scratch.write("shift/reference.py", "def shift(x, offset: float):\n    return x + offset + 0 * x[2]\n");
  const Finished finished = run(folder);
  EXPECT_EQ(finished.code, 0) << finished.out;
  EXPECT_TRUE(mentions(caseOf(finished.json(), "mine")["stress"]["left_out"]["n_1"], "the reference failed"));
}

TEST_F(UserOp, ABadFolderIsToldWhatIsWrong) {
  const auto errorAfter = [&](const std::string& file, const std::string& text) {
    const std::string folder = write("0");
    scratch.write("shift/" + file, text);
    const Finished finished = run(folder);
    EXPECT_EQ(finished.code, 2) << text;
    return finished.err;
  };
  const auto withInput = [](const std::string& input) {
    return R"({"name": "a", "outputs": [{"name": "y", "shape": "[3] float32"}], "inputs": [)" + input + "]}";
  };
  EXPECT_TRUE(mentions(errorAfter("spec.json", "{"), "spec.json: parse error at line 1"));
  const std::string ports = R"("name": "a", "inputs": [], "outputs": [])";
  EXPECT_TRUE(mentions(errorAfter("spec.json", "{" + ports + R"(, "title": null})"),
                       "'title' of the op must be text"));
  EXPECT_TRUE(
      mentions(errorAfter("spec.json", "{" + ports + R"(, "params": [{"name": "n", "default": "12"}]})"),
               "'default' of the parameter 'n' must be a number"));
  EXPECT_TRUE(
      mentions(errorAfter("spec.json", withInput(R"({"name": "x", "shape": "[m] float32"})")), "the axis m"));
  EXPECT_TRUE(
      mentions(errorAfter("spec.json", withInput(R"({"name": "x", "shape": "[3] int32"})")), "uniform"));
  EXPECT_TRUE(
      mentions(errorAfter("spec.json", withInput(R"({"name": "x", "shap": ""})")), "needs a 'shape'"));
  EXPECT_TRUE(
      mentions(errorAfter("reference.py", "import torch\n\ndef f(x):\n    return x +\n"), "reference.py:4"));
  EXPECT_TRUE(
      mentions(errorAfter("reference.py", "def f(x, other: 'Tensor'):\n    return x\n"), "takes 'other'"));
  EXPECT_TRUE(mentions(errorAfter("reference.pt", "x"), "two references"));
  fs::remove(scratch.path("shift/reference.py"));
  EXPECT_TRUE(mentions(run(scratch.path("shift")).err, "cannot be loaded as TorchScript"));
  fs::remove(scratch.path("shift/reference.pt"));
  EXPECT_TRUE(mentions(run(scratch.path("shift")).err, ".so, .py or .pt"));
}

}  // namespace
}  // namespace ks::test
