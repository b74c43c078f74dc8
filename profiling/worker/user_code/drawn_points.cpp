#include <algorithm>
#include <cmath>

#include "kernels/core/pictures/point_arrays.h"
#include "kernels/core/precision.h"
#include "kernels/harness/error_tally.h"
#include "kernels/harness/points/picture.h"
#include "profiling/worker/user_code/drawn_outputs.h"
#include "profiling/worker/user_code/real_inputs.h"

namespace ks {
namespace {

constexpr std::int64_t kMaxDrawnPoints = 500'000;
constexpr std::size_t kMaxMarkedPoints = 100'000;

// Memory that was never written reads as a huge number.
bool isDrawable(const Point& point) {
  return std::abs(point.x) + std::abs(point.y) + std::abs(point.z) < 1e30F;
}

Array positionsIfAny(const std::vector<Point>& points) {
  return points.empty() ? Array() : positionsOf(points);
}

// The kernel's outputs or the expected ones, as the points of the first batch item.
class DrawnSide {
 public:
  DrawnSide(const EntryPairing& op, std::span<const Point> cloud, Outputs values)
      : op_(op), cloud_(cloud), values_(std::move(values)) {}

  std::span<const double> values(std::size_t port) const { return values_[port].values<double>(); }
  const Shape& shape(std::size_t port) const { return values_[port].shape(); }

  // Each entry is one point.
  Entries entries(std::size_t port) const {
    const PortSpec& spec = op_.spec.outputs[port];
    const OutputRole role = op_.roles.of(port);
    const std::size_t batchAxes = hasBatchAxis(op_.spec, spec) ? 1 : 0;
    const std::int64_t elements = values_[port].size() / (batchAxes == 1 ? shape(port)[0] : 1);
    if (role.drawing == Drawing::Indices) return {{elements}, 0};
    if (role.drawing == Drawing::Values)
      return {shape(port), spec.findAxis(axisOfValues(role)).value_or(0), batchAxes};
    const std::int64_t last = shape(port).back();
    if (pointAxisOf(spec) + 1 < spec.axes.size()) return {{elements / last, last}, 0};
    return {{3, last}, 1};
  }

  std::vector<Point> positions(std::size_t port) const {
    const OutputRole role = op_.roles.of(port);
    const Entries layout = entries(role.carrier.value_or(port));
    const auto from = values(role.carrier.value_or(port));
    if (role.drawing == Drawing::Values && !role.carrier) return {cloud_.begin(), cloud_.end()};
    std::vector<Point> points(layout.count, {NAN, NAN, NAN});
    for (std::int64_t entry = 0; entry < layout.count; ++entry) {
      const auto at = [&](std::int64_t k) { return static_cast<float>(from[layout.element(entry, k)]); };
      if (role.drawing != Drawing::Indices) {
        points[entry] = {at(0), at(1), at(2)};
      } else if (from[entry] >= 0 && from[entry] < static_cast<double>(cloud_.size())) {
        points[entry] = cloud_[static_cast<std::size_t>(from[entry])];
      }
    }
    points.resize(entries(port).count, {NAN, NAN, NAN});
    return points;
  }

 private:
  const std::string& axisOfValues(const OutputRole& role) const {
    if (role.carrier)
      return op_.spec.outputs[*role.carrier].axes[pointAxisOf(op_.spec.outputs[*role.carrier])].name;
    const PortSpec& points = op_.spec.inputs[findSource(op_.spec, port_source::kPoints).value_or(0)];
    return points.axes[dataAxesOf(op_.spec, points).row].name;
  }

