#include "app/doctor/checks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "app/doctor/build_log.h"
#include "profiling/base/text.h"
#include "profiling/counters/ncu.h"
#include "profiling/trace/nsys.h"

namespace ks::doctor {
namespace {

using enum Finding::Status;
using fmt::format;

constexpr int kOldestCapability = 75;

int leadingNumber(std::string_view text) {
  int number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

int oldestDriverFor(int cuda) { return cuda >= 13 ? 580 : cuda == 12 ? 525 : 450; }

std::string described(const Tool& tool) {
  return tool.version.empty() ? tool.path : format("{}, {}", tool.version, tool.path);
}

std::string described(const Torch& torch) {
  return format("{}, {}{}", torch.version, torch.cuda.empty() ? "for the CPU" : "for CUDA " + torch.cuda,
                !torch.newAbi   ? ""
                : *torch.newAbi ? ", C++11 ABI"
                                : ", old C++ ABI");
}

// What a program printed is read as a build's log is.
Finding failed(const char* check, const std::string& found, const std::string& output,
               const std::string& fix) {
  const Findings causes = diagnoseLog(output);
  if (causes.empty()) return {check, Problem, found, output.substr(0, output.find('\n')), fix};
  const Finding& first = causes.front();
  if (first.check == "unknown") return {check, Problem, found, first.found, fix};
  return {check, Problem, found, format("{} ({})", first.cause, first.found), first.fix};
}

Finding plain(const char* check, const Tool& tool, const char* without, const std::string& fix) {
  if (tool.path.empty()) return {check, Absent, "not found", without, fix};
  if (!tool.failure.empty()) return failed(check, described(tool), tool.failure, fix);
  return {check, Ok, described(tool)};
}

Finding driver(const Survey& survey) {
  const Tool& tool = survey.driver;
  if (tool.path.empty())
    return {
        "driver", Absent, "not found", "There is no nvidia-smi, so CUDA rows are skipped.",
        "Install NVIDIA's driver (in a container, pass --gpus all), or use a remote GPU with --launcher."};
  if (tool.failure.find("version mismatch") != std::string::npos)
    return {"driver", Problem, tool.path,
            "The driver was updated, and the old kernel module is still loaded.", "Restart the machine."};
  if (!tool.failure.empty())
    return failed("driver", tool.path, tool.failure,
                  "Load the module with `modprobe nvidia`, or install the driver again for this kernel.");
  const int release = leadingNumber(tool.version), needed = oldestDriverFor(survey.builtCuda);
  if (survey.builtCuda == 0 || release >= needed) return {"driver", Ok, tool.version};
  return {"driver", Problem, tool.version,
          format("This build is for CUDA {}, which needs driver {}.", survey.builtCuda, needed),
          release >= oldestDriverFor(12)
              ? "Update the driver, or build with KERNELSCOPE_FLAVOR=cuda12 packaging/run."
              : "Update the driver."};
}

Finding gpu(const Survey& survey) {
  if (survey.gpus.empty())
    return {"gpu", Absent, "none", "Only the reference and the CPU kernels run here.",
            "Use a remote GPU with --launcher, or open runs that were made on one."};
  std::vector<std::string> names;
  names.reserve(survey.gpus.size());
  for (const Gpu& each : survey.gpus)
    names.push_back(each.capability == 0 ? each.name : format("{} (sm_{})", each.name, each.capability));
  const std::string found = format("{}", fmt::join(names, ", "));
  const auto isOld = [](const Gpu& each) {
    return each.capability > 0 && each.capability < kOldestCapability;
  };
  if (std::ranges::all_of(survey.gpus, isOld))
    return {"gpu", Problem, found, "The kernels need Turing (sm_75) or later.",
            "Use a newer GPU, with --launcher."};
  if (survey.builtCuda == 0 || survey.whyNoGpu.empty()) return {"gpu", Ok, found};
  return {"gpu", Problem, found, format("The worker cannot use it: {}.", survey.whyNoGpu),
          "Mend the driver if that has a problem, and check CUDA_VISIBLE_DEVICES."};
}

// "90a" is for that GPU alone.
bool isSpecific(const std::string& architecture) {
  return architecture.substr(0, architecture.find('-')).ends_with('a');
}

// Machine code runs on later GPUs of its generation, but a Jetson's only on that. CMake's words "all" and
// "native" have no number.
bool hasMachineCodeFor(const std::string& architecture, int capability) {
  const int built = leadingNumber(architecture);
  const auto isJetson = [](int capability) { return capability == 87 || capability == 110; };
  if (architecture.ends_with("-virtual")) return false;
  if (built == capability || built == 0) return true;
  return built < capability && built / 10 == capability / 10 && !isSpecific(architecture) &&
         !isJetson(built) && !isJetson(capability);
}

bool hasPtxFor(const std::string& architecture, int capability) {
  const int built = leadingNumber(architecture);
  return !architecture.ends_with("-real") &&
         (isSpecific(architecture) ? built == capability : built <= capability);
}

// A driver runs the machine code of any toolkit of its major version, but compiles no PTX from a newer one.
bool driverCompilesPtx(const Survey& survey) {
  const auto numbers = [](std::string_view version) {
    return std::pair(leadingNumber(version), leadingNumber(version.substr(version.find('.') + 1)));
  };
  return !survey.driverCuda.empty() && numbers(survey.driverCuda) >= numbers(survey.toolkitCuda);
}

Finding architectures(const Survey& survey) {
  if (survey.builtCuda == 0)
    return {"architectures", survey.gpus.empty() ? Absent : Problem, "none",
            "This build has no CUDA kernels.",
            "Build with packaging/run on a machine with a GPU, or with KERNELSCOPE_FLAVOR=cuda."};
  const std::string found =
      format("{}, with CUDA {}", fmt::join(survey.builtArchitectures, " "), survey.builtCuda);
  for (const auto& [name, capability] : survey.gpus) {
    const auto any = [&](auto suits) {
      return std::ranges::any_of(survey.builtArchitectures,
                                 [&](const auto& built) { return suits(built, capability); });
    };
    if (capability < kOldestCapability || any(hasMachineCodeFor)) continue;
    const std::string fix = format("Delete the build folder, and build with TORCH_CUDA_ARCH_LIST={}.{}.",
                                   capability / 10, capability % 10);
    if (!any(hasPtxFor))
      return {"architectures", Problem, found,
              format("None of these runs on the {}, which is sm_{}.", name, capability), fix};
    if (!driverCompilesPtx(survey))
      return {"architectures", Problem, found,
              format("There is only PTX for the {}, which is sm_{}, and a driver refuses PTX from a newer "
                     "CUDA than its own. This build's is {}, and the driver's is {}.",
                     name, capability, survey.toolkitCuda.empty() ? "unknown" : survey.toolkitCuda,
                     survey.driverCuda.empty() ? "unknown" : survey.driverCuda),
              fix + " Or update the driver."};
  }
  return {"architectures", Ok, found};
}

Finding nvcc(const Survey& survey) {
  Finding finding = plain("nvcc", survey.nvcc, "Your own .cu files cannot be compiled here.",
                          "Install the CUDA toolkit, and put nvcc on PATH or name it in KERNELSCOPE_NVCC.");
  if (finding.status != Ok) return finding;
  if (survey.builtCuda != 0 && leadingNumber(survey.nvcc.version) != survey.builtCuda)
    return {"nvcc", Problem, finding.found,
            format("The worker runs on CUDA {}, so kernels from this nvcc would load a second runtime.",
                   survey.builtCuda),
            format("Name an nvcc of CUDA {} in KERNELSCOPE_NVCC.", survey.builtCuda)};
  const auto& known = survey.nvccArchitectures;
  for (const auto& [name, capability] : survey.gpus) {
    if (capability >= kOldestCapability && !known.empty() && std::ranges::count(known, capability) == 0)
      return {"nvcc", Problem, finding.found,
              format("It cannot compile for the {}, which is sm_{}.", name, capability),
              "Install a newer CUDA toolkit."};
  }
  return finding;
}

Finding compiler(const Survey& survey) {
  const std::string fix =
      "Install g++ 12 or later, in a version that nvcc supports, and name it in KERNELSCOPE_CXX.";
  Finding finding = plain("compiler", survey.compiler, "Your own kernels cannot be compiled here.", fix);
  if (finding.status != Ok || survey.kernelFailure.empty()) return finding;
  finding = failed("compiler", finding.found, survey.kernelFailure, fix);
  return {"compiler", Problem, finding.found, "nvcc cannot compile a kernel with it. " + finding.cause, fix};
}

bool abisDiffer(const Survey& survey, const Torch& torch) {
  return survey.compilerNewAbi && torch.newAbi && *survey.compilerNewAbi != *torch.newAbi;
}

Finding otherAbi(const char* check, const Torch& torch) {
  return {
      check, Problem, described(torch),
      "The compiler uses the other C++ string ABI by default, which leads to undefined symbols.",
      format("Compile with -D_GLIBCXX_USE_CXX11_ABI={:d}, or use PyTorch 2.7 or later with a current g++.",
             torch.newAbi.value_or(true))};
}

Finding libtorch(const Survey& survey) {
  const Torch& torch = survey.libtorch;
  if (!survey.worker.failure.empty())
    return failed("libtorch", "the worker does not start", survey.worker.failure,
                  "Build KernelScope again, against the libtorch that is installed now.");
  if (abisDiffer(survey, torch)) return otherAbi("libtorch", torch);
  if (survey.builtCuda != 0 && !torch.cuda.empty() && leadingNumber(torch.cuda) != survey.builtCuda)
    return {"libtorch", Problem, described(torch),
            format("The kernels were built with CUDA {}.", survey.builtCuda),
            format("Build KernelScope again, with an nvcc of CUDA {}.", torch.cuda)};
  return {"libtorch", Ok, described(torch)};
}

Finding pytorch(const Survey& survey) {
  const Torch& torch = survey.pytorch;
  if (!survey.python.failure.empty())
    return failed("pytorch", survey.python.path, survey.python.failure, "Install torch again.");
  if (torch.version.empty())
    return {"pytorch", Absent, survey.python.path.empty() ? "no python3" : "not in " + survey.python.path,
            "Only the Python package needs it.",
            "To check your model's environment, activate it and run this again."};
  const auto problem = [&](const std::string& cause, const std::string& fix) {
    return Finding{"pytorch", Problem, described(torch), cause, fix};
  };
  const int cuda = leadingNumber(torch.cuda);
  if (cuda == 0 && !survey.gpus.empty())
    return problem("It cannot use the GPU.", "Install a torch that is built with CUDA.");
  if (cuda != 0 && !survey.driver.version.empty() &&
      leadingNumber(survey.driver.version) < oldestDriverFor(cuda))
    return problem(format("CUDA {} needs driver {}.", cuda, oldestDriverFor(cuda)),
                   "Update the driver, or install a torch for an older CUDA.");
  if (const Tool& its = survey.pytorchNvcc;
      cuda != 0 && !its.version.empty() && leadingNumber(its.version) != cuda)
    return problem(format("It would build extensions with {}, which is CUDA {}.", its.path, its.version),
                   format("Set CUDA_HOME to a toolkit of CUDA {}, or install a torch for CUDA {}.",
                          torch.cuda, its.version));
  if (abisDiffer(survey, torch)) return otherAbi("pytorch", torch);
  return {"pytorch", Ok, described(torch)};
}

Finding python(const Survey& survey) {
  const auto& [tool, torch, triton, cCompiler, hasHeaders] = survey.workerPython;
  if (!tool.failure.empty()) {
    const auto split = tool.failure.rfind("; ");
    if (split == std::string::npos)
      return failed("python", "the worker does not start in it", tool.failure, "Install KernelScope again.");
    // A build against a libtorch alone lacks only this feature.
    const bool hasNone = tool.failure.find("that no Python has") != std::string::npos;
    std::string fix = tool.failure.substr(split + 2);
    if (!fix.empty()) fix[0] = static_cast<char>(std::toupper(fix[0]));
    return {"python", hasNone ? Absent : Problem, tool.path.empty() ? "none fits" : tool.path,
            format("Python kernels cannot run: {}.", tool.failure.substr(0, split)), fix};
  }
  const std::string found = format("{}, with PyTorch {} and {}", described(tool), torch,
                                   triton.empty() ? "no Triton" : "Triton " + triton);
  if (cCompiler.empty())
    return {"python", Absent, found, "There is no C compiler, which Triton needs for its launchers.",
            "Install gcc, or name a compiler in CC."};
  if (!hasHeaders)
    return {"python", Absent, found,
            "There is no Python.h, which Triton, torch.compile and load_inline need.",
            "Install Python's headers: on Debian and Ubuntu, python3-dev."};
  if (triton.empty() && !survey.gpus.empty())
    return {"python", Absent, found, "Triton kernels, and torch.compile on a GPU, cannot run.",
            format("Run: {} -m pip install triton", forShell({tool.path}))};
  return {"python", Ok, found};
}

Finding openGl(const Tool& window) {
  if (window.path.empty())
    return {"opengl", Absent, "not needed", "This build has no window.",
            "Copy run folders to a machine that has one, or build with Qt 6, VTK and Qwt."};
  if (window.failure.empty()) return {"opengl", Ok, window.version};
  if (window.failure.find("need OpenGL") == std::string::npos)
    return failed("opengl", "the window does not start", window.failure,
                  "Build or install KernelScope again.");
  return {"opengl", Absent, "none", "There is no OpenGL 3.2 through X or EGL, so the window has no pictures.",
          "Install Mesa: on Debian and Ubuntu, libegl1, libgl1-mesa-dri and libglx-mesa0."};
}

Finding counters(const Survey& survey) {
  if (survey.gpus.empty())
    return {"counters", Absent, "no GPU", "--ncu has nothing to profile here.",
            "Use a remote GPU with --launcher."};
  if (!survey.areCountersDenied) return {"counters", Ok, "the driver allows them to this user"};
  return {"counters", Absent, "the driver allows them only to administrators",
          "ncu fails with ERR_NVGPUCTRPERM, so --ncu gives only what needs no counters.",
          howToAllowCounters()};
}

}  // namespace

Findings checkMachine(const Survey& survey) {
  return {
      driver(survey),
      gpu(survey),
      architectures(survey),
      nvcc(survey),
      compiler(survey),
      plain("ninja", survey.ninja, "PyTorch builds extensions with it; KernelScope does not need it to run.",
            "pip install ninja"),
      libtorch(survey),
      python(survey),
      pytorch(survey),
      openGl(survey.window),
      plain("nsys", survey.nsys, "Traces cannot be recorded, nor .nsys-rep files opened.", howToGetNsys()),
      plain("ncu", survey.ncu, "--ncu collects no counters, and .ncu-rep files cannot be opened.",
            howToGetNcu()),
      counters(survey)};
}

}  // namespace ks::doctor
