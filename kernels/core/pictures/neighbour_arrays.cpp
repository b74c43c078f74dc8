#include "kernels/core/pictures/neighbour_arrays.h"

#include <fmt/format.h>

#include <algorithm>

namespace ks {
namespace {

constexpr const char* kRowCounts = "frame";
constexpr const char* kCentres = "centres";
constexpr const char* kRadii = "radii";
constexpr const char* kNeighbourPositions = "members";
constexpr const char* kNeighbourIndices = "member_indices";
constexpr const char* kNeighboursOfCentres = "neighbours";

// A quantity's array is named by this prefix followed by the quantity's name.
std::string quantityPrefix(std::size_t index) { return fmt::format("quantity {}: ", index); }

}  // namespace

Arrays NeighbourArrays::encode() const {
  Arrays arrays = withoutAbsent({{kRowCounts, Array::of<std::int64_t>({3}, {outputRows, stride, validRows})},
                                 {kCentres, centres},
                                 {kRadii, radii},
                                 {kNeighbourPositions, neighbours.positions},
                                 {kNeighbourIndices, neighbours.cloudIndices},
                                 {kNeighboursOfCentres, neighbours.ofCentres}});
  arrays.merge(cloud.encode());
  for (std::size_t i = 0; i < quantities.size(); ++i)
    arrays[quantityPrefix(i) + quantities[i].name] = quantities[i].values;
  return arrays;
}

NeighbourArrays NeighbourArrays::decode(const ArrayReader& stored) {
  const Array rowCounts = stored.required(kRowCounts, DType::Int64, {3});
  const auto fields = rowCounts.values<std::int64_t>();
  requireValidArray(std::ranges::all_of(fields, isValidLength), kRowCounts);
  NeighbourArrays data;
  data.outputRows = fields[0];
  data.stride = fields[1];
  data.validRows = fields[2];
  const auto count = thinnedSize(data.validRows, data.stride);
  data.cloud = BackgroundCloud::decode(stored);
  data.centres = stored.required(kCentres, DType::Float32, {count, 3});
  data.radii = stored.optional(kRadii, DType::Float32, {count});
  if (stored.contains(kNeighboursOfCentres)) {
    const Array positions = stored.required(kNeighbourPositions, DType::Float32, {kAnyLength, 3});
    data.neighbours = {.positions = positions,
                       .cloudIndices = stored.required(kNeighbourIndices, DType::Int32, {positions.dim(0)}),
                       .ofCentres = stored.required(kNeighboursOfCentres, DType::Int32, {count, kAnyLength})};
  }
  while (true) {
    const std::string prefix = quantityPrefix(data.quantities.size());
    const auto found = stored.paths().lower_bound(prefix);
    if (found == stored.paths().end() || !found->first.starts_with(prefix)) return data;
    data.quantities.push_back(
        {found->first.substr(prefix.size()), stored.required(found->first, DType::Float32, {count})});
  }
}

}  // namespace ks
