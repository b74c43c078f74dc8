// What is installed on this machine, with no opinion on it.
#pragma once

#include <optional>

#include "profiling/model/request.h"

namespace ks::doctor {

/// A program that was looked for and asked something.
struct Tool {
  std::string path{};     ///< blank if there is none
  std::string version{};  ///< or whatever else it answered
  std::string failure{};  ///< what it printed, if it failed
};

struct Gpu {
  std::string name;
  int capability = 0;  ///< 90 for sm_90; 0 if the driver does not say
};

struct Torch {
  std::string version{};  ///< blank if there is none
  std::string cuda{};     ///< "13" or "13.0"; blank in a build for the CPU
  std::optional<bool> newAbi{};
};

/// The Python in which the worker runs Python kernels.
struct WorkerPython {
  Tool tool{};  ///< its failure is the worker's one line: the cause, a semicolon, and what mends it
  std::string torch{}, triton{};  ///< versions; blank if there is none
  std::string cCompiler{};        ///< that Triton would start; blank if there is none
  bool hasHeaders = false;        ///< Python.h
};

struct Survey {
  Tool driver;  ///< nvidia-smi, with the driver's version
  std::vector<Gpu> gpus;
  Tool nvcc, compiler, ninja, python, nsys, ncu;
  Tool pytorchNvcc;  ///< the one that PyTorch would build an extension with
  Tool window;       ///< kernelscope-gui, with OpenGL's renderer
  Tool worker;
  WorkerPython workerPython;
  bool areCountersDenied = false;  ///< by the driver, to this user
  /// What nvcc said, if it could not compile a small kernel with that compiler.
  std::string kernelFailure;
  std::vector<int> nvccArchitectures;
  std::optional<bool> compilerNewAbi;
  Torch libtorch, pytorch;
  std::string whyNoGpu;  ///< the worker's word
  /// The CUDA versions of this build's toolkit and of the driver, such as "13.2"; blank if the worker does
  /// not say.
  std::string toolkitCuda, driverCuda;
  /// Of this build: CUDA's major version, or 0; and as CMake has them, such as "80-real" and "90".
  int builtCuda = 0;
  std::vector<std::string> builtArchitectures;
};

/// Takes some seconds. A program that hangs is ended, and counts as failed. `python` is that of --python.
Survey surveyMachine(const std::string& python = "");

}  // namespace ks::doctor
