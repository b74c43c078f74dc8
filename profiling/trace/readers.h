// Every way into a trace. None writes to the file, or reads the environment that it may hold. They throw
// InputError for a cut or foreign file, and MachineError where the machine lacks nsys or SQLite.
#pragma once

#include "profiling/io/source.h"
#include "profiling/model/run_folder.h"
#include "profiling/trace/trace.h"

namespace ks {

/// By its name alone.
bool isTraceFile(const std::filesystem::path& path);
/// By its first bytes alone.
bool beginsAsTrace(const std::filesystem::path& path);
/// A file, told by its content, or a run folder.
Trace loadTrace(const std::filesystem::path& path, const Progress& progress = {});

Trace readNsysExport(const std::filesystem::path& path, const Progress& progress);
/// Gzipped or not.
Trace readChromeJson(const std::filesystem::path& path, const Progress& progress);

/// What nsys recorded of a run; blank if it did not.
std::filesystem::path recordingOf(const Run& run);
/// From the worker's own ranges and its CUPTI pass.
Trace traceOfRun(const Run& run);

}  // namespace ks
