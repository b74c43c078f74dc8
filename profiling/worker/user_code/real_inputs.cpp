#include "profiling/worker/user_code/real_inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "kernels/core/error.h"
#include "kernels/core/precision.h"
#include "kernels/harness/points/selection.h"

namespace ks {
namespace {

constexpr float kWhite = 255;

// One of the four axes of a port. One that the port lacks has the length 1.
struct StridedAxis {
  std::int64_t length = 1, stride = 0;
};

struct PortLayout {
  PortLayout(const DataAxes& axes, const Shape& shape)
      : batch(at(axes.batch, shape)),
        rows(at(axes.row, shape)),
        columns(at(axes.column, shape)),
        channels(at(axes.channel, shape)) {}

  static StridedAxis at(std::optional<std::size_t> axis, const Shape& shape) {
    if (!axis) return {};
    const auto after = std::span(shape).subspan(*axis + 1);
    return {shape[*axis], std::reduce(after.begin(), after.end(), std::int64_t{1}, std::multiplies())};
  }

  // Calls `visit(element, row, column, channel)` for the elements of one item.
  template <class Visit>
  void forEach(std::int64_t item, Visit visit) const {
    for (std::int64_t y = 0; y < rows.length; ++y) {
      for (std::int64_t x = 0; x < columns.length; ++x) {
        for (std::int64_t c = 0; c < channels.length; ++c)
          visit((item * batch.stride) + (y * rows.stride) + (x * columns.stride) + (c * channels.stride), y,
                x, c);
      }
    }
  }

