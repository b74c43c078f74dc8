#include "profiling/io/port_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <functional>

#include "profiling/io/clouds/columns.h"
#include "profiling/io/clouds/packed.h"
#include "profiling/io/names.h"

namespace ks {
namespace {

using Shapes = std::map<std::string, Shape>;

// [B,C,...] to [B,...,C].
Shape rotated(Shape shape) {
  std::rotate(shape.begin() + 1, shape.begin() + 2, shape.end());
  return shape;
}

// A layout is a bit mask, with a bit for each port that may be transposed. A set bit transposes its port.
class LayoutChooser {
 public:
  LayoutChooser(const Input& input, const OpSpec& spec, const Arrays& ports)
      : input_(input),
        spec_(spec),
        ports_(ports),
        indices_(ports.contains("indices") ? integersOf(ports.at("indices")) : Lengths()) {
    for (const PortSpec& port : spec.inputs) {
      if (!ports.contains(port.name)) continue;
      Shape& shape = shapes[port.name] = ports.at(port.name).shape();
      if (shape.size() + 1 == port.axes.size()) shape.insert(shape.begin(), 1);
      const std::string& last = port.axes.back().name;
      // One value for each cloud is the same in either layout.
      if (shape.size() < 3 || ports.at(port.name).dtype() != DType::Float32 || (last != "C" && last != "3") ||
          ports.at(port.name).size() <= shape[0])
        continue;
      (last == "C" ? featureBits_ : coordinateBits_) |= 1U << movable.size();
      movable.push_back(port.name);
    }
  }

  unsigned choose() const {
    const std::string& given = input_.options.layout;
    const unsigned asked = given == kChannelsFirst ? featureBits_ : 0;
    std::vector<unsigned> layouts;
    for (unsigned layout = 0; layout < 1U << movable.size(); ++layout) {
      if ((given.empty() || (layout & featureBits_) == asked) && axesAgree(shapesIn(layout)))
        layouts.push_back(layout);
    }
    if (given.empty() && shapes.contains("features") && shapes.at("features").size() == 3)
      narrowByRows(layouts);
    if (layouts.empty()) return asked;
    for (const unsigned layout : layouts) {
      if (const unsigned open = (layout ^ layouts[0]) & featureBits_; open != 0) {
        const std::string& port = movable[std::countr_zero(open)];
        throw layoutQuestion(port, ports_.at(port).shape());
      }
    }
    // What is left open is coordinates of three points, [B,3,3]. They follow the other coordinates.
    return (layouts[0] & coordinateBits_) != 0 ? layouts.back() : layouts[0];
  }

  Shapes shapes;  ///< with a batch axis
  std::vector<std::string> movable;

 private:
  Shapes shapesIn(unsigned layout) const {
    Shapes moved = shapes;
    for (std::size_t i = 0; i < movable.size(); ++i) {
      if (((layout >> i) & 1U) != 0) moved[movable[i]] = rotated(moved[movable[i]]);
    }
    return moved;
  }

  // Whether the axes of one name have one length, and the fixed ones have theirs.
  bool axesAgree(const Shapes& tried) const {
    std::map<std::string, std::int64_t> lengths;
    for (const PortSpec& port : spec_.inputs) {
      if (!tried.contains(port.name) || tried.at(port.name).size() != port.axes.size()) continue;
      for (std::size_t i = 0; i < port.axes.size(); ++i) {
        const Axis& axis = port.axes[i];
        const std::int64_t length = tried.at(port.name)[i];
        if (lengths.try_emplace(axis.name, axis.isFixed() ? axis.length : length).first->second != length)
          return false;
      }
    }
    return true;
  }

  // A few indices beyond the rows are padding.
  bool indicesFit(std::int64_t rows) const {
    return 20 * std::ranges::count_if(indices_, [&](std::int64_t index) { return index > rows; }) <=
           std::ssize(indices_);
  }

