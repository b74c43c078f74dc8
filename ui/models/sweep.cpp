#include "ui/models/sweep.h"

#include <algorithm>
#include <set>

namespace ks::ui {
namespace {

// Zero for what has no place on a log axis.
double valueOf(const Case& row, const std::string& name) {
  const auto found = row.params.find(name);
  if (found == row.params.end()) return 0;
  if (const auto* integer = std::get_if<std::int64_t>(&found->second)) return static_cast<double>(*integer);
  const auto* real = std::get_if<double>(&found->second);
  return real != nullptr ? *real : 0;
}

bool isSwept(const Run& run, const std::string& name) {
  const auto path = Json::json_pointer("/request/settings") / name;
  return run.header.contains(path) && run.header.at(path).size() > 1;
}

}  // namespace

std::vector<Sweep> sweepsThrough(const Run& run, const Case& row) {
  Params swept = row.params;
  std::erase_if(swept, [&](const auto& param) { return !isSwept(run, param.first); });
  std::vector<Sweep> sweeps;
  for (const auto& axis : swept) {
    Sweep sweep{axis.first, {}};
    std::set<double> values;
    for (const auto& other : run.cases) {
      const auto isHeld = [&](const auto& param) {
        return param.first == axis.first ||
               (other.params.contains(param.first) && other.params.at(param.first) == param.second);
      };
      const double value = valueOf(other, axis.first);
      if (other.op != row.op || other.headline() == nullptr || value <= 0 ||
          !std::ranges::all_of(swept, isHeld))
        continue;
      sweep.curves[other.variant][value] = other.headline()->summary.median;
      values.insert(value);
    }
    if (values.size() > 1) sweeps.push_back(std::move(sweep));
  }
  return sweeps;
}

}  // namespace ks::ui
