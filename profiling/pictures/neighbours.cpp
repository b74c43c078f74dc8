#include "profiling/pictures/neighbours.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "kernels/core/error.h"

namespace ks {
namespace {

// Of a quantity's largest value: far above rounding, which is no difference worth a mark.
constexpr float kNoticeable = 1e-4F;

// Every output is [B,centres,...], and the picture is of the first cloud.
std::vector<std::int64_t> namedCentres(const Run& run, const Case& row, std::int64_t count,
                                       std::int64_t stride) {
  std::vector<std::int64_t> named;
  std::map<std::string, std::int64_t> widths;
  for (const auto& mismatch : row.judgement.worst) {
    if (row.judgement.verdict != Verdict::Wrong || !row.outputs.contains(mismatch.port)) continue;
    std::int64_t& width = widths[mismatch.port];
    if (width == 0) {
      const Array output = run.array(row.outputs.at(mismatch.port));
      if (output.shape().size() < 2 || output.size() == 0)
        throw InputError("the run's output '" + mismatch.port + "' is damaged");
      width = output.size() / output.dim(0) / output.dim(1);
    }
    const auto centre = mismatch.index / width;
    if (centre >= 0 && centre < count && centre % stride == 0) named.push_back(centre / stride);
  }
  return named;
}

}  // namespace

StoredNeighbourhoods StoredNeighbourhoods::load(const Run& run, const Case& row) {
  const auto array = [&](const std::string& name, DType dtype, const Shape& shape) {
    return stored(run, row.view, name, dtype, shape);
  };
  const Array frame =
      array("frame", DType::Int64, {3});  // rows in an output, stride, and rows that are no padding
  const auto sizes = frame.values<std::int64_t>();
  if (std::ranges::min(sizes) < 1 || std::ranges::max(sizes) > (1 << 30))
    throw InputError("the run's array 'frame' is damaged");
  StoredNeighbourhoods data;
  data.stride = sizes[1];
  const auto count = thinnedSize(sizes[2], data.stride);
  data.cloud = array("cloud", DType::Float32, {kAny, 3});
  if (row.view.contains("cloud_colours"))
    data.colours = array("cloud_colours", DType::UInt8, {data.cloud.dim(0), 3});
  if (row.view.contains("cloud_intensity"))
    data.intensity = array("cloud_intensity", DType::Float32, {data.cloud.dim(0)});
  data.centres = array("centres", DType::Float32, {count, 3});
  if (row.view.contains("radii")) data.radii_ = array("radii", DType::Float32, {count});
  if (row.view.contains("neighbours")) {
    data.members_ = array("members", DType::Float32, {kAny, 3});
    data.memberIndices_ = array("member_indices", DType::Int32, {data.members_.dim(0)});
    data.neighbours_ = array("neighbours", DType::Int32, {count, kAny});
  }
  for (const auto& [name, path] : row.view) {
    if (const auto colon = name.find(": "); name.starts_with("quantity ") && colon != std::string::npos) {
      data.quantities.push_back({name.substr(colon + 2), array(name, DType::Float32, {count})});
    }
  }
  data.worst = namedCentres(run, row, sizes[0], data.stride);
  std::erase_if(data.worst, [&](std::int64_t centre) { return centre >= count; });
  return data;
}

std::vector<StoredNeighbourhoods::Neighbour> StoredNeighbourhoods::neighboursOf(std::int64_t centre) const {
  std::vector<Neighbour> found;
  if (!neighbours_) return found;
  const auto width = neighbours_.dim(1);
  std::set<std::int32_t> seen;
  for (const auto place : neighbours_.values<std::int32_t>().subspan(centre * width, width)) {
    if (place < 0 || place >= members_.dim(0) || !seen.insert(place).second) continue;
    found.push_back({memberIndices_.data<std::int32_t>()[place], positionsIn(members_)[place]});
  }
  return found;
}

std::vector<std::int64_t> StoredNeighbourhoods::differingFrom(const StoredNeighbourhoods& reference) const {
  if (centres.shape() != reference.centres.shape() || quantities.size() != reference.quantities.size()) {
    throw InputError("the reference's and the kernel's pictures were stored at different sizes");
  }
  std::set<std::int64_t> differing(worst.begin(), worst.end());
  if (neighbours_ != reference.neighbours_ || memberIndices_ != reference.memberIndices_) {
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
