#include "app/cli/print_cliffs.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "app/cli/table.h"
#include "profiling/report/bench_tables.h"

namespace ks::cli {

void printCliffs(std::span<const SweptTimes> sweeps) {
  if (sweeps.empty()) return;
  for (const SweptTimes& sweep : sweeps) {
    fmt::print("\n{} {}, by {}\n", sweep.op, sweep.variant, sweep.name);
    printTable(stepTable(sweep), 2);
  }
  const std::vector<std::string> cliffs = describeCliffs(sweeps);
  fmt::print("\n{}\nThese sweeps have{}\n", definitionOfCliff(), cliffs.empty() ? " none." : ":");
  for (const std::string& cliff : cliffs) fmt::print("  {}\n", cliff);
}

Json cliffsAsJson(std::span<const SweptTimes> sweeps) {
  Json cliffs = Json::array();
  for (const SweptTimes& times : sweeps) {
    for (const SweptTimes::Step& step : times.steps) {
      if (step.isCliff)
        cliffs.push_back({{"variant", times.variant},
                          {"workload", step.row->workload},
                          {"against", step.against->workload},
                          {"ratio", step.ratio}});
    }
  }
  return cliffs;
}

}  // namespace ks::cli
