#pragma once

#include <filesystem>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "kernels/api/spec.h"
#include "profiling/inputs/input.h"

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

/// What the user asked for, as typed.
struct Request {
  /// A parameter and its values; more than one makes a sweep.
  using Setting = std::pair<std::string, std::vector<std::string>>;

  std::vector<std::string> ops;
  /// At most one of each kind. The built-in sample stands in when there are none.
  std::vector<std::shared_ptr<const Input>> inputs;
  std::vector<Setting> settings;
  std::vector<std::string> variants;  ///< empty: all
  std::string device;                 ///< empty: the first GPU, or else the CPU
  double timeoutSeconds = 300;
  bool quick = false;
  bool keepFull = false;
  bool bench = false;
  std::vector<std::string> workloads;  ///< of a benchmark; empty: all
  std::filesystem::path out;
};

}  // namespace ks
