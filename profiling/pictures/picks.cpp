#include "profiling/pictures/picks.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "profiling/pictures/stored.h"

namespace ks {
namespace {

Array without(const Array& these, const Array& those) {
  const std::set<Position> excluded(positionsIn(those).begin(), positionsIn(those).end());
  std::vector<Position> kept;
  std::ranges::copy_if(positionsIn(these), std::back_inserter(kept),
                       [&](const Position& p) { return !excluded.contains(p); });
  return positionArray(kept);
}

}  // namespace

Picks Picks::load(const Run& run, const Case& reference, const Case& kernel) {
  Picks picks;
  picks.reference_ = stored(run, reference.view, "picked", DType::Float32, {kAny, 3});
  picks.kernel_ = stored(run, kernel.view, "picked", DType::Float32, picks.reference_.shape());
  picks.cloud_ = stored(run, kernel.view, "cloud", DType::Float32, {kAny, 3});
  const auto count = picks.cloud_.dim(0);
  if (kernel.view.contains("cloud_colours"))
    picks.colours_ = stored(run, kernel.view, "cloud_colours", DType::UInt8, {count, 3});
  if (kernel.view.contains("cloud_intensity"))
    picks.intensity_ = stored(run, kernel.view, "cloud_intensity", DType::Float32, {count});
  if (!kernel.judgement.worst.empty()) picks.badStep_ = kernel.judgement.worst[0].index;
  return picks;
}

Picks::Moment Picks::after(std::int64_t count) const {
  const auto wanted = positionsIn(reference_).first(count);
  const auto got = positionsIn(kernel_).first(count);
  Moment moment;
  moment.reference = positionArray(wanted);
  moment.kernel = positionArray(got);
  for (std::int64_t step = 0; step < count; ++step) {
    const bool bothEmpty =
        std::isnan(wanted[step][0]) && std::isnan(got[step][0]);  // past a short cloud's end
    moment.stepsThatDiffer += wanted[step] != got[step] && !bothEmpty ? 1 : 0;
  }
  const bool differs = moment.stepsThatDiffer > 0;
  moment.onlyReference = differs ? without(moment.reference, moment.kernel) : positionArray({});
  moment.onlyKernel = differs ? without(moment.kernel, moment.reference) : positionArray({});
  moment.firstBad =
      badStep_ >= 0 && badStep_ < count ? positionArray(got.subspan(badStep_, 1)) : positionArray({});
  moment.latestReference = positionArray(wanted.last(count < steps() ? 1 : 0));
  moment.latestKernel = positionArray(got.last(count < steps() ? 1 : 0));
  return moment;
}

}  // namespace ks
