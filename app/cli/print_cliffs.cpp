#include "app/cli/print_cliffs.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "app/cli/table.h"
#include "profiling/model/wording.h"

namespace ks::cli {

void printCliffs(std::span<const SweptTimes> sweeps) {
  std::string cliffs;
  for (const auto& [op, variant, axis, steps] : sweeps) {
    fmt::print("\n{} {}, by {}\n", op, variant, axis);
    Table table = Table::withLabels({axis, "verdict", "median", "time ratio", "to", ""});
    for (const auto& [value, row, against, ratio, isCliff] : steps) {
      table.addRow({value, std::string(toString(row->judgement.verdict)),
                    formatTime(row->headline()->summary.median),
                    against != nullptr ? fmt::format("{:.2f}", ratio) : "",
                    against != nullptr ? against->workload : "", isCliff ? "cliff" : ""});
      if (isCliff)
        cliffs += fmt::format("  {} takes {:.2f} times as long on {} as on {}.\n", variant, ratio,
                              row->workload, against->workload);
    }
    printTable(table, 2);
  }
  if (sweeps.empty()) return;
  fmt::print(
      "\nA cliff is a cloud that takes over {:g} times as long as the uniform one, or a problem that takes "
      "over {:g} times\n"
      "as long as a larger one. {}\n{}",
      kMaxCloudRatio, kMaxSmallerRatio,
      cliffs.empty() ? "These sweeps have none." : "These sweeps have:", cliffs);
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
