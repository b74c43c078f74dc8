#include "profiling/report/save.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "kernels/core/error.h"
#include "profiling/base/files.h"
#include "profiling/base/process.h"
#include "profiling/base/text.h"
#include "profiling/pictures/kinds.h"
#include "profiling/report/destination.h"
#include "profiling/report/flat_pictures.h"
#include "profiling/report/trace_tables.h"
#include "profiling/report/writers.h"
#include "profiling/supervisor/results.h"
#include "profiling/trace/readers.h"

namespace ks {
namespace {

std::string formatOf(const ReportOrder& order) {
  const std::string ending = lowerCase(order.file.extension().string());
  if (std::ranges::count(Argv{".html", ".pdf", ".csv", ".json", ".md"}, ending) == 0)
    throw InputError(
        fmt::format("a report is a .html, .pdf, .csv, .json or .md file, not '{}'", order.file.string()));
  if (order.samples && ending != ".csv")
    throw InputError("--samples goes with a .csv file; a .json report always has them");
  if ((ending == ".csv" || ending == ".json") && (!order.baseline.empty() || order.base != kReference))
    throw InputError(
        "--baseline and --speedup-over go with a .html, .pdf or .md report; `compare` writes a comparison as "
        ".csv or .json");
  for (const auto& source : {order.results, order.before, order.baseline})
    requireExportable(order.file, source);
  return ending;
}

void writeInFormat(const ReportOrder& order, const std::string& format, const Report& report,
                   const std::function<std::string(const Report&)>& toPdf) {
  std::string bytes;
  if (format == ".html") bytes = toHtml(report);
  if (format == ".pdf") bytes = toPdf(report);
  if (format == ".csv") bytes = toCsv(order.samples ? report.samples : report.summary);
  if (format == ".json") bytes = report.json + "\n";
  if (format == ".md") bytes = toMarkdown(report);
  writeAtomically(order.file, bytes);
}

std::optional<Run> baselineOf(const ReportOrder& order) {
  return order.baseline.empty() ? std::nullopt : std::optional(loadResults(order.baseline));
}

void requireVariant(const Run& run, const std::string& variant) {
  std::set<std::string> variants;
  for (const Case& row : run.cases) variants.insert(row.variant);
  if (variant != kReference && !variants.contains(variant))
    throw InputError(
        fmt::format("the run has no variant '{}'; choose from {}", variant, fmt::join(variants, ", ")));
}

// Returns whether the window wrote it. A page can do without the window, so it throws only for a PDF.
bool writeByWindow(const ReportOrder& order, const std::string& format,
                   const std::function<void()>& waiting) {
  const auto window = findProgram({siblingProgram("kernelscope-gui")});
  if (window.empty()) {
    if (format != ".pdf") return false;
    throw MachineError(
        "this build has no window, whose Qt writes PDF; write .html and print that, or copy the run to a "
        "machine with the window");
  }
  const std::string steps = order.steps ? fmt::format("{},{}", order.steps->before, order.steps->after) : "";
  const Completed done =
      runToCompletion({window, "--report=" + order.file.string(), "--before=" + order.before.string(),
                       fmt::format("--threshold={}", order.threshold), "--steps=" + steps,
                       "--baseline=" + order.baseline.string(), "--speedup-over=" + order.base,
                       "--up-axis=" + order.upAxis, "--", order.results},
                      {}, waiting);
  if (done.succeeded() || format != ".pdf") return done.succeeded();
  constexpr std::string_view kPrefix = "kernelscope: ";
  const auto said = done.output.rfind(kPrefix);
  const std::string reason =
      said == std::string::npos
          ? fmt::format("kernelscope-gui ended with status {}. {}", done.code, done.output)
          : done.output.substr(said + kPrefix.size());
  throw MachineError(reason.substr(0, reason.find_last_not_of("\n ") + 1));
}

}  // namespace

void writeReport(const ReportOrder& order, const Illustrator& illustrate,
                 const std::function<std::string(const Report&)>& toPdf) {
  const std::string format = formatOf(order);
  if (!order.before.empty() && areTraces(order.before, order.results)) {
    const TraceTotals before(loadTrace(order.before));
    const TraceTotals after(loadTrace(order.results));
    return writeInFormat(order, format, reportOn(compareTraces(before, after, order.steps)), toPdf);
  }
  const Run run = loadResults(order.results);
  if (!order.before.empty())
    return writeInFormat(order, format, reportOn(loadResults(order.before), run, order.threshold), toPdf);
  if (format == ".csv" || format == ".json")
    return writeInFormat(order, format, dataOf(run, order.samples), toPdf);
  const auto baseline = baselineOf(order);
  const ReportOptions options{format == ".md" ? nullptr : illustrate, baseline ? &*baseline : nullptr,
                              order.base};
  writeInFormat(order, format, reportOn(run, options), toPdf);
}

void saveReport(const ReportOrder& order, const std::function<void()>& waiting) {
  const std::string format = formatOf(order);
  const Run run = loadResults(order.results);
  // Bad input is refused here, where the exit code is ours to give.
  requireVariant(run, order.base);
  baselineOf(order);
  const bool hasClouds = order.before.empty() && std::ranges::any_of(run.cases, [&](const Case& row) {
                           return has3dPicture(run, row);
                         });
  if ((format == ".pdf" || (format == ".html" && hasClouds)) && writeByWindow(order, format, waiting)) return;
  writeReport(order, flatPicturesOf, {});
}

void saveReport(const ReportOrder& order, const TraceComparison& comparison,
                const std::function<void()>& waiting) {
  const std::string format = formatOf(order);
  if (format == ".pdf") {
    writeByWindow(order, format, waiting);
  } else {
    writeInFormat(order, format, reportOn(comparison), {});
  }
}

}  // namespace ks
