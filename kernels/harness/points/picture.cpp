#include "kernels/harness/points/picture.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "kernels/core/pictures/neighbour_arrays.h"

namespace ks {
namespace {

constexpr std::int64_t kMaxShownPoints = 500'000;
constexpr std::int64_t kMaxShownCentres = 150'000;
constexpr std::int64_t kMaxShownNeighbours = 1'000'000;
// In bytes after compression, where an index takes about two.
constexpr std::int64_t kExactBudget = 6'000'000;
constexpr std::int64_t kInexactBudget = 2'000'000;

template <class T>
std::vector<T> everyNth(std::span<const T> items, std::int64_t stride) {
  std::vector<T> kept;
  for (std::int64_t i = 0; i < std::ssize(items); i += stride) kept.push_back(items[i]);
  return kept;
}

NeighbourArrays::Neighbours neighbourTable(const Neighbourhoods& picture, std::int64_t count,
                                           std::int64_t stride) {
  const auto width = picture.neighbours.dim(2);
  const auto indices = asIndices(picture.neighbours);
  std::unordered_map<std::int64_t, std::int32_t> places;
  std::vector<Point> members;
  std::vector<std::int32_t> memberIndices;
  std::vector<std::int32_t> neighbours;
  for (std::int64_t centre = 0; centre < count; centre += stride) {
    for (const auto index : std::span(indices).subspan(centre * width, width)) {
      if (index < 0 || index >= std::ssize(picture.cloud)) {
        neighbours.push_back(-1);
        continue;
      }
      const auto [entry, isNew] = places.try_emplace(index, static_cast<std::int32_t>(members.size()));
      if (isNew) {
        members.push_back(picture.cloud[index]);
        memberIndices.push_back(static_cast<std::int32_t>(index));
      }
      neighbours.push_back(entry->second);
    }
  }
  if (members.empty()) return {};
  return {.positions = positionsOf(members),
          .cloudIndices = Array::of({std::ssize(members)}, memberIndices),
          .ofCentres = Array::of({std::ssize(neighbours) / width, width}, neighbours)};
}

}  // namespace

Array positionsOf(std::span<const Point> points) {
  return asClouds(points, 1).reshaped({std::ssize(points), 3});
}

Array contextRows(const Problem& problem, const std::string& name, std::span<const std::int64_t> indices) {
  const auto found = problem.context.find(name);
  return found == problem.context.end() ? Array() : found->second.taken(indices);
}

BackgroundCloud backgroundOf(std::span<const Point> cloud, const Problem& problem, bool withAttributes,
                             bool full) {
  const std::int64_t count = std::ssize(cloud);
  std::vector<std::int64_t> shown;
  for (std::int64_t i = 0; i < count; i += full ? 1 : divideUp(count, kMaxShownPoints)) shown.push_back(i);
  BackgroundCloud background{.points = positionsOf(cloud).taken(shown)};
  if (withAttributes) {
    background.colours = contextRows(problem, "colours", shown);
    background.intensity = contextRows(problem, "intensity", shown);
  }
  return background;
}

StoredArrays Neighbourhoods::keep(const Problem& problem, const Outputs& outputs, bool exact,
                                  bool full) const {
  StoredArrays kept;
  std::int64_t packed = 0;
  for (const auto& output : outputs) packed += output.size() * (output.dtype() == DType::Float32 ? 4 : 2);
  for (const auto& output : outputs) {
    const bool whole = full || output.size() <= kMaxSmallOutput;
    kept.strides.push_back(whole ? 1 : divideUp(packed, exact ? kExactBudget : kInexactBudget));
    kept.outputs.push_back(output.everyNthRow(kept.strides.back()));
  }
  if (centres.empty()) return kept;
  // A short cloud's padding is left out.
  const auto lengths = problem.stored.find("lengths");
  const auto length = lengths == problem.stored.end() ? INT64_MAX : lengths->second.values<std::int64_t>()[0];
  const std::int64_t count = std::min(std::ssize(centres), length);
  const std::int64_t stride =
      full ? 1
           : std::max(divideUp(count, kMaxShownCentres),
                      divideUp(neighbours ? count * neighbours.dim(2) : 0, kMaxShownNeighbours));
  const auto perCentre = [&](const std::vector<float>& values) {
    return Array::of({divideUp(count, stride)}, everyNth(std::span(values).first(count), stride));
  };
  // With as many centres as points or more, the cloud is a sample of the input, and the input's colours do
  // not line up with it.
  const bool isInputCloud = centres.size() < cloud.size();
  NeighbourArrays picture;
  picture.cloud = backgroundOf(cloud.first(std::min(std::ssize(cloud), length)), problem, isInputCloud, full);
  picture.outputRows = std::ssize(centres);
  picture.validRows = count;
  picture.stride = stride;
  picture.centres = positionsOf(everyNth(centres.first(count), stride));
  if (neighbours) picture.neighbours = neighbourTable(*this, count, stride);
  if (!radii.empty()) picture.radii = perCentre(radii);
  for (const auto& [name, values] : quantities) picture.quantities.push_back({name, perCentre(values)});
  kept.view = picture.encode();
  return kept;
}

std::vector<float> rowNorms(const Array& output) {
  const auto width = output.size() / output.dim(0) / output.dim(1);
  std::vector<float> norms;
  for (std::int64_t row = 0; row < output.dim(1); ++row) {
    double sum = 0;
    for (const double value : output.values<float>().subspan(row * width, width)) sum += value * value;
    norms.push_back(static_cast<float>(std::sqrt(sum)));
  }
  return norms;
}

}  // namespace ks
