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

FlatPictures drawPicks(const Run& run, const Case& reference, const Case& kernel) {
  const Picks picks = Picks::load(run, reference, kernel);
  const Picks::Moment end = picks.after(picks.steps());
  const auto cloud = [&] { return TopView(picks.cloud().points); };
  FlatPictures pictures{
      cloud().mark(end.reference, TopView::kHighlight, 0).captioned("The reference's picks, from above")};
  if (kernel.isReference()) return pictures;
  pictures.push_back(cloud().mark(end.kernel, TopView::kHighlight, 0).captioned("Kernel: " + kernel.variant));
  if (end.stepsThatDiffer > 0)
    pictures.push_back(
        cloud()
            .mark(end.onlyReference, kOnlyReference, 1)
            .mark(end.onlyKernel, kOnlyKernel, 1)
            .mark(end.firstBad, {255, 255, 255}, 4)
            .captioned("Blue points were picked only by the reference, and red ones only by the "
                       "kernel; the white square is the first bad step"));
  return pictures;
}

}  // namespace

const PictureKind kPicksPicture{.specView = PickArrays::kSpecView, .is3d = true, .drawFlat = drawPicks};

Picks Picks::load(const Run& run, const Case& reference, const Case& kernel) {
  RunArrays arrays(run);
  const PickArrays ofKernel = PickArrays::decode(arrays.pictureOf(kernel));
  Picks picks;
  picks.cloud_ = ofKernel.cloud;
  picks.kernel_ = ofKernel.picks;
  picks.reference_ = PickArrays::decode(arrays.pictureOf(reference)).picks;
  requireSameSizes(picks.reference_.shape() == picks.kernel_.shape());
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
