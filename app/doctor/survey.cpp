#include "app/doctor/survey.h"

#include <chrono>
#include <regex>

#include <fstream>
#include <sstream>
#include "kernels/core/error.h"
#include "profiling/base/files.h"
#include "profiling/base/scratch_folder.h"
#include "profiling/base/version.h"
#include "profiling/counters/ncu.h"
#include "profiling/model/run_folder.h"
#include "profiling/supervisor/supervisor.h"
#include "profiling/trace/nsys.h"
#include "profiling/user_code/tools.h"

namespace ks::doctor {
namespace {

namespace fs = std::filesystem;

constexpr const char* kVersionPattern = R"((\d+(?:\.\d+)+))";
constexpr const char* kNvccPattern = R"(release (\d+\.\d+))";
constexpr const char* kAskTorch = R"(
import importlib.util
if importlib.util.find_spec("torch"):
    import torch
    print("torch", torch.__version__, "cuda", torch.version.cuda, "abi", int(torch.compiled_with_cxx11_abi()))
)";

std::string firstMatch(const std::string& text, const char* pattern) {
  std::smatch match;
  return std::regex_search(text, match, std::regex(pattern)) ? match.str(1) : "";
}

std::vector<std::smatch> allMatches(const std::string& text, const char* pattern) {
  const std::regex expression(pattern);
  return {std::sregex_iterator(text.begin(), text.end(), expression), {}};
}

std::optional<bool> flag(const std::string& digit) {
  return digit.empty() ? std::nullopt : std::optional(digit == "1");
}

/// Runs programs in a folder of its own, where Python finds no stray `torch`.
class Asker {
 public:
  /// Its `version` is all that it printed.
  Tool ask(const fs::path& program, Argv arguments) const {
    if (program.empty()) return {};
    arguments.insert(arguments.begin(), program);
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    try {
      const Completed done = runToCompletion(arguments, scratch_.path, [&] {
        if (std::chrono::steady_clock::now() > deadline) throw MachineError("it did not answer in a minute");
      });
      const std::string said = done.output.substr(0, done.output.find_last_not_of(" \n") + 1);
      if (done.succeeded()) return {program, said};
      return {program, "", said.empty() ? "it ended with code " + std::to_string(done.code) : said};
    } catch (const MachineError& error) {
      return {program, "", error.what()};
    }
  }

  Tool versionOf(const fs::path& program, const char* pattern = kVersionPattern) const {
    Tool tool = ask(program, {"--version"});
    tool.version = firstMatch(tool.version, pattern);
    return tool;
  }

  void write(const char* name, std::string_view text) const { writeAtomically(scratch_.path / name, text); }

