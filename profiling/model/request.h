#pragma once

#include <filesystem>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "kernels/core/spec.h"
#include "profiling/io/input.h"

namespace ks {

/// What a worker says of itself when it starts.
struct Catalogue {
  struct Device {
    std::string id;  ///< "cpu" or "cuda:N"
    std::string name;
  };

  std::vector<OpSpec> specs;
  std::vector<Device> devices;  ///< the default one first
  std::string whyNoGpu;
  Json machine;  ///< processors, driver, library versions and build, for run.json
};

/// Where and how the worker runs.
struct Placement {
  std::string launcher;   ///< such as "ssh host"; blank for this machine
  std::string worker;     ///< its path where it runs; blank for the usual places
  bool sanitize = false;  ///< under compute-sanitizer
};

/// What the user asked for, as typed.
struct Request {
  /// A parameter and its values; more than one makes a sweep.
  using Setting = std::pair<std::string, std::vector<std::string>>;

  std::vector<std::string> ops;      ///< names, or the folders of the user's own
  std::vector<std::string> kernels;  ///< the user's sources and libraries
  /// At most one of each kind. The built-in sample stands in when there are none.
  std::vector<std::shared_ptr<const Input>> inputs;
  std::vector<Setting> settings;
  std::vector<std::string> variants;  ///< empty: all
  std::string device;                 ///< empty: the first GPU, or else the CPU
  double timeoutSeconds = 300;
  bool quick = false;
  bool keepFull = false;
  bool edgeCases = true;  ///< for the user's kernels
  bool stress = false;    ///< the long set of them
  bool nsys = false;      ///< runs the cases once more, under Nsight Systems
  Placement placement;
  bool bench = false;
  std::vector<std::string> workloads;  ///< of a benchmark; empty: all
  std::filesystem::path out;
};

/// Whether `path` is the folder of a user's op, and not the name of a built-in one.
bool isOpFolder(const std::filesystem::path& path);

/// The words of the command that asks for the same, from any folder. A launcher's variables are left out.
std::vector<std::string> commandFor(const Request& request);

}  // namespace ks
