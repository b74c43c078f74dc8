// What the reports on a run and on a comparison share.
#pragma once

#include "profiling/report/report.h"

namespace ks {

/// "fps, samples=512", or the workload.
std::string titleOfProblem(const Run& run, const Case& row);
std::string firstLine(const std::string& text);
/// Does nothing for a table without rows.
void addTable(Report::Section& section, Table table);
/// Does nothing for blank text.
void addText(Report::Section& section, const std::string& text, Tone tone = Tone::Plain);
/// The name of its folder.
std::string nameOf(const Run& run);
/// When, where and on what it ran.
Table machineOf(const Run& run);
/// One row for each of a list of objects, with the values at these keys.
Table flattened(const Json& objects, const std::vector<std::string>& keys);

}  // namespace ks
