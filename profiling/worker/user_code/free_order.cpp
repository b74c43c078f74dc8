#include "profiling/worker/user_code/free_order.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "kernels/core/precision.h"
#include "kernels/harness/error_tally.h"

namespace ks {
namespace {

constexpr std::int64_t kNoPartner = -1;
// Entries are sorted by a weighted sum of their first few floats. Irrational weights keep a grid's points
// apart.
constexpr std::array kKeyWeights{1.0, 0.7548776662, 0.5698402910};
// Once an entry has a partner, this many more are tried. It bounds the work where many entries are alike.
constexpr int kMaxFurtherCandidates = 64;

struct ComparedPort {
  Array converted;  // owns `actual`
  std::span<const double> expected, actual;
  std::span<const float> tolerances;
  Entries ofExpected, ofActual;
  bool isInteger;
};

// A nearest-neighbour search in one slice, where the distance is the largest error over its tolerance.
class SliceMatcher {
 public:
  struct Pass {
    bool usesIntegers, withinTolerance;
  };

  SliceMatcher(const std::vector<ComparedPort>& ports, std::int64_t slice, std::span<std::int64_t> partners)
      : ports_(ports), slice_(slice), partners_(partners), taken_(ports[0].ofActual.count) {}

  void run(Pass pass) {
    pass_ = pass;
    open_.clear();
    reach_ = 0;
    for (std::int64_t entry = 0; entry < std::ssize(partners_); ++entry) {
      if (partners_[entry] == kNoPartner) open_.emplace(keyOf(entry, /*isExpected=*/true), entry);
    }
    for (std::int64_t entry = 0; entry < std::ssize(taken_) && !open_.empty(); ++entry) {
      const auto partner = taken_[entry] ? open_.end() : nearestTo(entry);
      if (partner == open_.end()) continue;
      partners_[partner->second] = entry;
      taken_[entry] = true;
      open_.erase(partner);
    }
  }

 private:
  // A hash of the integers, and the weighted sum.
  using Key = std::pair<std::uint64_t, double>;
  using Open = std::multimap<Key, std::int64_t>;

  Key keyOf(std::int64_t entry, bool isExpected) {
    Key key;
    double reach = 0;
    const auto* weight = kKeyWeights.begin();
    for (const ComparedPort& port : ports_) {
      const Entries& entries = isExpected ? port.ofExpected : port.ofActual;
      for (std::int64_t k = 0;
           k < entries.width() && (port.isInteger ? pass_.usesIntegers : weight != kKeyWeights.end()); ++k) {
        const std::int64_t at = entries.element(entry, k, slice_);
        const double value = (isExpected ? port.expected : port.actual)[at];
        if (port.isInteger) {
          key.first =
              (std::rotl(key.first, 23) ^ std::bit_cast<std::uint64_t>(value)) * 0x9E3779B97F4A7C15ULL;
          continue;
        }
        if (std::isfinite(value)) key.second += *weight * value;
        if (isExpected && std::isfinite(port.tolerances[at])) reach += *weight * port.tolerances[at];
        ++weight;
      }
    }
    reach_ = std::max(reach_, 1.001 * reach);
    return key;
  }

  // It stops once that is above `limit`.
  double distance(std::int64_t expected, std::int64_t actual, double limit) const {
    double largest = 0;
    for (const ComparedPort& port : ports_) {
      if (port.isInteger && !pass_.usesIntegers) continue;
      for (std::int64_t k = 0; k < port.ofExpected.width() && largest <= limit; ++k) {
        const std::int64_t at = port.ofExpected.element(expected, k, slice_);
        largest = std::max(largest, shareOfTolerance(port.expected[at],
                                                     port.actual[port.ofActual.element(actual, k, slice_)],
                                                     port.tolerances[at]));
      }
    }
    return largest;
  }

