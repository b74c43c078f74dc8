#include "profiling/results/sweep.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace ks {
namespace {

// NaN for what is no number.
double valueOf(const Case& row, const std::string& name) {
  const auto found = row.params.find(name);
  if (found == row.params.end()) return NAN;
  if (const auto* integer = std::get_if<std::int64_t>(&found->second)) return static_cast<double>(*integer);
  const auto* real = std::get_if<double>(&found->second);
  return real != nullptr ? *real : NAN;
}

bool isSwept(const Run& run, const std::string& name) {
  const auto path = Json::json_pointer("/request/settings") / name;
  return run.header.contains(path) && run.header.at(path).size() > 1;
}

}  // namespace

Params sweptIn(const Run& run, const Case& row) {
  Params swept = row.params;
  std::erase_if(swept, [&](const auto& param) { return !isSwept(run, param.first); });
  return swept;
}

std::vector<Sweep> sweepsThrough(const Run& run, const Case& row) {
  const Params swept = sweptIn(run, row);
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
      if (other.op != row.op || other.headline() == nullptr || std::isnan(value) ||
          !std::ranges::all_of(swept, isHeld))
        continue;
      sweep.curves[other.variant][value] = other.headline()->summary.median;
      values.insert(value);
    }
    if (values.size() > 1) sweeps.push_back(std::move(sweep));
  }
  return sweeps;
}

}  // namespace ks
