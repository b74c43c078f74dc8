// From results on disk to a report on disk. The file appears whole, or the one before it stays.
#pragma once

#include "profiling/analysis/trace_comparison.h"
#include "profiling/report/report.h"

namespace ks {

struct ReportOrder {
  std::filesystem::path results;
  std::filesystem::path file;      ///< its ending chooses the format
  std::filesystem::path before{};  ///< if given, the report is on what changed since then
  double threshold = kDefaultThreshold;
  bool samples = false;               ///< a CSV file gets the raw samples, not the summary
  std::optional<StepCounts> steps{};  ///< of two traces
  std::filesystem::path baseline{};   ///< a run that the report on `results` sets its times against
  std::string base{kReference};       ///< the variant that speed-ups are taken over
  std::string upAxis = "+z";          ///< of the clouds that are drawn in 3D
};

/// Hands PDF and 3D pictures to kernelscope-gui, where there is one. `waiting` is called meanwhile, and may
/// throw to end it. Throws InputError or MachineError.
void saveReport(const ReportOrder& order, const std::function<void()>& waiting = {});
/// Likewise, for an order whose two traces have been compared already.
void saveReport(const ReportOrder& order, const TraceComparison& comparison,
                const std::function<void()>& waiting = {});

/// In this process.
void writeReport(const ReportOrder& order, const Illustrator& illustrate,
                 const std::function<std::string(const Report&)>& toPdf);

}  // namespace ks
