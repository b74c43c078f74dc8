#include "profiling/model/case.h"

#include <algorithm>
#include <array>

namespace ks {
namespace {

constexpr std::array kHeadlineModes{mode::kCold, mode::kColdPlain, mode::kWall, mode::kReported};

}  // namespace

Series Series::of(std::string mode, std::vector<double> samplesMs) {
  const Summary summary = summarise(samplesMs);
  return {std::move(mode), std::move(samplesMs), summary};
}

std::optional<double> medianOf(const Series* series) {
  return series != nullptr ? std::optional(series->summary.median) : std::nullopt;
}

std::int64_t Case::outputStride() const {
  std::int64_t largest = 1;
  for (const auto& [port, stride] : outputStrides) largest = std::max(largest, stride);
  return largest;
}

const Series* Case::series(std::string_view wanted) const {
  const auto found = std::ranges::find(timings, wanted, &Series::mode);
  return found == timings.end() ? nullptr : &*found;
}

const Series* Case::headline() const {
  for (const char* name : kHeadlineModes) {
    if (const auto* found = series(name)) return found;
  }
  return nullptr;
}

const Series* Case::warm() const {
  const auto* blocked = series(mode::kWarm);
  return blocked != nullptr ? blocked : series(mode::kWarmPlain);
}

std::optional<double> Case::cuptiMs() const {
  if (gpuWork.empty()) return std::nullopt;
  double sum = 0;
  for (const auto& work : gpuWork) sum += work.ms;
  return sum;
}

int Case::launches() const {
  int sum = 0;
  for (const auto& work : gpuWork) sum += work.launches;
  return sum;
}

void Case::noteAudit(const std::string& fault, Audit::Outcome outcome, std::string detail) {
  const auto earlier = std::ranges::find(audits, fault, &Audit::fault);
  (earlier == audits.end() ? audits.emplace_back() : *earlier) = Audit{fault, outcome, std::move(detail)};
}

const char* sharedMode(const Case& a, const Case& b) {
  for (const char* name : kHeadlineModes) {
    if (std::ranges::all_of(std::array{a.series(name), b.series(name)}, [](const Series* series) {
          return series != nullptr && series->summary.median > 0;
        }))
      return name;
  }
  return nullptr;
}

std::optional<Speedup> speedup(const Case& row, const Case& other) {
  const char* name = sharedMode(row, other);
  if (name == nullptr || !isRight(row.judgement.verdict) || !isRight(other.judgement.verdict))
    return std::nullopt;
  const Summary& mine = row.series(name)->summary;
  const Summary& theirs = other.series(name)->summary;
  return Speedup{timeOf(other, *other.series(name)) / timeOf(row, *row.series(name)), name,
                 areDifferent(mine, theirs), areTooFew(mine, theirs)};
}

std::vector<std::span<const Case>> groupsOf(std::span<const Case> cases) {
  std::vector<std::span<const Case>> groups;
  while (!cases.empty()) {
    groups.emplace_back(cases.begin(), std::ranges::find_if(cases, [&](const Case& row) {
                          return row.group != cases[0].group;
                        }));
    cases = cases.subspan(groups.back().size());
  }
  return groups;
}

const Case* sibling(std::span<const Case> cases, const Case& row, std::string_view variant) {
  const auto found = std::ranges::find_if(
      cases, [&](const Case& other) { return other.group == row.group && other.variant == variant; });
  return found == cases.end() ? nullptr : &*found;
}

std::optional<Speedup> speedupOver(std::span<const Case> cases, const Case& row, std::string_view base) {
  const auto* other = sibling(cases, row, base);
  return other == nullptr || row.variant == base ? std::nullopt : speedup(row, *other);
}

}  // namespace ks