  // Looks outward from the entry's own key, until the keys alone are further apart than the best so far.
  Open::iterator nearestTo(std::int64_t entry) {
    const Key key = keyOf(entry, /*isExpected=*/false);
    const auto gapTo = [&](Open::iterator other) {
      return other->first.first == key.first ? std::abs(other->first.second - key.second) : HUGE_VAL;
    };
    auto above = open_.lower_bound(key);
    auto below = above;
    auto best = open_.end();
    double least = pass_.withinTolerance ? 1 : HUGE_VAL;
    for (int further = 0; further < kMaxFurtherCandidates && least > 0;
         further += best == open_.end() ? 0 : 1) {
      const double up = above == open_.end() ? HUGE_VAL : gapTo(above);
      const double down = below == open_.begin() ? HUGE_VAL : gapTo(std::prev(below));
      if (const double gap = std::min(up, down); std::isinf(gap) || gap > least * reach_) break;
      const auto candidate = up <= down ? above++ : --below;
      const double found = distance(candidate->second, entry, least);
      if (found < least || (found == least && best == open_.end())) {
        best = candidate;
        least = found;
      }
    }
    return best;
  }

  const std::vector<ComparedPort>& ports_;
  std::int64_t slice_;
  std::span<std::int64_t> partners_;
  std::vector<bool> taken_;
  Pass pass_{};
  Open open_;
  double reach_ = 0;  // the most by which the sums of two entries differ if they agree within tolerance
};

// The outputs that have the axis, at the length that the kernel gave it. Positions along a free axis say
// nothing while that is `unordered`.
std::vector<ComparedPort> comparedPorts(const EntryPairing& pairing, const std::string& axis,
                                        const Outputs& actual, const std::vector<std::size_t>& omitted,
                                        const std::vector<std::string>& unordered) {
  std::vector<ComparedPort> ports;
  for (std::size_t port = 0; port < pairing.spec.returnedOutputs(); ++port) {
    const PortSpec& spec = pairing.spec.outputs[port];
    const auto position = spec.findAxis(axis);
    if (!position || std::ranges::count(omitted, port) > 0 ||
        std::ranges::count(unordered, pairing.roles.of(port).indexes) > 0 ||
        (!ports.empty() && actual[port].dim(*position) != ports[0].ofActual.count))
      continue;
    const Exact& exact = pairing.exact[port];
    const std::size_t sliceAxes = sliceAxesOf(pairing.spec, spec, axis);
    const Array converted = castTo(actual[port], DType::Float64);
    ports.push_back({converted, exact.values.values<double>(), converted.values<double>(),
                     exact.tolerances.values<float>(), Entries(exact.values.shape(), *position, sliceAxes),
                     Entries(converted.shape(), *position, sliceAxes),
                     info(spec.dtypes.front()).code == KS_TYPE_INT});
  }
  return ports;
}

bool waitsForAnother(const EntryPairing& pairing, const std::string& axis,
                     const std::vector<std::string>& unordered) {
  for (std::size_t port = 0; port < pairing.spec.returnedOutputs(); ++port) {
    const std::string indexed = pairing.roles.of(port).indexes;
    if (pairing.spec.outputs[port].hasAxis(axis) && indexed != axis &&
        std::ranges::count(unordered, indexed) > 0)
      return true;
  }
  return false;
}

// For each slice and expected entry, the kernel's entry.
std::vector<std::int64_t> partnersIn(const std::vector<ComparedPort>& ports, bool pairsWrongEntries) {
  const Entries& expected = ports[0].ofExpected;
  std::vector<std::int64_t> partners(expected.slices * expected.count, kNoPartner);
  for (std::int64_t slice = 0; slice < expected.slices; ++slice) {
    SliceMatcher matcher(ports, slice, std::span(partners).subspan(slice * expected.count, expected.count));
    matcher.run({.usesIntegers = true, .withinTolerance = true});
    if (!pairsWrongEntries) continue;
    matcher.run({.usesIntegers = false, .withinTolerance = true});
    matcher.run({.usesIntegers = true, .withinTolerance = false});
    matcher.run({.usesIntegers = false, .withinTolerance = false});
  }
  return partners;
}

Array permuted(const Array& array, const Entries& entries, std::span<const std::int64_t> partners) {
  Array result(array.dtype(), array.shape());
  const std::size_t size = info(array.dtype()).size;
  for (std::int64_t i = 0; i < std::ssize(partners); ++i) {
    const auto [slice, entry] = std::div(i, entries.count);
    for (std::int64_t k = 0; k < entries.width(); k += entries.inner)
      std::ranges::copy(
          array.bytes().subspan(entries.element(partners[i], k, slice) * size, entries.inner * size),
          result.bytes().subspan(entries.element(entry, k, slice) * size).begin());
  }
  return result;
}

// Positions along the axis, as they are once it has been reordered. Others, such as -1, stay.
Array renumbered(const Array& indices, std::span<const std::int64_t> partners) {
  std::vector<std::int64_t> places(partners.size());
  for (std::int64_t entry = 0; entry < std::ssize(partners); ++entry) places[partners[entry]] = entry;
  const Array wide = castTo(indices, DType::Int64);
  Array result(DType::Int64, indices.shape());
  std::ranges::transform(wide.values<std::int64_t>(), result.data<std::int64_t>(), [&](std::int64_t index) {
    return index >= 0 && index < std::ssize(places) ? places[index] : index;
  });
  return castTo(result, indices.dtype());
}

}  // namespace

Entries::Entries(const Shape& shape, std::size_t axis, std::size_t sliceAxes) : count(shape.at(axis)) {
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (i != axis) (i < sliceAxes ? slices : (i < axis ? outer : inner)) *= shape[i];
  }
}

