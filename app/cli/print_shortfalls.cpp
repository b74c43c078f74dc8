#include "app/cli/print_shortfalls.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/cli/table.h"
#include "profiling/model/wording.h"

namespace ks::cli {
namespace {

// `rival` completes "slower than", and `nameOf` is the member that tells a row from its rival.
void printRivalries(std::span<const Rivalry> rivalries, const char* rival, std::string Case::* nameOf) {
  if (rivalries.empty()) return;
  fmt::print("\nCompared with {}\n", rival);
  Table table = Table::withLabels({"workload", "variant", "median", "against", "its median", "speed-up", ""});
  for (const Rivalry& each : rivalries) {
    const auto timeOf = [&](const Case* row) {
      return formatTime(row->series(each.speedup.mode)->summary.median);
    };
    table.addRow({each.row->workload, each.row->variant, timeOf(each.row), each.rival->*nameOf,
                  timeOf(each.rival), formatSpeedup(each.speedup, *each.row),
                  each.fallsShort() ? "slower" : (each.mayFallShort() ? "perhaps slower" : "")});
  }
  printTable(table, 2);
  fmt::print("\n  Slower than {} by more than the noise: {} of {}.\n", rival,
             std::ranges::count_if(rivalries, &Rivalry::fallsShort), rivalries.size());
  if (const auto doubtful = std::ranges::count_if(rivalries, &Rivalry::mayFallShort); doubtful > 0)
    fmt::print("  Perhaps slower, with too few samples to tell: {}.\n", doubtful);
}

}  // namespace

void printShortfalls(const Run& run) {
  printRivalries(againstPyTorch(run), "PyTorch", &Case::variant);
  printRivalries(againstFloat32(run), "float32", &Case::workload);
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