  const EntryPairing& op_;
  std::span<const Point> cloud_;
  Outputs values_;  // float64
};

// For each element of either side, its error over its tolerance.
struct ElementErrors {
  std::vector<float> expected, actual;
};

// Where the lengths differ, the entries that have no partner are the wrong ones.
ElementErrors errorsOf(const OutputsToDraw& given, std::size_t port, std::span<const double> actual) {
  const Exact& exact = given.expected.exact[port];
  ElementErrors errors{std::vector<float>(exact.values.size()), std::vector<float>(actual.size())};
  const Shape& shape = given.outputs[port].shape();
  const std::size_t axis = std::ranges::mismatch(shape, exact.values.shape()).in1 - shape.begin();
  if (axis == shape.size()) {
    const auto expected = exact.values.values<double>();
    const auto tolerances = exact.tolerances.values<float>();
    for (std::size_t i = 0; i < actual.size(); ++i)
      errors.actual[i] =
          static_cast<float>(std::min(shareOfTolerance(expected[i], actual[i], tolerances[i]), 1e30));
    errors.expected = errors.actual;
    return errors;
  }
  const auto mark = [](const std::vector<std::int64_t>& unmatched, const Entries& entries,
                       std::vector<float>& to) {
    for (const std::int64_t entry : unmatched) {
      for (std::int64_t k = 0; k < entries.width(); ++k) to[entries.element(entry, k)] = INFINITY;
    }
  };
  const auto unmatched =
      given.expected.unmatched(given.expected.spec.outputs[port].axes[axis].name, given.outputs);
  mark(unmatched.expected, Entries(exact.values.shape(), axis), errors.expected);
  mark(unmatched.actual, Entries(shape, axis), errors.actual);
  return errors;
}

// The positions of the entries that are beyond tolerance, the worst first, and how many there are.
std::pair<Array, std::int64_t> wrongPoints(const DrawnSide& side, std::size_t port,
                                           const std::vector<float>& errors) {
  const Entries entries = side.entries(port);
  std::vector<std::pair<float, std::int64_t>> wrong;
  for (std::int64_t entry = 0; entry < entries.count; ++entry) {
    float worst = 0;
    for (std::int64_t k = 0; k < entries.width(); ++k)
      worst = std::max(worst, errors[entries.element(entry, k)]);
    if (worst > 1) wrong.emplace_back(-worst, entry);
  }
  std::ranges::sort(wrong);
  const auto positions = side.positions(port);
  std::vector<Point> marked;
  for (const auto& [error, entry] : wrong) {
    if (marked.size() < kMaxMarkedPoints && isDrawable(positions[entry])) marked.push_back(positions[entry]);
  }
  return {positionsIfAny(marked), std::ssize(wrong)};
}

PointArrays::Output drawOutput(const OutputsToDraw& given, const DrawnSide& expected, const DrawnSide& actual,
                               std::size_t port) {
  const OutputRole role = given.expected.roles.of(port);
  const Entries entries = actual.entries(port);
  const auto positions = actual.positions(port);
  const auto elements = actual.values(port);
  std::vector<Point> shown;
  std::vector<float> values;
  for (std::int64_t entry = 0; entry < entries.count;
       entry += given.full ? 1 : divideUp(entries.count, kMaxDrawnPoints)) {
    if (!isDrawable(positions[entry])) continue;
    shown.push_back(positions[entry]);
    if (role.drawing != Drawing::Values) continue;
    double squares = 0;
    for (std::int64_t k = 0; k < entries.width(); ++k)
      squares += std::pow(elements[entries.element(entry, k)], 2);
    values.push_back(static_cast<float>(entries.width() == 1 ? elements[entry] : std::sqrt(squares)));
  }
  PointArrays::Output output{.port = port,
                             .isOnCloud = role.drawing == Drawing::Values && !role.carrier,
                             .count = entries.count,
                             .positions = positionsIfAny(shown),
                             .values = values.empty() ? Array() : Array::of({std::ssize(values)}, values)};
  const ElementErrors errors = errorsOf(given, port, elements);
  std::tie(output.wrong, output.wrongCount) = wrongPoints(actual, port, errors.actual);
  // A wrong value lies where the right one does.
  if (role.drawing != Drawing::Values || actual.shape(port) != expected.shape(port))
    std::tie(output.missing, output.missingCount) = wrongPoints(expected, port, errors.expected);
  return output;
}

std::vector<Point> inputCloudOf(const OpSpec& spec, const Problem& problem) {
  const auto port = findSource(spec, port_source::kPoints);
  if (!port) return {};
  const Array coordinates = firstItemOf(spec, *port, problem.inputs[*port]).truncated(2, 3);
  const auto points = asPoints(coordinates);
  return {points.begin(), points.end()};
}

}  // namespace

DrawnArrays drawPoints(const OutputsToDraw& given) {
  const auto& [spec, roles, exact] = given.expected;
  Outputs expectedValues(spec.returnedOutputs());
  Outputs actualValues(spec.returnedOutputs());
  std::vector<std::size_t> ports;
  for (std::size_t port = 0; port < spec.returnedOutputs(); ++port) {
    if (!roles.of(port).is3d()) continue;
    ports.push_back(port);
    expectedValues[port] = exact[port].values;
    actualValues[port] = castTo(given.outputs[port], DType::Float64);
  }
  if (ports.empty()) return {};
  const std::vector<Point> cloud = inputCloudOf(spec, given.problem);
  const DrawnSide expected(given.expected, cloud, expectedValues);
  const DrawnSide actual(given.expected, cloud, actualValues);
  // An op that takes no cloud is drawn over the points that it should give.
  std::vector<Point> background = cloud.empty() ? expected.positions(ports[0]) : cloud;
  if (cloud.empty()) std::erase_if(background, std::not_fn(isDrawable));
  if (background.empty()) return {};
  PointArrays picture{.cloud = backgroundOf(background, given.problem, !cloud.empty(), given.full),
                      .outputs = {}};
  DrawnArrays drawn;
  for (const std::size_t port : ports) {
    const auto& output = picture.outputs.emplace_back(drawOutput(given, expected, actual, port));
    drawn.hasErrors = drawn.hasErrors || output.wrongCount + output.missingCount > 0;
  }
  drawn.arrays = picture.encode();
  return drawn;
}

}  // namespace ks
