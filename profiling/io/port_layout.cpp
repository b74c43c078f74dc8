#include "profiling/io/port_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "profiling/base/text.h"
#include "profiling/io/clouds/packed.h"

namespace ks {
namespace {

Lengths integersOf(const Array& array) {
  if (array.dtype() == DType::Int32)
    return {array.values<std::int32_t>().begin(), array.values<std::int32_t>().end()};
  return array.dtype() == DType::Int64
             ? Lengths(array.values<std::int64_t>().begin(), array.values<std::int64_t>().end())
             : Lengths();
}

Lengths lengthsOfCloud(const Input& input) {
  return input.arrays.contains("lengths") ? integersOf(input.arrays.at("lengths"))
                                          : Lengths{input.arrays.at("points").dim(0)};
}

// Short clouds repeat their first row.
Array padded(const Array& packed, const Lengths& lengths) {
  const std::int64_t longest = std::ranges::max(lengths);
  requireMemoryToRead(static_cast<double>(lengths.size()) * static_cast<double>(longest) *
                      static_cast<double>(8 + (4 * packed.dim(1))));
  std::vector<std::int64_t> rows;
  for (std::int64_t first = 0; const std::int64_t length : lengths) {
    for (std::int64_t i = 0; i < longest; ++i)
      rows.push_back(std::min(first + (i < length ? i : 0), packed.dim(0) - 1));
    first += length;
  }
  return packed.taken(rows).reshaped({std::ssize(lengths), longest, packed.dim(1)});
}

// From an array such as pointops' "new_offset".
Lengths lengthsOfQueries(const Input& input, std::int64_t rows, std::size_t clouds) {
  Lengths found;
  for (const auto& [name, tensor] : input.tensors) {
    const Lengths values = dividesBatch(name) ? integersOf(tensor) : Lengths();
    const Lengths lengths =
        packedLengths(name, {{'I', 8}, reinterpret_cast<const char*>(values.data()), sizeof(std::int64_t)},
                      values.size(), rows);
    if (lengths.size() == clouds && (found.empty() || lengths != lengthsOfCloud(input))) found = lengths;
  }
  if (!found.empty()) return found;
  throw AmbiguousInput(
      fmt::format(
          "its cloud is a packed batch of {}, and no array such as 'new_offset' divides the {} queries",
          clouds, rows),
      {{"all of it as one cloud", {"--batch-index=none"}}});
}

Shape withBatchAxis(const Array& tensor, const PortSpec& port) {
  Shape shape = tensor.shape();
  if (shape.size() + 1 == port.axes.size()) shape.insert(shape.begin(), 1);
  return shape;
}

// [B,C,...] to [B,...,C].
Shape rotated(Shape shape) {
  std::rotate(shape.begin() + 1, shape.begin() + 2, shape.end());
  return shape;
}

Array withChannelsLast(const Array& tensor, const Shape& shape) {
  Array result(DType::Float32, rotated(shape));
  const std::int64_t channels = shape[1];
  const std::int64_t places = tensor.size() / std::max<std::int64_t>(shape[0] * channels, 1);
  const auto* from = tensor.data<float>();
  auto* to = result.data<float>();
  for (std::int64_t item = 0; item < shape[0]; ++item) {
    for (std::int64_t channel = 0; channel < channels; ++channel) {
      for (std::int64_t place = 0; place < places; ++place)
        to[(((item * places) + place) * channels) + channel] = *from++;
    }
  }
  return result;
}

// A few indices beyond the rows are padding.
bool indicesFit(const Arrays& ports, std::int64_t rows) {
  if (!ports.contains("indices")) return true;
  const Lengths indices = integersOf(ports.at("indices"));
  const auto beyond = std::ranges::count_if(indices, [&](std::int64_t index) { return index > rows; });
  return 20 * beyond <= std::ssize(indices);
}

// Whether the axes of one name agree, and those of a fixed size have it.
bool areConsistent(const OpSpec& spec, const std::map<std::string, Shape>& shapes, const Arrays& ports) {
  std::map<std::string, std::int64_t> extents;
  for (const PortSpec& port : spec.inputs) {
    const auto& axes = port.axes;
    const auto found = shapes.find(port.name);
    for (std::size_t i = 0; found != shapes.end() && found->second.size() == axes.size() && i < axes.size();
         ++i) {
      if (extents.try_emplace(axes[i].name, axes[i].isFixed() ? axes[i].length : found->second[i])
              .first->second != found->second[i])
        return false;
    }
  }
  return !shapes.contains("features") || shapes.at("features").size() != 3 ||
         indicesFit(ports, shapes.at("features")[1]);
}

}  // namespace

void unpackBatch(const Input& input, const OpSpec& spec, Arrays& ports, std::vector<std::string>& notes) {
  const auto cloud = input.tensors.find(input.cloudArray);
  const std::string& port = spec.inputs[0].name;
  if (cloud == input.tensors.end() || !ports.contains(port) ||
      ports.at(port).bytes().data() != cloud->second.bytes().data())
    return;
  const Lengths lengths = lengthsOfCloud(input);
  const Shape& shape = cloud->second.shape();
  const bool isPacked = shape.size() == 2 && lengths.size() > 1;
  // The reader has taken the coordinates out of a wider array, which serve unless it dropped or shifted any.
  const bool isWhole =
      !input.arrays.contains("rows") && input.facts.cloud.value_or(CloudFacts()).origin == Vector3{};
  if (shape.back() != 3 && shape.end()[-2] != 3 && isWhole) {
    ports[port] = isPacked ? input.arrays.at("points") : padded(input.arrays.at("points"), lengths);
    notes.push_back(
        fmt::format("only the coordinates of {} are taken for '{}'", excerpt(input.cloudArray), port));
  }
  if (!isPacked) return;
  const std::int64_t rows = std::reduce(lengths.begin(), lengths.end());
  for (const char* name : {"points", "known", "features", "queries"}) {
    if (!ports.contains(name) || ports.at(name).shape().size() != 2) continue;
    const bool isQueries = std::string_view(name) == "queries";
    if (!isQueries && ports.at(name).dim(0) != rows)
      throw InputError(fmt::format("'{}' has {} rows, and the packed batch has {} finite points", name,
                                   ports.at(name).dim(0), rows));
    const Lengths own = isQueries ? lengthsOfQueries(input, ports.at(name).dim(0), lengths.size()) : lengths;
    ports[name] = padded(ports.at(name), own);
    ports[isQueries ? "query_lengths" : "lengths"] = Array::of({std::ssize(own)}, own);
  }
  notes.push_back(
      fmt::format("the packed batch of {} clouds is padded, and given with its lengths", lengths.size()));
}

void putChannelsLast(const OpSpec& spec, const std::string& layout, Arrays& ports,
                     std::vector<std::string>& notes) {
  if (layout == kChannelsLast) return;
  std::map<std::string, Shape> shapes;
  std::vector<std::string> movable;
  unsigned asked = 0;
  for (const PortSpec& port : spec.inputs) {
    if (!ports.contains(port.name)) continue;
    const auto& axes = port.axes;
    const Shape& shape = shapes[port.name] = withBatchAxis(ports.at(port.name), port);
    if (shape.size() < 3 || ports.at(port.name).dtype() != DType::Float32 ||
        (axes.back().name != "C" && axes.back().name != "3"))
      continue;
    if (layout == kChannelsFirst && axes.back().name == "C") asked |= 1U << movable.size();
    movable.push_back(port.name);
  }
  // Each bit of a choice transposes one port. Of those that fit, it takes the one with the fewest.
  std::optional<unsigned> best;
  for (unsigned choice = 0; choice < 1U << movable.size(); ++choice) {
    auto tried = shapes;
    for (std::size_t i = 0; i < movable.size(); ++i) {
      if ((choice >> i & 1U) != 0) tried[movable[i]] = rotated(tried[movable[i]]);
    }
    if ((choice & asked) == asked && (!best || std::popcount(choice) < std::popcount(*best)) &&
        areConsistent(spec, tried, ports))
      best = choice;
  }
  for (std::size_t i = 0; i < movable.size(); ++i) {
    if ((best.value_or(asked) >> i & 1U) == 0) continue;
    Array& port = ports.at(movable[i]);
    notes.push_back(
        fmt::format("'{}' {} has its channels first, and is transposed", movable[i], toString(port.shape())));
    port = withChannelsLast(port, shapes[movable[i]]);
  }
  if (!best && layout.empty() && shapes.contains("features") && shapes["features"].size() == 3 &&
      !indicesFit(ports, std::max(shapes["features"][1], shapes["features"][2]))) {
    throw AmbiguousInput(
        fmt::format("'indices' reach {}, beyond the points of 'features' {} in either layout; each must "
                    "count within its own cloud",
                    std::ranges::max(integersOf(ports.at("indices"))), toString(shapes["features"])),
        {{"the tensors as they are, where such an index gives zeros",
          {fmt::format("--layout={}", kChannelsLast)}}});
  }
}

Array featuresOfCloud(const Input& input, const Array& features) {
  if (features.dtype() != DType::Float32 || features.shape().size() < 2 || features.shape().size() > 3 ||
      features.size() == 0)
    return {};
  const Lengths lengths = lengthsOfCloud(input);
  const bool isPadded = features.shape().size() == 3;
  const auto cloud = input.tensors.find(input.cloudArray);
  const std::int64_t rows = isPadded && cloud != input.tensors.end()
                                ? std::max(cloud->second.shape().back(), cloud->second.shape().end()[-2])
                                : input.facts.cloud.value_or(CloudFacts()).points;
  Shape shape = isPadded ? features.shape() : Shape{1, features.dim(0), features.dim(1)};
  const bool isFirst = shape[2] == rows && (shape[1] != rows || input.options.layout == kChannelsFirst);
  const Array last = isFirst ? withChannelsLast(features, shape) : features.reshaped(shape);
  const bool isThinned = input.arrays.contains("rows");
  if (last.dim(1) != rows ||
      (isPadded ? last.dim(0) != std::ssize(lengths) : isThinned && lengths.size() > 1))
    return {};
  std::vector<std::int64_t> places;
  for (std::int64_t item = 0; item < std::ssize(lengths); ++item) {
    for (std::int64_t i = 0; i < lengths[item]; ++i) {
      const std::int64_t row = isThinned ? input.arrays.at("rows").data<std::int32_t>()[places.size()]
                                         : (isPadded ? i : std::ssize(places));
      if (row >= rows) return {};
      places.push_back((isPadded ? item * rows : 0) + row);
    }
  }
  return last.reshaped({last.dim(0) * rows, last.dim(2)}).taken(places);
}

}  // namespace ks
