#include "profiling/trace/nsys.h"

#include <glob.h>

#include <array>
#include <fstream>
#include <nlohmann/json.hpp>

#include "kernels/core/error.h"
#include "kernels/core/json.h"
#include "profiling/base/files.h"
#include "profiling/base/version.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

// By whole names: a prefix such as NVIDIA_ would let a key through.
constexpr std::array kKeptVariables{"PATH",
                                    "HOME",
                                    "TMPDIR",
                                    "LD_LIBRARY_PATH",
                                    "XDG_CACHE_HOME",
                                    "CUDA_VISIBLE_DEVICES",
                                    "CUDA_DEVICE_ORDER",
                                    "CUDA_MODULE_LOADING",
                                    "CUDA_DEVICE_MAX_CONNECTIONS",
                                    "CUDA_MPS_PIPE_DIRECTORY",
                                    "CUBLAS_WORKSPACE_CONFIG",
                                    "NVIDIA_TF32_OVERRIDE",
                                    "PYTORCH_ALLOC_CONF",
                                    "PYTORCH_CUDA_ALLOC_CONF",
                                    "OMP_NUM_THREADS",
                                    "MKL_NUM_THREADS",
                                    "KERNELSCOPE_CACHE",
                                    "KERNELSCOPE_CXX",
                                    "KERNELSCOPE_NVCC",
                                    "PYTHONPATH",
                                    "PYTHONHOME",
                                    "PYTHONNOUSERSITE",
                                    "CC",
                                    "CXX",
                                    "CUDA_HOME",
                                    "CUDA_PATH",
                                    "TORCH_CUDA_ARCH_LIST",
                                    "TORCH_EXTENSIONS_DIR",
                                    "TORCHINDUCTOR_CACHE_DIR",
                                    "TRITON_CACHE_DIR",
                                    "TRITON_INTERPRET",
                                    "CUPY_CACHE_DIR"};

fs::path settingsFile() {
  const fs::path config = variable("XDG_CONFIG_HOME");
  return (config.empty() ? fs::path(variable("HOME")) / ".config" : config) / "kernelscope/settings.json";
}

Json settings() {
  std::ifstream file(settingsFile());
  const Json stored = Json::parse(file, nullptr, false);
  return stored.is_object() ? stored : Json::object();
}

// The newest version first, as far as names tell.
void addMatches(std::vector<std::string>& paths, const fs::path& pattern) {
  glob_t found{};
  if (glob(pattern.c_str(), 0, nullptr, &found) == 0) {
    for (std::size_t i = found.gl_pathc; i > 0; --i) paths.emplace_back(found.gl_pathv[i - 1]);
  }
  globfree(&found);
}

// Where installers put a program of Nsight Systems or Nsight Compute.
std::vector<std::string> usualPlaces(const std::string& name) {
  std::vector<std::string> roots{variable("CUDA_HOME"), variable("CUDA_PATH"), variable("CONDA_PREFIX"),
                                 built_with::kCudaRoot};
  std::error_code ignored;
  for (const char* tool : {"nvcc", "ncu"}) {
    const fs::path folder = fs::canonical(findProgram({tool}), ignored).parent_path();
    roots.insert(roots.end(), {folder, folder.parent_path()});
  }
  addMatches(roots, "/usr/local/cuda*");
  roots.insert(roots.end(), {"/opt/nvidia", "/usr/lib", "/usr/local"});
  std::erase(roots, "");
  std::vector<std::string> paths{name};
  for (const char* folder :
       {"bin", "nsight-systems*/bin", "nsight-systems*/*/bin", "nsight-systems*/*-linux-*",
        "host/target-linux-*", "nsight-compute*/host/target-linux-*", "nsight-compute/*/host/target-linux-*",
        "nsight-compute*", "nsight-compute/*", "NVIDIA-Nsight-Compute*"}) {
    for (const fs::path root : roots) addMatches(paths, root / folder / name);
  }
  return paths;
}

}  // namespace

fs::path findNsight(const std::string& name) {
  std::vector<std::string> candidates = usualPlaces(name);
  if (const Json stored = settings().value(name, Json()); stored.is_string())
    candidates.insert(candidates.begin(), stored);
  return findProgram(candidates);
}

fs::path findNsys() {
  const std::string chosen = variable("KERNELSCOPE_NSYS");
  return chosen.empty() ? findNsight("nsys") : findProgram({chosen});
}

fs::path findNsysUi() {
  std::vector<std::string> candidates = usualPlaces("nsys-ui");
  std::error_code ignored;
  if (const fs::path nsys = fs::canonical(findNsys(), ignored); !nsys.empty()) {
    candidates.push_back(nsys.parent_path() / "nsys-ui");
    addMatches(candidates, nsys.parent_path().parent_path() / "host-linux-*/nsys-ui");
  }
  return findProgram(candidates);
}

void rememberNsight(const std::string& name, const fs::path& program) {
  Json all = settings();
  all[name] = program.string();
  std::error_code reportedByTheWrite;
  fs::create_directories(settingsFile().parent_path(), reportedByTheWrite);
  writeAtomically(settingsFile(), dump(all, 2) + "\n");
}

std::string howToGetNsys() {
  if (!variable("KERNELSCOPE_NSYS").empty())
    return "KERNELSCOPE_NSYS names no program; set it to the nsys of Nsight Systems, or unset it.";
  return "No nsys was found. Install NVIDIA's Nsight Systems, or Nsight Compute, which has one inside "
         "(conda-forge's "
         "nsight-compute will do); then put it on PATH, or name it in KERNELSCOPE_NSYS or in the window's "
         "File menu.";
}

std::vector<std::string> trimmedEnvironment() {
  std::vector<std::string> kept;
  for (const char* name : kKeptVariables) {
    if (const char* value = std::getenv(name)) kept.push_back(std::string(name) + "=" + value);
  }
  return kept;
}

Argv recordingCommand(const fs::path& nsys, const fs::path& report) {
  return {nsys,
          "profile",
          "--trace=cuda,nvtx",
          "--cuda-graph-trace=node",
          "--sample=none",
          "--cpuctxsw=none",
          "--output=" + report.string()};
}

void exportWithNsys(const fs::path& nsys, const fs::path& report, const fs::path& exported,
                    const std::function<void()>& waiting) {
  const Completed done = runToCompletion({nsys, "export", "--type=sqlite", "--quiet=true",
                                          "--output=" + exported.string(), fs::absolute(report)},
                                         {}, waiting);
  std::error_code ignored;
  if (!done.succeeded() || !fs::exists(exported, ignored))
    throw InputError("nsys cannot export it, so it is cut short, damaged, or from a later Nsight Systems. " +
                     nsys.string() + " says:\n" + done.output.substr(0, 600));
}

}  // namespace ks
