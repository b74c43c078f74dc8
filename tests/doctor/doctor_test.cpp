#include "app/doctor/build_log.h"
#include "app/doctor/checks.h"
#include "tests/support/program.h"

namespace ks::test {
namespace {

using doctor::Finding;
using doctor::Survey;

TEST(BuildLog, NamesEachUsualCauseAtItsLine) {
  const std::vector<std::array<std::string, 3>> cases{
      {"g++: error: /w/build/temp/src/ball.o: No such file or directory", "missing-objects",
       "ninja --version"},
      {"/usr/bin/ld: cannot find /w/build/ball.o: No such file or directory", "missing-objects",
       "/w/build/ball.o"},
      {"clang: error: no such file or directory: '/w/ball.o'", "missing-objects", "/w/ball.o"},
      {"RuntimeError: Ninja is required to load C++ extensions", "missing-ninja", "PATH"},
      {"The detected CUDA version (12.4) mismatches the version that was used to compile", "cuda-mismatch",
       "12.4"},
      {"RuntimeError: ('The detected CUDA version (%s) mismatches the version', '12.9', '13.0')",
       "cuda-mismatch", "CUDA 12.9,"},
      {"ImportError: libcudart.so.11.0: cannot open shared object file", "cuda-mismatch", "11.0"},
      {"OSError: CUDA_HOME environment variable is not set.", "missing-toolkit", "no compiler"},
      {"nvcc fatal   : Unsupported gpu architecture 'compute_37'", "unsupported-architecture", "compute_37"},
      {"nvcc fatal   : Value 'sm_30' is not defined for option 'gpu-architecture'",
       "unsupported-architecture", "sm_30"},
      {"ValueError: Unknown CUDA arch (8.9) or GPU not supported", "unsupported-architecture", "8.9"},
      {"    arch_list[-1] += '+PTX'", "unsupported-architecture", "No GPU was visible"},
      {"host_config.h:143:2: error: #error -- unsupported GNU version! gcc versions later than 13",
       "unsupported-compiler", "host compiler"},
      {"The current installed version of g++ (13.2.0) is greater than the maximum required version by CUDA "
       "11.8.",
       "unsupported-compiler", "host compiler"},
      {"c++: fatal error: Killed signal terminated program cc1plus", "out-of-memory", "memory"},
      {"a.cu(64): error: no suitable conversion function from \"const at::DeprecatedTypeProperties\" to "
       "\"c10::ScalarType\" exists",
       "type-dispatch", "tensor.type()"},
      {"a.cpp:9:3: \x1b[01;31m\x1b[Kerror: \x1b[m\x1b[Kcannot convert ‘const at::DeprecatedTypeProperties’ "
       "to ‘c10::ScalarType’",
       "type-dispatch", "tensor.type()"},
      {"a.cpp:4:10: fatal error: THC/THC.h: No such file or directory", "thc-headers", "THC/THC.h"},
      {"a.cu(12): error: identifier \"THCCeilDiv\" is undefined", "thc-headers", "THCCeilDiv"},
      {"a.cpp:7:5: error: ‘AT_CHECK’ was not declared in this scope", "removed-macro", "AT_CHECK"},
      {"ATen.h:4:2: error: #error C++17 or later compatible compiler is required to use ATen.",
       "cxx-standard", "C++17"},
      {"C++17.h:27:2: error: #error You need C++20 to compile PyTorch", "cxx-standard", "C++20"},
      {"ImportError: a.so: undefined symbol: _ZN3c104cuda9SetDeviceEi", "undefined-symbol",
       "no c10::cuda::SetDevice."},
      {"ImportError: a.so: undefined symbol: _ZN3c106detail14torchCheckFailEPKcS2_jRKSs", "undefined-symbol",
       "string ABI"},
      {"ImportError: a.so: undefined symbol: _Z6launchPfi", "undefined-symbol", "defines launch."},
      {"ImportError: libstdc++.so.6: version `GLIBCXX_3.4.32' not found", "undefined-symbol",
       "GLIBCXX_3.4.32"},
      {"ModuleNotFoundError: No module named 'torch'", "missing-torch", "isolated"},
      {"a.cu(3): error: expected a \";\"", "unknown", "none of the usual"}};
  for (const auto& [line, check, cause] : cases) {
    const auto findings = doctor::diagnoseLog(
        std::string("error: subprocess-exited-with-error\r\n  ").append(line).append("\r\n").append(line));
    ASSERT_EQ(findings.size(), 1U) << line;
    EXPECT_EQ(findings[0].check, check) << line;
    EXPECT_EQ(findings[0].line, 2);
    EXPECT_TRUE(mentions(findings[0].cause, cause));
    EXPECT_FALSE(findings[0].fix.empty());
  }
}

TEST(BuildLog, WarningsAndCommandsAreNoCause) {
  EXPECT_TRUE(doctor::diagnoseLog(
                  "a.cu:9: warning: ‘at::DeprecatedTypeProperties& at::Tensor::type()’ is deprecated, an "
                  "error soon: use ScalarType\n"
                  "UserWarning: The detected CUDA version (12.4) has a minor version mismatch\n"
                  "[1/2] nvcc -I/torch/include/THC -std=c++17 -c a.cu -o a.o " +
                  std::string(1'000'000, 'x'))
                  .empty());
}

Survey healthy() {
  Survey survey;
  survey.driver = {"/bin/nvidia-smi", "580.65"};
  survey.gpus = {{"RTX 4090", 89}};
  survey.nvcc = survey.pytorchNvcc = {"/bin/nvcc", "13.0"};
  survey.compiler = survey.ninja = survey.python = survey.nsys = survey.ncu =
      survey.window = {"/bin/tool", "1.0"};
  survey.workerPython = {{"/env/bin/python", "3.12.1"}, "2.10.0", "3.6.0", "/bin/gcc", true};
  survey.nvccArchitectures = {75, 80, 87, 89, 90};
  survey.compilerNewAbi = true;
  survey.libtorch = survey.pytorch = {"2.10.0", "13.0", true};
  survey.builtCuda = 13;
  survey.toolkitCuda = "13.2";
  survey.driverCuda = "13.0";
  survey.builtArchitectures = {"80-real", "90"};
  return survey;
}

TEST(Doctor, DeniedCountersComeWithHowToAllowThem) {
  Survey survey = healthy();
  survey.areCountersDenied = true;
  const Finding counters = doctor::checkMachine(survey).back();
  EXPECT_EQ(counters.status, Finding::Status::Absent);
  EXPECT_TRUE(mentions(counters.fix, "NVreg_RestrictProfilingToAdminUsers=0"));
}

TEST(Doctor, EachMismatchHasItsCauseAndAFix) {
  for (const Finding& finding : doctor::checkMachine(healthy()))
    EXPECT_EQ(finding.status, Finding::Status::Ok) << finding.check;
  const std::vector<std::tuple<std::function<void(Survey&)>, std::string, std::string>> cases{
      {[](Survey& s) { s.driver.version = "550.54"; }, "driver", "KERNELSCOPE_FLAVOR=cuda12"},
      {[](Survey& s) { s.driver.failure = "Driver/library version mismatch"; }, "driver", "Restart"},
      {[](Survey& s) { s.gpus = {{"GTX 1080", 61}}; }, "gpu", "Turing"},
      {[](Survey& s) { s.whyNoGpu = "no CUDA-capable device"; }, "gpu", "CUDA_VISIBLE_DEVICES"},
      {[](Survey& s) { s.gpus = {{"T4", 75}}; }, "architectures", "TORCH_CUDA_ARCH_LIST=7.5"},
      {[](Survey& s) { s.gpus = {{"Orin", 87}}; }, "architectures", "TORCH_CUDA_ARCH_LIST=8.7"},
      {[](Survey& s) { s.builtCuda = 0; }, "architectures", "no CUDA kernels"},
      {[](Survey& s) { s.nvcc.version = "12.4"; }, "nvcc", "an nvcc of CUDA 13"},
      {[](Survey& s) { s.gpus = {{"RTX 5090", 120}}; }, "nvcc", "sm_120"},
      {[](Survey& s) { s.kernelFailure = "error: #error -- unsupported GNU version!"; }, "compiler",
       "does not support"},
      {[](Survey& s) { s.libtorch.newAbi = false; }, "libtorch", "-D_GLIBCXX_USE_CXX11_ABI=0"},
      {[](Survey& s) { s.libtorch.cuda = "12"; }, "libtorch", "an nvcc of CUDA 12"},
      {[](Survey& s) { s.worker.failure = "undefined symbol: _ZN3c104cuda9SetDeviceEi"; }, "libtorch",
       "another version"},
      {[](Survey& s) { s.workerPython.tool.failure = "it has no PyTorch; run `pip install torch`"; },
       "python", "it has no PyTorch. Run `pip"},
      {[](Survey& s) { s.pytorch.cuda = "12.8"; }, "pytorch", "CUDA_HOME"},
      {[](Survey& s) { s.pytorch.cuda = ""; }, "pytorch", "cannot use the GPU"},
      {[](Survey& s) { s.window.failure = "libQt6Core.so.6: cannot open"; }, "opengl", "libQt6Core"}};
  for (const auto& [spoil, check, words] : cases) {
    Survey survey = healthy();
    spoil(survey);
    const auto findings = doctor::checkMachine(survey);
    const Finding& finding = *std::ranges::find(findings, check, &Finding::check);
    EXPECT_EQ(finding.status, Finding::Status::Problem) << words;
    EXPECT_TRUE(mentions(finding.cause + " " + finding.fix, words));
    EXPECT_FALSE(finding.cause.empty() || finding.fix.empty()) << words;
  }
}

TEST(Doctor, SaysWhatTritonLacksInTheWorkersPython) {
  const std::vector<std::pair<std::function<void(doctor::WorkerPython&)>, std::string>> cases{
      {[](auto& python) { python.triton = ""; }, "/env/bin/python -m pip install triton"},
      {[](auto& python) { python.cCompiler = ""; }, "Install gcc"},
      {[](auto& python) { python.hasHeaders = false; }, "python3-dev"}};
  for (const auto& [spoil, fix] : cases) {
    Survey survey = healthy();
    spoil(survey.workerPython);
    const auto findings = doctor::checkMachine(survey);
    const Finding& finding = *std::ranges::find(findings, "python", &Finding::check);
    EXPECT_EQ(finding.status, Finding::Status::Absent) << fix;
    EXPECT_TRUE(mentions(finding.fix, fix));
  }
}

TEST(Doctor, PtxCountsOnlyIfTheDriverIsAsNewAsTheToolkit) {
  const std::vector<std::tuple<std::string, int, std::string, bool>> cases{
      {"90", 100, "13.0", false},        {"90", 100, "", false},          {"90", 100, "13.2", true},
      {"90", 100, "13.10", true},        {"90", 100, "14.0", true},       {"90", 90, "13.0", true},
      {"90-virtual", 90, "13.0", false}, {"100-real", 103, "13.0", true}, {"100-real", 120, "13.2", false},
      {"90a", 100, "13.2", false}};
  for (const auto& [built, card, driverCuda, runs] : cases) {
    Survey survey = healthy();
    survey.builtArchitectures = {built};
    survey.gpus = {{"card", card}};
    survey.driverCuda = driverCuda;
    const auto findings = doctor::checkMachine(survey);
    EXPECT_EQ(std::ranges::find(findings, "architectures", &Finding::check)->status == Finding::Status::Ok,
              runs)
        << built << " on " << card << " with " << driverCuda;
  }
}

TEST(Doctor, WhatIsNotInstalledIsNoProblem) {
  Survey bare;
  bare.libtorch.version = "2.10.0";
  for (const Finding& finding : doctor::checkMachine(bare))
    EXPECT_EQ(finding.status, finding.check == "libtorch" ? Finding::Status::Ok : Finding::Status::Absent)
        << finding.check;
}

TEST(Doctor, AsksTheMachinesProgramsAndExitsWith3OnAProblem) {
  const Scratch scratch;
  fs::permissions(scratch.write("nvidia-smi", "#!/bin/sh\necho '470.82.01, Tesla K80, 3.7'\n"),
                  fs::perms::owner_all);
  const Finished finished =
      kernelscope({"doctor", "--json"}, {"PATH=" + scratch.path("") + ":/usr/bin:/bin"});
  EXPECT_EQ(finished.code, 3);
  std::map<std::string, Json> findings;
  const Json result = finished.json();
  for (const Json& finding : result["findings"]) findings[finding["check"]] = finding;
  EXPECT_EQ(findings["driver"]["found"], "470.82.01");
  EXPECT_EQ(findings["gpu"]["found"], "Tesla K80 (sm_37)");
  EXPECT_EQ(findings["compiler"]["status"], "ok") << findings["compiler"];
  EXPECT_EQ(findings["libtorch"]["status"], "ok") << findings["libtorch"];
  EXPECT_TRUE(mentions(findings["libtorch"]["found"], "C++11 ABI"));
}

TEST(Doctor, ReadsALog) {
  const Scratch scratch;
  const std::string log =
      scratch.write("build.log", "building\na.cpp:1: fatal error: THC/THC.h: No such file\n");
  EXPECT_TRUE(mentions(kernelscope({"doctor", log}).out, "thc-headers, at line 2"));
  EXPECT_TRUE(mentions(kernelscope({"doctor", scratch.write("fine.log", "done\n")}).out, "shows no error"));
  EXPECT_EQ(kernelscope({"doctor", scratch.path("missing.log")}).code, 2);
}

}  // namespace
}  // namespace ks::test
