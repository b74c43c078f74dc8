// Finding and starting the programs of Nsight Systems.
#pragma once

#include <functional>

#include "profiling/base/process.h"

namespace ks {

/// In a run folder.
inline constexpr const char* kNsysReport = "trace.nsys-rep";
inline constexpr const char* kNsysExport = "trace.sqlite";

/// The program of that name in the setting, on PATH, or in the folders of CUDA, Nsight Systems and Nsight
/// Compute. Blank if there is none.
std::filesystem::path findNsight(const std::string& name);
/// $KERNELSCOPE_NSYS alone, if it is set.
std::filesystem::path findNsys();
std::filesystem::path findNsysUi();
/// Stores the setting, which the window and the command line share.
void rememberNsight(const std::string& name, const std::filesystem::path& program);
std::string howToGetNsys();

/// Only the variables that CUDA, libtorch and the worker need, since a trace keeps all that it is given.
std::vector<std::string> trimmedEnvironment();
/// What comes before the program to record.
Argv recordingCommand(const std::filesystem::path& nsys, const std::filesystem::path& report);
/// Throws InputError if nsys cannot read the report. `waiting` is called often, and may throw to end it.
void exportWithNsys(const std::filesystem::path& nsys, const std::filesystem::path& report,
                    const std::filesystem::path& exported, const std::function<void()>& waiting = {});

}  // namespace ks
