#include "kernels/harness/points/picture.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace ks {
namespace {

constexpr std::int64_t kMaxShownPoints = 500'000;
constexpr std::int64_t kMaxShownCentres = 150'000;
constexpr std::int64_t kMaxShownNeighbours = 1'000'000;
// In bytes as packed, where an index takes about two.
constexpr std::int64_t kExactBudget = 6'000'000;
constexpr std::int64_t kInexactBudget = 2'000'000;

template <class T>
std::vector<T> everyNth(std::span<const T> items, std::int64_t stride) {
  std::vector<T> kept;
  for (std::int64_t i = 0; i < std::ssize(items); i += stride) kept.push_back(items[i]);
  return kept;
}

// The backdrop may lack some points, so the neighbours are places in a list of their own, of "members".
void addNeighbours(const Neighbourhoods& picture, std::int64_t count, std::int64_t stride, Arrays& view) {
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
  if (members.empty()) return;
  view["members"] = positionsOf(members);
  view["member_indices"] = Array::of({std::ssize(members)}, memberIndices);
  view["neighbours"] = Array::of({std::ssize(neighbours) / width, width}, neighbours);
}

}  // namespace

Array positionsOf(std::span<const Point> points) {
  return asClouds(points, 1).reshaped({std::ssize(points), 3});
}

std::vector<std::int64_t> backdropPoints(std::int64_t count, bool full) {
  std::vector<std::int64_t> shown;
  for (std::int64_t i = 0; i < count; i += full ? 1 : divideUp(count, kMaxShownPoints)) shown.push_back(i);
  return shown;
}

Array backdrop(std::span<const Point> cloud, bool full) {
  return positionsOf(cloud).taken(backdropPoints(std::ssize(cloud), full));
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
  kept.view = {{"cloud", backdrop(cloud.first(std::min(std::ssize(cloud), length)), full)},
               {"centres", positionsOf(everyNth(centres.first(count), stride))},
               {"frame", Array::of<std::int64_t>({3}, {std::ssize(centres), stride, count})}};
  // With more centres than that, the cloud is not the input's, but a sample of it.
  for (const std::string name : {"colours", "intensity"}) {
    if (problem.context.contains(name) && centres.size() < cloud.size())
      kept.view["cloud_" + name] =
          problem.context.at(name).taken(backdropPoints(std::min(std::ssize(cloud), length), full));
  }
  if (neighbours) addNeighbours(*this, count, stride, kept.view);
  if (!radii.empty()) kept.view["radii"] = perCentre(radii);
  for (std::size_t i = 0; i < quantities.size(); ++i) {
    kept.view[fmt::format("quantity {}: {}", i, quantities[i].name)] = perCentre(quantities[i].values);
  }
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
