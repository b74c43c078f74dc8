#include "app/cli/print_diagnosis.h"

#include <fmt/format.h>

#include "app/cli/table.h"
#include "profiling/base/json_fields.h"
#include "profiling/model/diagnosis_text.h"
#include "profiling/report/counter_tables.h"
#include "profiling/trace/kernel_name.h"

namespace ks::cli {

void printDiagnosis(const Run& run, const Case& row, bool withCounters) {
  if (!row.counters) return;
  fmt::print("\n  {}\n", row.variant);
  if (row.diagnosis.empty()) fmt::print("    Without hardware counters, no flaw shows.\n");
  int rank = 0;
  for (const Bottleneck& bottleneck : row.diagnosis) {
    const auto [headline, evidence, advice] = describe(bottleneck);
    fmt::print("    {}. {}\n", ++rank, headline);
    for (const std::string& text : {evidence, advice}) printWrapped("", text, 0);
  }
  const bool listsKernels = row.counters->kernels.size() > 1 || !row.counters->isMeasured;
  for (const Table& table : {hotLineTable(row), listsKernels ? kernelCounterTable(row) : Table(),
                             withCounters ? counterTable({run, row}) : Table()}) {
    if (!table.rows.empty()) fmt::print("\n");
    printTable(table, 4);
  }
}

void printNcuReport(const Run& run, bool asJson) {
  const std::string& device = run.manifest.machine.devices.at(0).name;
  if (!asJson) {
    fmt::print("{}\n  {} launch{} on {}\n", run.folder.filename().string(), run.cases.size(),
               run.cases.size() == 1 ? "" : "es", device);
    for (const Case& row : run.cases) printDiagnosis(run, row, true);
    return;
  }
  Json kernels = Json::array();
  for (const Case& row : run.cases) {
    const CaseCounters counters = row.counters.value_or(CaseCounters());
    const KernelCounters& kernel = counters.kernels.at(0);
    Json& json = kernels.emplace_back(toJson(kernel));
    json.erase("launches");
    json.update({{"name", kernelFunctionName(kernel.name)},
                 {"full_name", kernel.name},
                 {"diagnosis", encodeJson(row.diagnosis)},
                 {"hot_lines", toJson(counters).at("hot_lines")}});
    for (const char* key : {"duration_ns", "registers"}) {
      if (json.at(key).is_number()) json[key] = std::llround(json.at(key).get<double>());
    }
  }
  fmt::print("{}\n", dump({{"kind", "ncu_report"},
                           {"name", run.folder.filename().string()},
                           {"device_name", device},
                           {"kernels", kernels}},
                          2));
}

}  // namespace ks::cli
