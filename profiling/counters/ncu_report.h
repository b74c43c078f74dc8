// Reads a report of Nsight Compute's, through `ncu --import`, which needs no GPU.
#pragma once

#include <filesystem>
#include <functional>

#include "profiling/model/listing.h"
#include "profiling/model/machine.h"

namespace ks {

/// What ncu prints as CSV, in base units and with mangled names.
struct NcuPages {
  std::string raw;         ///< --page raw
  std::string sass;        ///< --page source --print-source sass
  std::string correlated;  ///< --page source --print-source cuda,sass
  std::string cuda;        ///< --page source --print-source cuda
};

struct NcuReport {
  DeviceInfo device;
  KernelProfile profile;  ///< with a kernel for each launch
};

bool isNcuReport(const std::filesystem::path& path);

/// Throws InputError if the pages have no kernel.
NcuReport parseNcuPages(const NcuPages& pages);
/// Throws MachineError without an ncu, and InputError if it cannot read the file. `waiting` is called often,
/// and may throw to end it.
NcuReport readNcuReport(const std::filesystem::path& path, const std::function<void()>& waiting = {});

}  // namespace ks