  StridedAxis batch, rows, columns, channels;
};

// The arrays of a cloud that, side by side, make up a port's channels.
using Columns = std::vector<const Array*>;

std::int64_t widthOf(const Array& array) { return array.size() / array.dim(0); }

std::int64_t widthOf(const Columns& columns) {
  return std::transform_reduce(columns.begin(), columns.end(), std::int64_t{0}, std::plus(),
                               [](const Array* array) { return widthOf(*array); });
}

// What the cloud could fill the port with, the default first.
std::vector<Columns> choicesFor(const PortSpec& port, const Arrays& input) {
  using Names = std::vector<const char*>;
  const auto wanted =
      port.source == port_source::kPoints
          ? std::vector<Names>{{"points"}, {"points", "intensity"}}
          : std::vector<Names>{{"features"}, {"intensity", "colours"}, {"intensity"}, {"colours"}};
  std::vector<Columns> choices;
  for (const Names& names : wanted) {
    Columns columns;
    for (const char* name : names) {
      if (input.contains(name)) columns.push_back(&input.at(name));
    }
    if (columns.size() == names.size()) choices.push_back(columns);
  }
  if (port.source == port_source::kFeatures && input.contains("features")) choices.resize(1);
  return choices;
}

// Empty if the port is to be generated.
Columns columnsFor(const OpFolder& op, std::size_t index, std::int64_t channels, const Arrays& input) {
  const PortSpec& port = op.spec.inputs[index];
  const auto choices = choicesFor(port, input);
  for (const Columns& columns : choices) {
    if (widthOf(columns) == channels) return columns;
  }
  if (port.source == port_source::kPoints)
    throw InputError(
        fmt::format("'{}' takes x, y, z and the intensity, but the cloud has no intensity", port.name));
  if (!choices.empty())
    throw InputError(fmt::format("'{}' takes {} features of each point, but the cloud has {}", port.name,
                                 channels, widthOf(choices[0])));
  if (op.fills[index].isGiven) return {};
  throw InputError(fmt::format(
      "'{}' takes the cloud's features, but it has no array named features, no intensity and no colours. To "
      "generate them instead, give that input \"normal\" or \"uniform\" in the spec",
      port.name));
}

// An axis that is fixed, or has been set, keeps its length.
std::int64_t settle(const PortSpec& port, std::optional<std::size_t> axis, std::int64_t usual,
                    Params& params) {
  if (!axis) return 1;
  const Axis& found = port.axes[*axis];
  return found.isFixed() ? found.length
                         : std::get<std::int64_t>(params.try_emplace(found.name, usual).first->second);
}

void settleCloud(const OpFolder& op, std::size_t index, const Arrays& input, Params& params) {
  const PortSpec& port = op.spec.inputs[index];
  const DataAxes axes = dataAxesOf(op.spec, port);
  const auto sizes = sizesOf(input);
  if (!axes.batch && sizes.size() > 1)
    throw InputError(fmt::format("the input is a batch of {} clouds, but '{}' is {}; give it a batch axis",
                                 sizes.size(), port.name, port.notation()));
  settle(port, axes.batch, std::ssize(sizes), params);
  settle(port, axes.row, std::ranges::max(sizes), params);
  const auto choices = choicesFor(port, input);
  columnsFor(op, index, settle(port, axes.channel, choices.empty() ? 1 : widthOf(choices[0]), params), input);
}

void settleImage(const OpSpec& spec, const PortSpec& port, const Array& image, Params& params) {
  const DataAxes axes = dataAxesOf(spec, port);
  settle(port, axes.batch, 1, params);
  const auto height = settle(port, axes.row, image.dim(0), params);
  const auto width = settle(port, axes.column, image.dim(1), params);
  if (height > image.dim(0) || width > image.dim(1))
    throw InputError(fmt::format("'{}' would be {} × {} pixels, but the pair is only {} × {}", port.name,
                                 width, height, image.dim(1), image.dim(0)));
  if (const auto channels = settle(port, axes.channel, 3, params); channels != 1 && channels != 3)
    throw InputError(
        fmt::format("'{}' would have {} channels, but an image has 3, or 1 for grey", port.name, channels));
}

bool isOfCloud(const PortSpec& port) {
  return port.source == port_source::kPoints || port.source == port_source::kFeatures;
}

void fillFromCloud(const PortLayout& layout, const Columns& columns, const Arrays& input, bool isPoints,
                   float* to) {
  const Selection selection = select(input, layout.batch.length, layout.rows.length);
  std::int64_t first = 0;
  for (const Array* column : columns) {
    // Copies of a cloud have been moved apart.
    const Array rows = isPoints && first == 0 ? selection.clouds.points
                                              : castTo(column->taken(selection.sources), DType::Float32);
    const float scale = column->dtype() == DType::UInt8 ? kWhite : 1;
    const auto* from = rows.data<float>();
    const std::int64_t width = widthOf(*column);
    for (std::int64_t item = 0; item < layout.batch.length; ++item) {
      layout.forEach(
          item, [&](std::int64_t element, std::int64_t row, std::int64_t /*x*/, std::int64_t channel) {
            if (channel >= first && channel < first + width)
              to[element] = from[(((item * layout.rows.length) + row) * width) + channel - first] / scale;
          });
    }
    first += width;
  }
}

// A smaller port takes the middle of the image, which keeps its disparities.
void fillFromImage(const PortLayout& layout, const Array& image, float* to) {
  const std::int64_t top = (image.dim(0) - layout.rows.length) / 2;
  const std::int64_t left = (image.dim(1) - layout.columns.length) / 2;
  const auto* pixels = image.data<std::uint8_t>();
  for (std::int64_t item = 0; item < layout.batch.length; ++item) {
    layout.forEach(item, [&](std::int64_t element, std::int64_t y, std::int64_t x, std::int64_t channel) {
      const auto* rgb = pixels + (3 * (((top + y) * image.dim(1)) + left + x));
      const double grey = (0.299 * rgb[0]) + (0.587 * rgb[1]) + (0.114 * rgb[2]);
      to[element] = static_cast<float>(layout.channels.length == 3 ? rgb[channel] : grey) / kWhite;
    });
  }
}

}  // namespace

Params withSizesOfInput(const OpFolder& op, const Arrays& input, Params params) {
  for (std::size_t index = 0; index < op.spec.inputs.size(); ++index) {
    const PortSpec& port = op.spec.inputs[index];
    if (isOfCloud(port)) {
      settleCloud(op, index, input, params);
    } else if (!port.source.empty()) {
      settleImage(op.spec, port, input.at(port.source), params);
    }
  }
  for (const ParamSpec& param : op.spec.params) param.parse(toString(params.at(param.name)));
  return params;
}

Array takeFromInput(const OpFolder& op, std::size_t port, const Shape& shape, const Arrays& input) {
  const PortSpec& spec = op.spec.inputs[port];
  const PortLayout layout(dataAxesOf(op.spec, spec), shape);
  Array values(DType::Float32, shape);
  if (isOfCloud(spec)) {
    const Columns columns = columnsFor(op, port, layout.channels.length, input);
    if (columns.empty()) return {};
    fillFromCloud(layout, columns, input, spec.source == port_source::kPoints, values.data<float>());
  } else {
    fillFromImage(layout, input.at(spec.source), values.data<float>());
  }
  return narrowed(values, typeOf(spec));
}

Arrays attributesOfPoints(const OpSpec& spec, std::size_t port, const Shape& shape, const Arrays& input) {
  const PortLayout layout(dataAxesOf(spec, spec.inputs[port]), shape);
  const auto sources = select(input, layout.batch.length, layout.rows.length).sources;
  Arrays attributes;
  for (const char* name : {"colours", "intensity"}) {
    if (input.contains(name)) attributes[name] = input.at(name).taken(sources);
  }
  return attributes;
}

Array firstItemOf(const OpSpec& spec, std::size_t port, const Array& values) {
  const PortLayout layout(dataAxesOf(spec, spec.inputs[port]), values.shape());
  const Array wide = widened(values);
  const auto* from = wide.data<float>();
  Array item(DType::Float32, {layout.rows.length, layout.columns.length, layout.channels.length});
  auto* to = item.data<float>();
  layout.forEach(0, [&](std::int64_t element, auto... /*place*/) { *to++ = from[element]; });
  return item;
}

}  // namespace ks
