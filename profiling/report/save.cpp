#include "profiling/report/save.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/error.h"
#include "profiling/base/files.h"
#include "profiling/base/process.h"
#include "profiling/base/text.h"
#include "profiling/pictures/kinds.h"
#include "profiling/report/destination.h"
#include "profiling/report/flat_pictures.h"
#include "profiling/report/writers.h"
#include "profiling/supervisor/results.h"

namespace ks {
namespace {

std::string formatOf(const ReportOrder& order) {
  const std::string ending = lowerCase(order.file.extension().string());
  if (std::ranges::count(Argv{".html", ".pdf", ".csv", ".json", ".md"}, ending) == 0)
    throw InputError(
        fmt::format("a report is a .html, .pdf, .csv, .json or .md file, not '{}'", order.file.string()));
  if (order.samples && ending != ".csv")
    throw InputError("--samples goes with a .csv file; a .json report always has them");
  for (const auto& source : {order.results, order.before}) requireExportable(order.file, source);
  return ending;
}

}  // namespace

void writeReport(const ReportOrder& order, const Illustrator& illustrate,
                 const std::function<std::string(const Report&)>& toPdf) {
  const std::string format = formatOf(order);
  const Run run = loadResults(order.results);
  const Report report = order.before.empty()
                            ? reportOn(run, format == ".html" || format == ".pdf" ? illustrate : nullptr)
                            : reportOn(loadResults(order.before), run, order.threshold);
  std::string bytes;
  if (format == ".html") bytes = toHtml(report);
  if (format == ".pdf") bytes = toPdf(report);
  if (format == ".csv") bytes = toCsv(order.samples ? report.samples : report.summary);
  if (format == ".json") bytes = report.json + "\n";
  if (format == ".md") bytes = toMarkdown(report);
  writeAtomically(order.file, bytes);
}

void saveReport(const ReportOrder& order, const std::function<void()>& waiting) {
  const std::string format = formatOf(order);
  const Run run = loadResults(order.results);
  const auto window = findProgram({siblingProgram("kernelscope-gui")});
  const bool hasClouds = order.before.empty() && std::ranges::any_of(run.cases, [&](const Case& row) {
                           return has3dPicture(run, row);
                         });
  if (format == ".pdf" && window.empty())
    throw MachineError(
        "this build has no window, whose Qt writes PDF; write .html and print that, or copy the run to a "
        "machine with the window");
  if (format == ".pdf" || (format == ".html" && hasClouds && !window.empty())) {
    const Completed done =
        runToCompletion({window, "--report=" + order.file.string(), "--before=" + order.before.string(),
                         fmt::format("--threshold={}", order.threshold), "--", order.results},
                        {}, waiting);
    if (done.succeeded()) return;
    constexpr std::string_view kPrefix = "kernelscope: ";
    const auto said = done.output.rfind(kPrefix);
    const std::string reason =
        said == std::string::npos
            ? fmt::format("kernelscope-gui ended with status {}. {}", done.code, done.output)
            : done.output.substr(said + kPrefix.size());
    // A page can do without the window.
    if (format == ".pdf") throw MachineError(reason.substr(0, reason.find_last_not_of("\n ") + 1));
  }
  writeReport(order, flatPicturesOf, {});
}

}  // namespace ks