 private:
  ScratchFolder scratch_{fs::temp_directory_path()};
};

void surveyDriver(Survey& survey, const Asker& asker) {
  const fs::path smi = findProgram({"nvidia-smi"});
  survey.driver = asker.ask(smi, {"--query-gpu=driver_version,name,compute_cap", "--format=csv,noheader"});
  // Drivers before 510 have no such column.
  if (!survey.driver.failure.empty())
    survey.driver = asker.ask(smi, {"--query-gpu=driver_version,name", "--format=csv,noheader"});
  for (const auto& row : allMatches(survey.driver.version, R"([\d.]+, ([^,\n]+)(?:, (\d+)\.(\d))?)"))
    survey.gpus.push_back({row[1], row[2].matched ? std::stoi(row.str(2) + row.str(3)) : 0});
  survey.driver.version = firstMatch(survey.driver.version, kVersionPattern);
}

void surveyCompilers(Survey& survey, const Asker& asker) {
  survey.compiler = asker.versionOf(findCxx(), R"((\d+(?:\.\d+)+)(?: \d{8}.*| \(.*)?(?:\n|$))");
  if (!survey.compiler.version.empty()) {
    asker.write("trial.cpp", "#include <span>\n");
    const Tool macros = asker.ask(survey.compiler.path, {"-std=c++20", "-dM", "-E", "trial.cpp"});
    survey.compiler.failure = macros.failure;
    survey.compilerNewAbi = flag(firstMatch(macros.version, R"(#define _GLIBCXX_USE_CXX11_ABI (\d))"));
  }
  survey.nvcc = asker.versionOf(findNvcc(), kNvccPattern);
  if (survey.nvcc.version.empty()) return;
  const std::string codes = asker.ask(survey.nvcc.path, {"--list-gpu-code"}).version;
  for (const auto& code : allMatches(codes, R"(sm_(\d{2,3}))"))
    survey.nvccArchitectures.push_back(std::stoi(code[1]));
  if (!survey.compilerNewAbi) return;
  asker.write("trial.cu", "#include <functional>\n__global__ void trial(int* out) { *out = 1; }\n");
  survey.kernelFailure =
      asker.ask(survey.nvcc.path, {"-ccbin", survey.compiler.path, "-std=c++20", "-c", "trial.cu"}).failure;
}

void surveyWorker(Survey& survey) {
  survey.worker.path = siblingProgram("kernelscope-worker");
  try {
    const Catalogue catalogue = queryCatalogue();
    const MachineInfo& machine = catalogue.machine;
    survey.libtorch.version = machine.libtorch;
    survey.whyNoGpu = catalogue.whyNoGpu;
    if (!machine.cudaRuntime.empty()) survey.toolkitCuda = machine.cudaRuntime;
    if (!machine.cudaDriver.empty()) survey.driverCuda = machine.cudaDriver;
  } catch (const MachineError& error) {
    survey.worker.failure = error.what();
  }
  // The names of its symbols and of the libraries that it needs are plain text in a library.
  const fs::path libraries = findLibtorch() / "lib";
  if (fs::exists(libraries / "libc10.so"))
    survey.libtorch.newAbi = File(libraries / "libc10.so").bytes().find("St7__cxx11") != std::string::npos;
  if (fs::exists(libraries / "libc10_cuda.so")) {
    const File library(libraries / "libc10_cuda.so");
    const std::string_view bytes = library.bytes();
    const std::size_t place = std::min(bytes.find("libcudart"), bytes.size());
    survey.libtorch.cuda = firstMatch(std::string(bytes.substr(place, 40)), R"(\.so\.(\d+))");
  }
}

WorkerPython surveyWorkerPython(const fs::path& worker, std::string python, const Asker& asker) {
  // The worker is asked in another folder.
  if (std::error_code ignored; fs::exists(python, ignored)) python = fs::absolute(python);
  const Tool answer = asker.ask(worker, {"--python=" + python, "--describe=" + findCxx().string()});
  if (!answer.failure.empty()) {
    const std::string why = firstMatch(answer.failure, "(?:^|\n)kernelscope: (.*)");
    return {{python, "", why.empty() ? answer.failure : why}};
  }
  const auto field = [&](const std::string& name) {
    return firstMatch(answer.version, ("(?:^|\n)" + name + "=(.*)").c_str());
  };
  return {{field("executable"), field("python")},
          field("torch"),
          field("triton"),
          field("cc"),
          !field("headers").empty()};
}

// Blank if there is no such file.
std::string procFile(const char* path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

}  // namespace

Survey surveyMachine(const std::string& python) {
  const Asker asker;
  Survey survey;
  surveyDriver(survey, asker);
  surveyCompilers(survey, asker);
  surveyWorker(survey);
  survey.workerPython = surveyWorkerPython(survey.worker.path, python, asker);
  survey.ninja = asker.versionOf(findProgram({"ninja"}));
  survey.nsys = asker.versionOf(findNsys());
  survey.ncu = asker.versionOf(findNcu());
  survey.areCountersDenied =
      areCountersDenied(procFile("/proc/driver/nvidia/params"), procFile("/proc/self/status"));
  survey.window = asker.ask(findProgram({siblingProgram("kernelscope-gui")}), {"--opengl"});
  survey.window.version = firstMatch(survey.window.version, "renderer: (.*)");
  survey.python = asker.ask(findProgram({"python3", "python"}), {"-c", kAskTorch});
  const std::string& said = survey.python.version;
  survey.pytorch = {firstMatch(said, R"(torch (\S+) cuda)"), firstMatch(said, R"( cuda ([\d.]+) abi)"),
                    flag(firstMatch(said, R"( abi (\d))"))};
  const std::string home = variable("CUDA_HOME").empty() ? variable("CUDA_PATH") : variable("CUDA_HOME");
  survey.pytorchNvcc = asker.versionOf(
      findProgram(home.empty() ? Argv{"nvcc", "/usr/local/cuda/bin/nvcc"} : Argv{home + "/bin/nvcc"}),
      kNvccPattern);
  survey.builtCuda = built_with::kCudaMajor;
  survey.builtArchitectures = splitAsShell(built_with::kArchitectures);
  return survey;
}

}  // namespace ks::doctor
