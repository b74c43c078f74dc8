#include "profiling/results/sweep.h"

#include <algorithm>
#include <cmath>

#include "profiling/language.h"
#include "profiling/run/wording.h"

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

Params givenAtLeast(std::size_t values, const Run& run, const Case& row) {
  Params given = row.params;
  std::erase_if(given, [&](const auto& param) {
    const auto path = Json::json_pointer("/request/settings") / param.first;
    return !run.header.contains(path) || run.header.at(path).size() < values;
  });
  return given;
}

struct Race {
  double size;
  double gain;  ///< of the GPU
  std::string gpu, cpu;
};

// At each size that both kinds of device were timed at.
std::vector<Race> racesIn(const Sweep& sweep) {
  using Best = std::map<double, std::pair<double, std::string>>;
  Best onGpu, onCpu;
  for (const auto& [variant, curve] : sweep.curves) {
    for (const auto& [size, milliseconds] : curve) {
      const std::pair entry(milliseconds, variant);
      auto& best = (sweep.onGpu.contains(variant) ? onGpu : onCpu).try_emplace(size, entry).first->second;
      best = std::min(best, entry);
    }
  }
  std::vector<Race> races;
  for (const auto& [size, gpu] : onGpu) {
    if (const auto cpu = onCpu.find(size);
        cpu != onCpu.end() && gpu.first > 0 && cpu->second.first > 0 && size > 0)
      races.push_back({size, cpu->second.first / gpu.first, gpu.second, cpu->second.second});
  }
  return races;
}

}  // namespace

Crossover crossoverOf(const Sweep& sweep) {
  if (sweep.parameter != "points" && sweep.parameter != "batch") return {};
  const auto races = racesIn(sweep);
  if (races.empty())
    return {{},
            sweep.onGpu.empty() ? phrase("No GPU ran, so there is no size from which it wins.")
                                : phrase("No CPU variant ran, so the GPU has nothing to win against.")};
  const auto sizeOf = [&](double size) {
    const std::string count = formatCount(std::llround(size));
    return sweep.parameter == "points" ? phrase("{} points", count) : phrase("{} clouds", count);
  };
  const Race& last = races.back();
  const std::string basis =
      phrase("That is {} against {}, with the data already on the GPU.", last.gpu, last.cpu);
  if (last.gain <= 1)
    return {{}, phrase("The CPU still wins at {}, the largest size tried. {}", sizeOf(last.size), basis)};
  auto first = races.end() - 1;
  while (first != races.begin() && first[-1].gain > 1) --first;
  if (first == races.begin())
    return {{},
            phrase("The GPU wins at every size tried: {} at {}, and {} at {}. {}", formatFactor(first->gain),
                   sizeOf(first->size), formatFactor(last.gain), sizeOf(last.size), basis)};
  // Both times are taken to be straight on log axes between the two sizes.
  const Race& lost = first[-1];
  const double size =
      lost.size * std::pow(first->size / lost.size, std::log(lost.gain) / std::log(lost.gain / first->gain));
  const double unit = std::pow(10, std::max(std::floor(std::log10(size)) - 1, 0.0));
  return {size,
          phrase("The GPU wins from about {}, and by {} at {}. {}", sizeOf(std::round(size / unit) * unit),
                 formatFactor(last.gain), sizeOf(last.size), basis)};
}

Params givenIn(const Run& run, const Case& row) { return givenAtLeast(1, run, row); }
Params sweptIn(const Run& run, const Case& row) { return givenAtLeast(2, run, row); }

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
      if (other.device != "cpu") sweep.onGpu.insert(other.variant);
    }
    if (values.size() > 1) sweeps.push_back(std::move(sweep));
  }
  return sweeps;
}

}  // namespace ks
