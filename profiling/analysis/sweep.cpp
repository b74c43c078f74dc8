#include "profiling/analysis/sweep.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "profiling/base/language.h"
#include "profiling/model/wording.h"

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
    const auto* settings = run.manifest.request.valuesOf(param.first);
    return settings == nullptr || settings->size() < values;
  });
  return given;
}

// They are the same for every variant of a problem, so the worker times them for one.
std::optional<Estimate> transfersOf(const Case& row) {
  const auto in = std::ranges::find(row.stages, Stage::Kind::HostToDevice, &Stage::kind);
  const auto out = std::ranges::find(row.stages, Stage::Kind::DeviceToHost, &Stage::kind);
  if (in == row.stages.end() || out == row.stages.end()) return {};
  return timeOf(row, in->time) + timeOf(row, out->time);
}

bool changes(const std::map<double, std::string>& values) {
  return std::ranges::any_of(values, [&](const auto& each) { return each.second != values.begin()->second; });
}

struct Race {
  double size;
  Estimate gain;  ///< of the GPU
  std::string gpu, cpu;
};

// At each size that both kinds of device were timed at.
std::vector<Race> racesIn(const Sweep& sweep, bool withTransfers) {
  using Best = std::map<double, std::pair<Estimate, std::string>>;
  Best onGpu, onCpu;
  for (const auto& [variant, curve] : sweep.curves) {
    for (const auto& [size, time] : curve) {
      auto& best =
          (sweep.onGpu.contains(variant) ? onGpu : onCpu).try_emplace(size, time, variant).first->second;
      if (time.value < best.first.value) best = {time, variant};
    }
  }
  std::vector<Race> races;
  for (const auto& [size, gpu] : onGpu) {
    const auto cpu = onCpu.find(size);
    if (cpu == onCpu.end() || gpu.first.value <= 0 || cpu->second.first.value <= 0 || size <= 0 ||
        (withTransfers && !sweep.transfers.contains(size)))
      continue;
    const Estimate time = withTransfers ? gpu.first + sweep.transfers.at(size) : gpu.first;
    races.push_back({size, cpu->second.first / time, gpu.second, cpu->second.second});
  }
  return races;
}

// Both times are taken to be straight on log axes between the two sizes.
Estimate crossingOf(const Race& lost, const Race& won) {
  const double slope = std::log(won.gain.value / lost.gain.value) / std::log(won.size / lost.size);
  const auto from = [&](const Race& race, double gain) {
    return std::clamp(race.size * std::pow(gain, -1 / slope), lost.size, won.size);
  };
  return {from(lost, lost.gain.value), std::min(from(lost, lost.gain.high), from(won, won.gain.high)),
          std::max(from(lost, lost.gain.low), from(won, won.gain.low))};
}

Crossover outcomeOf(const std::vector<Race>& races, const std::string& parameter, bool withTransfers) {
  const auto sizeOf = [&](double size) {
    const std::string count = formatCount(std::llround(size));
    return parameter == "points" ? phrase("{} points", count) : phrase("{} clouds", count);
  };
  const Race& last = races.back();
  const std::string largest = sizeOf(last.size);
  if (last.gain.value <= 1)
    return {{},
            withTransfers ? phrase("With transfers, the CPU still wins at {}.", largest)
                          : phrase("The CPU still wins at {}, the largest size tried.", largest)};
  const std::string gain = formatFactor(last.gain);
  auto first = races.end() - 1;
  while (first != races.begin() && first[-1].gain.value > 1) --first;
  if (first == races.begin())
    return {{},
            withTransfers
                ? phrase("With transfers, it wins at every size tried, and by {} at {}.", gain, largest)
                : phrase("The GPU wins at every size tried: {} at {}, and {} at {}.",
                         formatFactor(first->gain), sizeOf(first->size), gain, largest)};
  const Estimate size = crossingOf(first[-1], *first);
  const std::string from = sizeOf(size.rounded(2));
  return {size.value,
          withTransfers
              ? phrase("With transfers, it wins from about {}, and by {} at {}.", from, gain, largest)
              : phrase("The GPU wins from about {}, and by {} at {}.", from, gain, largest)};
}

}  // namespace

Crossover crossoverOf(const Sweep& sweep) {
  if (sweep.parameter != "points" && sweep.parameter != "batch") return {};
  const auto races = racesIn(sweep, false);
  if (races.empty())
    return {{},
            sweep.onGpu.empty() ? phrase("No GPU ran, so there is no size from which it wins.")
                                : phrase("No CPU variant ran, so the GPU has nothing to win against.")};
  const Crossover resident = outcomeOf(races, sweep.parameter, false);
  const auto copying = racesIn(sweep, true);
  const Crossover copied = copying.empty() ? Crossover{{}, phrase("This run did not time the transfers.")}
                                           : outcomeOf(copying, sweep.parameter, true);
  return {resident.value,
          phrase("{} That is {} against {}, with the data already on the GPU. {}", resident.sentence,
                 races.back().gpu, races.back().cpu, copied.sentence),
          copied.value};
}

std::vector<std::string> describeFollowers(const Followers& followers) {
  std::vector<std::string> lines;
  lines.reserve(followers.size());
  for (const auto& [name, values] : followers)
    lines.push_back(phrase("{}, from left to right: {}", name, fmt::join(values | std::views::values, ", ")));
  return lines;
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
      sweep.curves[other.variant][value] = timeOf(other, *other.headline());
      if (const auto transfers = transfersOf(other)) sweep.transfers[value] = *transfers;
      for (const auto& [name, each] : other.params) sweep.followers[name][value] = toString(each);
      values.insert(value);
      if (!other.device.isCpu()) sweep.onGpu.insert(other.variant);
    }
    std::erase_if(sweep.followers,
                  [&](const auto& each) { return each.first == axis.first || !changes(each.second); });
    if (values.size() > 1) sweeps.push_back(std::move(sweep));
  }
  return sweeps;
}

}  // namespace ks
