#include "profiling/run/case.h"

#include <algorithm>
#include <array>

namespace ks {
namespace {

constexpr std::array kHeadlineModes{mode::kCold, mode::kColdPlain, mode::kWall};

}  // namespace

Series Series::of(std::string mode, std::vector<double> samplesMs) {
  const Summary summary = summarise(samplesMs);
  return {std::move(mode), std::move(samplesMs), summary};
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
  const auto* held = series(mode::kWarm);
  return held != nullptr ? held : series(mode::kWarmPlain);
}

std::optional<double> Case::cuptiMs() const {
  if (gpuWork.empty()) return std::nullopt;
  double sum = 0;
  for (const auto& work : gpuWork) sum += work.ms;
  return sum;
}

void Case::noteAudit(const std::string& fault, Audit::Outcome outcome, std::string detail) {
  const auto earlier = std::ranges::find(audits, fault, &Audit::fault);
  (earlier == audits.end() ? audits.emplace_back() : *earlier) = Audit{fault, outcome, std::move(detail)};
}

std::optional<Speedup> speedup(const Case& row, const Case& other) {
  if (!isRight(row.judgement.verdict) || !isRight(other.judgement.verdict)) return std::nullopt;
  for (const char* name : kHeadlineModes) {
    const auto* mine = row.series(name);
    const auto* theirs = other.series(name);
    if (mine != nullptr && theirs != nullptr && mine->summary.median > 0) {
      return Speedup{theirs->summary.median / mine->summary.median, name,
                     areDifferent(mine->summary, theirs->summary)};
    }
  }
  return std::nullopt;
}

const Case* sibling(std::span<const Case> cases, const Case& row, std::string_view variant) {
  const auto found = std::ranges::find_if(
      cases, [&](const Case& other) { return other.group == row.group && other.variant == variant; });
  return found == cases.end() ? nullptr : &*found;
}

std::optional<Speedup> speedupOverReference(std::span<const Case> cases, const Case& row) {
  const auto* reference = sibling(cases, row, kReference);
  return reference == nullptr || row.isReference() ? std::nullopt : speedup(row, *reference);
}

}  // namespace ks
