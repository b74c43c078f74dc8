#include "app/cli/print_shortfalls.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "app/cli/table.h"
#include "profiling/report/bench_tables.h"

namespace ks::cli {

void printShortfalls(const Run& run) {
  for (const RivalComparison& comparison : rivalComparisonsOf(run)) {
    fmt::print("\n{}\n", comparison.title());
    printTable(comparison.table(), 2);
    fmt::print("\n  {}\n", comparison.tally().text);
  }
}

Json shortfallsAsJson(std::span<const Rivalry> rivalries) {
  Json shortfalls = Json::array();
  for (const Rivalry& each : rivalries) {
    if (each.fallsShort() || each.mayFallShort())
      shortfalls.push_back({{"workload", each.row->workload},
                            {"variant", each.row->variant},
                            {"against", each.rival->variant},
                            {"ratio", 1 / each.speedup.factor.value},
                            {"decided", each.fallsShort()}});
  }
  return shortfalls;
}

}  // namespace ks::cli
