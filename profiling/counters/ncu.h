// Finding and starting the programs of Nsight Compute.
#pragma once

#include "profiling/base/process.h"

namespace ks {

/// A call with more launches has only the first of each kernel profiled, and at most so many kernels.
inline constexpr int kMaxProfiledLaunches = 16;

/// $KERNELSCOPE_NCU alone, if it is set. Otherwise as findNsight() looks. Blank if there is none.
std::filesystem::path findNcu();
std::filesystem::path findNcuUi();
std::string howToGetNcu();
std::string howToAllowCounters();

/// Whether the driver keeps the counters from this process. `parameters` is the text of
/// /proc/driver/nvidia/params, and `status` that of /proc/self/status.
bool areCountersDenied(std::string_view parameters, std::string_view status);

/// What comes before the program to profile, which must call cudaProfilerStart and cudaProfilerStop round one
/// call of so many launches.
Argv profilingCommand(const std::filesystem::path& ncu, const std::filesystem::path& report, int launches);
/// The cause and its remedy, from what ncu printed.
std::string whyNoCounters(const std::filesystem::path& ncu, std::string_view log);

}  // namespace ks
