#include "profiling/analysis/shortfalls.h"

#include <algorithm>
#include <functional>

#include "kernels/core/workloads.h"

namespace ks {
namespace {

// Of the rows that `isRival` accepts, the one over which `row` gains least.
void addClosestRival(const Case& row, std::span<const Case> cases, const auto& isRival,
                     std::vector<Rivalry>& found) {
  std::optional<Rivalry> closest;
  for (const Case& other : cases) {
    if (other.device.isCpu() != row.device.isCpu() || !isRival(other)) continue;
    const auto gain = speedup(row, other);
    if (gain && (!closest || gain->factor.value < closest->speedup.factor.value))
      closest = {&row, &other, *gain};
  }
  if (closest) found.push_back(*closest);
}

}  // namespace

std::vector<Rivalry> againstPyTorch(const Run& run) {
  std::vector<Rivalry> found;
  if (!run.manifest.request.bench || std::ranges::none_of(run.cases, isInPyTorch, &Case::variant))
    return found;
  for (const auto group : groupsOf(run.cases)) {
    for (const Case& row : group) {
      if (!row.runsTorch()) addClosestRival(row, group, std::mem_fn(&Case::runsTorch), found);
    }
  }
  return found;
}

std::vector<Rivalry> againstFloat32(const Run& run) {
  std::vector<Rivalry> found;
  for (const Case& row : run.cases) {
    const WorkloadName name = WorkloadName::parse(row.workload);
    const std::string wide = WorkloadName{name.standard, "float32"}.text();
    if (row.runsTorch() || name.precision.empty() || row.workload == wide) continue;
    const auto isWide = [&](const Case& other) {
      return other.workload == wide && other.variant == row.variant;
    };
    addClosestRival(row, run.cases, isWide, found);
  }
  return found;
}

}  // namespace ks
