#include "profiling/user_code/port_roles.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "kernels/core/error.h"
#include "kernels/include/kernelscope.h"

namespace ks {
namespace {

constexpr std::array<std::string_view, 6> kDrawingNames{"image",  "points", "indices",
                                                        "values", "argmin", "argmax"};

bool hasLength(const Axis& axis, std::initializer_list<std::int64_t> lengths) {
  return axis.isFixed() && std::ranges::count(lengths, axis.length) > 0;
}

bool holdsIntegers(const PortSpec& port) { return info(port.dtypes.front()).code == KS_TYPE_INT; }

[[noreturn]] void refuseShape(const PortSpec& port, const char* shapes) {
  throw InputError(fmt::format("'{}' is {}, but an input from \"{}\" must hold floats, in the shape {}",
                               port.name, port.notation(), port.source, shapes));
}

DataAxes axesOfPoints(const PortSpec& port) {
  const std::size_t rank = port.axes.size();
  if (holdsIntegers(port) || rank < 2 || rank > 3 ||
      !(hasLength(port.axes[rank - 1], {3, 4}) || hasLength(port.axes[rank - 2], {3, 4})))
    refuseShape(port, "[N,3] or [3,N], with 4 for the intensity too, and after a batch axis if any");
  const bool isLast = hasLength(port.axes[rank - 1], {3, 4});
  return {.batch = rank == 3 ? std::optional<std::size_t>(0) : std::nullopt,
          .row = rank - (isLast ? 2 : 1),
          .channel = rank - (isLast ? 1 : 2)};
}

DataAxes axesOfFeatures(const OpSpec& spec, const PortSpec& port) {
  const auto points = findSource(spec, port_source::kPoints);
  if (!points)
    throw InputError(
        fmt::format(R"('{}' is from "features", so another input must be from "points")", port.name));
  const PortSpec& cloud = spec.inputs[*points];
  const DataAxes ofCloud = axesOfPoints(cloud);
  const auto row = port.findAxis(cloud.axes[ofCloud.row].name);
  const std::size_t first = ofCloud.batch ? 1 : 0;
  if (holdsIntegers(port) || !row || port.axes.size() > first + 2 ||
      (ofCloud.batch && port.axes[0].name != cloud.axes[0].name))
    refuseShape(port, "[N], [N,C] or [C,N], with the points' own N and batch axis");
  DataAxes axes{.batch = ofCloud.batch, .row = *row};
  if (port.axes.size() == first + 2) axes.channel = *row == first ? first + 1 : first;
  return axes;
}

DataAxes axesOfImage(const PortSpec& port) {
  const std::size_t rank = port.axes.size();
  const auto isChannels = [](const Axis& axis) { return !axis.isFixed() || hasLength(axis, {1, 3}); };
  const bool isLast = rank > 2 && hasLength(port.axes.back(), {1, 3});
  if (holdsIntegers(port) || rank < 2 || rank > 4 ||
      (rank > 2 && !isLast && !isChannels(port.axes[rank - 3])))
    refuseShape(port, "[H,W], [3,H,W] or [H,W,3], with 1 for grey, and after a batch axis if any");
  DataAxes axes{.row = rank - (isLast ? 3 : 2), .column = rank - (isLast ? 2 : 1)};
  if (rank > 2) axes.channel = rank - (isLast ? 1 : 3);
  if (rank == 4) axes.batch = 0;
  return axes;
}

// Blank if the op takes no cloud.
std::string cloudAxisOf(const OpSpec& spec) {
  const auto points = findSource(spec, port_source::kPoints);
  return points ? spec.inputs[*points].axes[axesOfPoints(spec.inputs[*points]).row].name : "";
}

bool mayBePoints(const PortSpec& port) {
  const std::size_t rank = port.axes.size();
  return !holdsIntegers(port) && rank >= 2 &&
         ((port.axes.back().isFixed() && port.axes.back().length >= 3) ||
          hasLength(port.axes[rank - 2], {3}));
}

Drawing drawingOf(const OpSpec& spec, const PortSpec& port, const OutputKeys& keys) {
  const std::string cloudAxis = cloudAxisOf(spec);
  if (keys.draw.empty()) {
    if (cloudAxis.empty()) return Drawing::Image;
    if (keys.indexes == cloudAxis) return Drawing::Indices;
    if (port.hasAxis(cloudAxis)) return Drawing::Values;
    return mayBePoints(port) && hasLength(port.axes.back(), {3}) ? Drawing::Points : Drawing::Image;
  }
  const auto* name = std::ranges::find(kDrawingNames, keys.draw);
  if (name == kDrawingNames.end())
    throw InputError(fmt::format("'draw' of the output '{}' must be one of {}, not '{}'", port.name,
                                 fmt::join(kDrawingNames, ", "), keys.draw));
  const auto drawing = static_cast<Drawing>(name - kDrawingNames.begin());
  const auto require = [&](bool holds, const char* what) {
    if (!holds) throw InputError(fmt::format("'{}' is drawn as {}, so {}", port.name, keys.draw, what));
  };
  if (drawing == Drawing::Points)
    require(mayBePoints(port), "it must hold floats, in the shape [M,3] or [3,M]");
  if (drawing == Drawing::Indices)
    require(holdsIntegers(port) && !cloudAxis.empty(),
            R"(it must hold integers, and an input be from "points")");
  if (drawing == Drawing::ArgMin || drawing == Drawing::ArgMax)
    require(port.axes.size() == (hasBatchAxis(spec, port) ? 4 : 3),
            "it must have one axis besides the image's");
  return drawing;
}

std::optional<std::size_t> findCarrier(const OpSpec& spec, const OutputRoles& roles, const PortSpec& port) {
  for (std::size_t other = 0; other < roles.byPort.size(); ++other) {
    const PortSpec& points = spec.outputs[other];
    if (roles.byPort[other].drawing == Drawing::Points &&
        points.axes.size() == (hasBatchAxis(spec, points) ? 3 : 2) &&
        port.hasAxis(points.axes[pointAxisOf(points)].name))
      return other;
  }
  return std::nullopt;
}

void checkFreeAxis(const OpSpec& spec, const std::vector<std::string>& anyOrder, const std::string& axis) {
  std::optional<std::vector<std::string>> slices;
  for (const PortSpec& port : spec.outputs) {
    if (!port.hasAxis(axis)) continue;
    if (std::ranges::count_if(
            port.axes, [&](const Axis& each) { return std::ranges::count(anyOrder, each.name) > 0; }) > 1)
      throw InputError(fmt::format("'{}' may be in any order along only one of its axes", port.name));
    std::vector<std::string> names(sliceAxesOf(spec, port, axis));
    for (std::size_t i = 0; i < names.size(); ++i) names[i] = port.axes[i].name;
    if (slices && *slices != names)
      throw InputError(fmt::format(
          "the outputs that are in any order along {} must have the same axes before it, and '{}' has others",
          axis, port.name));
    slices = names;
  }
  if (!slices) throw InputError(fmt::format("'any_order' lists {}, which is no axis of an output", axis));
}

void checkIndexes(const OpSpec& spec, const OutputRoles& roles, const PortSpec& port,
                  const std::string& axis) {
  const auto hasIt = [&](const PortSpec& each) { return each.hasAxis(axis); };
  const auto output = std::ranges::find_if(spec.outputs, hasIt);
  if (!holdsIntegers(port) || (output == spec.outputs.end() && std::ranges::none_of(spec.inputs, hasIt)))
    throw InputError(fmt::format("'{}' indexes {}, so it must hold integers, and a port must have that axis",
                                 port.name, axis));
  if (std::ranges::count(roles.anyOrder, axis) > 0 && sliceAxesOf(spec, *output, axis) > 0)
    throw InputError(fmt::format("'{}' cannot index {}, which has another order in each slice of '{}'",
                                 port.name, axis, output->name));
}

}  // namespace

DataAxes dataAxesOf(const OpSpec& spec, const PortSpec& port) {
  if (port.source == port_source::kPoints) return axesOfPoints(port);
  return port.source == port_source::kFeatures ? axesOfFeatures(spec, port) : axesOfImage(port);
}

std::optional<std::size_t> findSource(const OpSpec& spec, std::string_view source) {
  const auto found = std::ranges::find(spec.inputs, source, &PortSpec::source);
  return found == spec.inputs.end() ? std::nullopt : std::optional<std::size_t>(found - spec.inputs.begin());
}

std::optional<std::size_t> findBackground(const OpSpec& spec) {
  for (const char* source : {port_source::kPoints, port_source::kLeft, port_source::kRight}) {
    if (const auto port = findSource(spec, source)) return port;
  }
  return std::nullopt;
}

bool hasBatchAxis(const OpSpec& spec, const PortSpec& output) {
  const auto port = findBackground(spec);
  return port && dataAxesOf(spec, spec.inputs[*port]).batch && output.axes.size() > 1 &&
         output.axes[0].name == spec.inputs[*port].axes[0].name;
}

std::optional<std::size_t> findCount(const OpSpec& spec, std::string_view axis) {
  const auto found = std::ranges::find(spec.outputs, axis, &PortSpec::name);
  return found == spec.outputs.end() || !found->isCount
             ? std::nullopt
             : std::optional<std::size_t>(found - spec.outputs.begin());
}

std::size_t sliceAxesOf(const OpSpec& spec, const PortSpec& output, const std::string& axis) {
  if (findCount(spec, axis)) return 0;
  return std::ranges::find_if(output.axes,
                              [&](const Axis& each) { return each.name == axis || each.isFixed(); }) -
         output.axes.begin();
}

std::size_t pointAxisOf(const PortSpec& output) {
  return output.axes.size() - (output.axes.back().isFixed() && output.axes.back().length >= 3 ? 2 : 1);
}

OutputRoles rolesOfOutputs(const OpSpec& spec, const std::vector<OutputKeys>& keys,
                           const std::vector<std::string>& anyOrder) {
  OutputRoles roles{.anyOrder = anyOrder};
  for (const auto& axis : anyOrder) checkFreeAxis(spec, anyOrder, axis);
  for (std::size_t port = 0; port < keys.size(); ++port) {
    if (!keys[port].indexes.empty()) checkIndexes(spec, roles, spec.outputs[port], keys[port].indexes);
    roles.byPort.push_back(
        {.drawing = drawingOf(spec, spec.outputs[port], keys[port]), .indexes = keys[port].indexes});
  }
  for (std::size_t port = 0; port < keys.size(); ++port) {
    OutputRole& role = roles.byPort[port];
    const PortSpec& output = spec.outputs[port];
    const bool isOpen = keys[port].draw.empty() && role.drawing == Drawing::Image;
    if (!isOpen && (role.drawing != Drawing::Values || output.hasAxis(cloudAxisOf(spec)))) continue;
    role.carrier = findCarrier(spec, roles, output);
    if (role.carrier) role.drawing = Drawing::Values;
    if (!role.carrier && !isOpen)
      throw InputError(
          fmt::format("'{}' is drawn as values, so it must share an axis with the input's points, or with an "
                      "output that is "
                      "drawn as points",
                      output.name));
  }
  return roles;
}

}  // namespace ks
