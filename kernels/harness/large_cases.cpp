#include "kernels/harness/large_cases.h"

#include <fmt/format.h>

namespace ks {
namespace {

// Enough for ports of 2^24 elements, the reference's temporaries and the answer in float64.
constexpr double kBytesPast2To24 = 3e9;

std::int64_t past(int power) { return (std::int64_t{1} << power) + kPastTheLimit; }

}  // namespace

LargeCases& LargeCases::longAxis(const std::string& axis, const OfSize& make) {
  for (const auto size : {past(16), past(17)})
    cases_.push_back({fmt::format("{}_{}", axis, size), [=] { return make(size); }});
  return *this;
}

LargeCases& LargeCases::longestAxis(const std::string& axis, const OfSize& make) {
  longAxis(axis, make);
  cases_.push_back({fmt::format("{}_{}", axis, past(24)), [=] { return make(past(24)); }, kBytesPast2To24});
  return *this;
}

LargeCases& LargeCases::manyElements(const std::string& port, const Maker& make) {
  cases_.push_back({"one_item_of_" + port + "_past_2^24_elements", make, kBytesPast2To24});
  return *this;
}

LargeCases& LargeCases::manyItems(const Maker& make) {
  for (const int power : {16, 17})
    cases_.push_back({.name = fmt::format("batch_past_2^{}", power), .make = make, .minItems = past(power)});
  return *this;
}

LargeCases& LargeCases::manyBytes(const std::string& port, const Maker& make) {
  // An index has up to eight bytes.
  cases_.push_back({.name = port + "_past_2^24_elements", .make = make, .minBytes = past(27)});
  cases_.push_back({.name = port + "_past_2^31_bytes", .make = make, .minBytes = past(31)});
  return *this;
}

}  // namespace ks