EntryPairing::Unmatched EntryPairing::unmatched(const std::string& axis, const Outputs& actual) const {
  const auto ports = comparedPorts(*this, axis, actual, {}, roles.anyOrder);
  Unmatched left;
  if (ports.empty()) return left;
  const auto partners = partnersIn(ports, /*pairsWrongEntries=*/false);
  std::vector<bool> isTaken(ports[0].ofActual.count);
  for (std::int64_t entry = 0; entry < std::ssize(partners); ++entry) {
    if (partners[entry] == kNoPartner) {
      left.expected.push_back(entry);
    } else {
      isTaken[partners[entry]] = true;
    }
  }
  for (std::int64_t entry = 0; entry < std::ssize(isTaken); ++entry) {
    if (!isTaken[entry]) left.actual.push_back(entry);
  }
  return left;
}

Outputs EntryPairing::reordered(Outputs actual, const std::vector<std::size_t>& omitted) const {
  for (std::size_t port = 0; port < spec.returnedOutputs(); ++port) {
    if (std::ranges::count(omitted, port) == 0 && actual[port].shape() != exact[port].values.shape())
      return actual;
  }
  for (auto unordered = roles.anyOrder; !unordered.empty();) {
    // Vertices come before the faces that index them.
    const auto next = std::ranges::min_element(
        unordered, {}, [&](const std::string& each) { return waitsForAnother(*this, each, unordered); });
    const auto ports = comparedPorts(*this, *next, actual, omitted, unordered);
    const std::string axis = std::move(*next);
    unordered.erase(next);
    if (ports.empty()) continue;
    const auto partners = partnersIn(ports, /*pairsWrongEntries=*/true);
    for (std::size_t port = 0; port < spec.returnedOutputs(); ++port) {
      if (std::ranges::count(omitted, port) > 0) continue;
      if (const auto position = spec.outputs[port].findAxis(axis))
        actual[port] = permuted(
            actual[port],
            Entries(actual[port].shape(), *position, sliceAxesOf(spec, spec.outputs[port], axis)), partners);
      if (roles.of(port).indexes == axis) actual[port] = renumbered(actual[port], partners);
    }
  }
  return actual;
}

}  // namespace ks