  // N of the positions that the file has beside the features, such as `xyz`; 0 if it has none.
  std::int64_t pointsPerCloud() const {
    const auto cloud = input_.tensors.find(input_.cloudArray);
    if (cloud == input_.tensors.end() || cloud->second.shape().size() < 2 || !isPositionName(cloud->first) ||
        cloud->second.bytes().data() == ports_.at("features").bytes().data())
      return 0;
    const Shape& shape = cloud->second.shape();
    return isChannelsFirst(shape.end()[-2], shape.back(), input_.options) ? shape.back() : shape.end()[-2];
  }

  // Keeps the layouts in which the features have the right number of rows, by each sign of that number in
  // turn.
  void narrowByRows(std::vector<unsigned>& layouts) const {
    const auto keepWhere = [&](auto test) {
      const auto passes = [&](unsigned layout) { return test(shapesIn(layout).at("features")[1]); };
      const bool anyPasses = std::ranges::any_of(layouts, passes);
      if (anyPasses) std::erase_if(layouts, std::not_fn(passes));
      return anyPasses;
    };
    if (layouts.empty() || indices_.empty()) return;
    const std::int64_t highest = std::ranges::max(indices_);
    if (!keepWhere([&](std::int64_t rows) { return indicesFit(rows); }))
      throw AmbiguousInput(
          fmt::format("'indices' reach {}, beyond the points of 'features' {} in either layout; each must "
                      "count within its own cloud",
                      highest, toString(shapes.at("features"))),
          {{"the tensors as they are, where such an index gives zeros",
            {fmt::format("--layout={}", kChannelsLast)}}});
    keepWhere([points = pointsPerCloud()](std::int64_t rows) { return rows == points; });
    // Indices seldom end at the last of many channels by chance.
    constexpr std::int64_t kMinRows = 16;
    keepWhere([&](std::int64_t rows) { return rows >= kMinRows && highest == rows - 1; });
  }

  const Input& input_;
  const OpSpec& spec_;
  const Arrays& ports_;
  Lengths indices_;
  unsigned featureBits_ = 0;
  unsigned coordinateBits_ = 0;
};

// Square features are taken in the given layout. If that is blank, it throws.
Array featuresIn(const std::string& layout, const Input& input, const Array& features) {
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
  if (shape[1] == rows && shape[2] == rows && rows > 1 && layout.empty())
    throw layoutQuestion("features", features.shape());
  const bool isFirst = shape[2] == rows && (shape[1] != rows || layout == kChannelsFirst);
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

}  // namespace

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

std::string transposedNote(const std::string& port, const Shape& shape) {
  return fmt::format("'{}' {} has its channels first, and is transposed", port, toString(shape));
}

AmbiguousInput layoutQuestion(const std::string& port, const Shape& shape) {
  return {
      fmt::format("'{}' {} could have its channels first or last, and nothing else in the file tells which",
                  port, toString(shape)),
      {{"channels before the points, as pointnet2_ops and MMCV have them",
        {fmt::format("--layout={}", kChannelsFirst)}},
       {"channels in the last axis", {fmt::format("--layout={}", kChannelsLast)}}}};
}

void putChannelsLast(const Input& input, const OpSpec& spec, Arrays& ports, std::vector<std::string>& notes) {
  const LayoutChooser chooser(input, spec, ports);
  const unsigned layout = chooser.choose();
  for (std::size_t i = 0; i < chooser.movable.size(); ++i) {
    if (((layout >> i) & 1U) == 0) continue;
    const std::string& name = chooser.movable[i];
    notes.push_back(transposedNote(name, ports.at(name).shape()));
    ports[name] = withChannelsLast(ports.at(name), chooser.shapes.at(name));
  }
}

bool mayBeFeaturesOfCloud(const Input& input, const Array& features) {
  return static_cast<bool>(featuresIn(kChannelsLast, input, features));
}

Array featuresOfCloud(const Input& input, const Array& features) {
  return featuresIn(input.options.layout, input, features);
}

}  // namespace ks
