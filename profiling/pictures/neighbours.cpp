#include "profiling/pictures/neighbours.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "kernels/core/error.h"

namespace ks {
namespace {

// A centre is marked if a quantity differs by this fraction of its largest value, which is far above rounding
// error.
constexpr float kNoticeable = 1e-4F;

// The first output has a row for each centre, and so has any other with the same second axis.
bool hasRowForEachCentre(const OpSpec& spec, const std::string& name) {
  const auto port = std::ranges::find(spec.outputs, name, &PortSpec::name);
  return port != spec.outputs.end() && port->axes.size() > 1 &&
         spec.outputs[0].findAxis(port->axes[1].name) == 1;
}

// Those outputs are [B,centres,...] or [B,C,centres,...], and the picture is of the first cloud.
std::vector<std::int64_t> namedCentres(const Run& run, const Case& row, std::int64_t count,
                                       std::int64_t stride) {
  std::vector<std::int64_t> named;
  std::map<std::string, std::int64_t> widths;
  const bool channelsFirst = run.specOf(row).outputs.at(0).findAxis("C") == 1;
  std::int64_t channels = 1;
  for (const auto& mismatch : row.judgement.worst) {
    if (row.judgement.verdict != Verdict::Wrong || !row.outputs.contains(mismatch.port)) continue;
    if (!hasRowForEachCentre(run.specOf(row), mismatch.port)) continue;
    std::int64_t& width = widths[mismatch.port];
    if (width == 0) {
      const Array output = run.array(row.outputs.at(mismatch.port));
      if (output.shape().size() < (channelsFirst ? 3 : 2) || output.size() == 0)
        throw InputError("the run's output '" + mismatch.port + "' is damaged");
      if (channelsFirst) channels = output.dim(1);
      width = output.size() / output.dim(0) / channels / output.dim(channelsFirst ? 2 : 1);
    }
    const auto place = mismatch.index / width;
    if (place >= 0 && place < channels * count && place % count % stride == 0)
      named.push_back(place % count / stride);
  }
  return named;
}

FlatPictures drawNeighbours(const Run& run, const Case& reference, const Case& kernel) {
  const auto data = StoredNeighbourhoods::load(run, kernel);
  const auto differing = data.differingFrom(StoredNeighbourhoods::load(run, reference));
  TopView view(data.cloud.points);
  view.mark(data.centres, TopView::kHighlight, 0);
  if (!differing.empty()) view.mark(data.centres.taken(differing), kOnlyKernel, 2);
  return {view.captioned(fmt::format("The centres, from above; {} differ from the reference's{}",
                                     differing.size(), differing.empty() ? "" : ", and are red squares"))};
}

}  // namespace

const PictureKind kNeighboursPicture{
    .specView = NeighbourArrays::kSpecView, .is3d = true, .drawFlat = drawNeighbours};

StoredNeighbourhoods StoredNeighbourhoods::load(const Run& run, const Case& row) {
  RunArrays arrays(run);
  StoredNeighbourhoods data{NeighbourArrays::decode(arrays.pictureOf(row)), {}};
  const auto count = data.centres.dim(0);
  data.worst = namedCentres(run, row, data.outputRows, data.stride);
  std::erase_if(data.worst, [&](std::int64_t centre) { return centre >= count; });
  return data;
}

std::vector<StoredNeighbourhoods::Neighbour> StoredNeighbourhoods::neighboursOf(std::int64_t centre) const {
  std::vector<Neighbour> found;
  if (!hasNeighbours()) return found;
  const auto& [positions, cloudIndices, ofCentres] = neighbours;
  const auto width = ofCentres.dim(1);
  std::set<std::int32_t> seen;
  for (const auto row : ofCentres.values<std::int32_t>().subspan(centre * width, width)) {
    if (row < 0 || row >= positions.dim(0) || !seen.insert(row).second) continue;
    found.push_back({cloudIndices.data<std::int32_t>()[row], positionsIn(positions)[row]});
  }
  return found;
}

std::vector<std::int64_t> StoredNeighbourhoods::differingFrom(const StoredNeighbourhoods& reference) const {
  requireSameSizes(centres.shape() == reference.centres.shape() &&
                   quantities.size() == reference.quantities.size());
  std::set<std::int64_t> differing(worst.begin(), worst.end());
  if (neighbours.ofCentres != reference.neighbours.ofCentres ||
      neighbours.cloudIndices != reference.neighbours.cloudIndices) {
    for (std::int64_t centre = 0; centre < centres.dim(0); ++centre) {
      if (neighboursOf(centre) != reference.neighboursOf(centre)) differing.insert(centre);
    }
  }
  for (std::size_t i = 0; i < quantities.size(); ++i) {
    const auto wanted = reference.quantities[i].values.values<float>();
    const auto got = quantities[i].values.values<float>();
    float largest = 0;
    for (const float value : wanted)
      largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
    for (std::int64_t centre = 0; centre < std::ssize(got); ++centre) {
      if (std::abs(got[centre] - wanted[centre]) > kNoticeable * largest ||
          std::isnan(got[centre]) != std::isnan(wanted[centre])) {
        differing.insert(centre);
      }
    }
  }
  return {differing.begin(), differing.end()};
}

}  // namespace ks
