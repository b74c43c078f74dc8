#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "profiling/io/input.h"
#include "profiling/model/case.h"

namespace ks {

/// Where and how the worker runs.
struct Placement {
  std::string launcher;      ///< the remote command, such as "ssh host"; blank for this machine
  std::string worker;        ///< its path where it runs; blank for the usual places
  bool sanitize = false;     ///< under compute-sanitizer
  std::string python{};      ///< the interpreter that loads it; blank for the one that it was built with
  bool needsPython = false;  ///< a file of the user's is in Python
  /// The socket of a Python program that is itself the worker, as under `kernelscope.check`.
  std::string socket{};

  bool operator==(const Placement&) const = default;
};

/// Which arrays a run stores.
enum class Keep : std::uint8_t { None, Views, Full };
inline constexpr std::array kKeepNames{"none", "views", "full"};

/// The arguments of `run` or `bench`, as the user gave them. run.json keeps them.
struct RunArguments {
  /// A parameter or a kernel's constant, and its values. More than one value makes a sweep.
  using Setting = std::pair<std::string, std::vector<std::string>>;

  std::vector<std::string> ops;      ///< names of built-in ops, or the user's folders and problem files
  std::vector<std::string> kernels;  ///< the user's sources and libraries
  std::vector<InputLocation> inputLocations;
  std::vector<Setting> settings;
  std::vector<std::string> variants;  ///< empty: all
  DeviceId device;                    ///< unspecified: the first GPU, or else the CPU
  double timeoutSeconds = 300;
  bool quick = false;
  Keep keep = Keep::Views;
  bool edgeCases = true;      ///< for the user's kernels
  bool stress = false;        ///< the long set of edge cases
  double tolerance = 0;       ///< of the user's ops; 0 for each one's own
  bool backward = false;      ///< adds the gradients of each problem file
  bool isFromPython = false;  ///< it checks functions of a running program, so no command repeats it
  bool nsys = false;          ///< runs the cases once more, under Nsight Systems
  bool ncu = false;           ///< profiles cases under Nsight Compute
  /// Empty: the user's kernels and the variants that were named, or else all.
  std::vector<std::string> ncuVariants;
  Placement placement;
  bool bench = false;
  std::vector<std::string> workloads;  ///< of a benchmark; empty: all

  /// Null if the parameter or constant was not given.
  const std::vector<std::string>* valuesOf(const std::string& name) const;
};

/// The arguments, with their inputs loaded.
struct Request : RunArguments {
  /// At most one of each kind. The built-in sample is used when there are none.
  std::vector<std::shared_ptr<const Input>> inputs;
  std::filesystem::path out;
  /// The window starts it unasked, after a save or an edit. Only such a run is ever deleted.
  bool isAutomatic = false;

  /// The arguments that ask for the same from any folder.
  RunArguments portable() const;
};

/// From "NAME=VALUE", or for a sweep "NAME=A,B,C". Throws InputError.
RunArguments::Setting parseSetting(const std::string& text, bool isSweep);

/// Whether `path` is the folder of a user's op, and not the name of a built-in one.
bool isOpFolder(const std::filesystem::path& path);
inline bool namesProblemFile(const std::filesystem::path& op) {
  return op.extension() == ".py" && !isOpFolder(op);
}

/// The arguments that run one case beside its reference. `op` is the op's name, or its folder.
RunArguments narrowedTo(RunArguments arguments, const std::string& op, const Case& row);

/// The one place that writes a command line. Variables that the remote command sets are left out. It is
/// empty for a run that no command repeats.
Argv commandFor(const RunArguments& arguments);

Json toJson(const RunArguments& arguments);
void fromJson(const Json& json, RunArguments& arguments);

}  // namespace ks
