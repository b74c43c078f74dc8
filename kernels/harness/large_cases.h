// Builds an op's large cases, which catch kernels that keep an index in 16 bits or in a float, exceed the
// limit on gridDim.y or gridDim.z, or compute byte offsets in 32 bits.
#pragma once

#include "kernels/core/op.h"

namespace ks {

/// A long axis exceeds its power of two by this many elements.
inline constexpr std::int64_t kPastTheLimit = 67;

class LargeCases {
 public:
  using OfSize = std::function<Problem(std::int64_t)>;
  using Maker = std::function<Problem()>;

  /// `make` gets a size past 2^16, and one past 2^17.
  LargeCases& longAxis(const std::string& axis, const OfSize& make);
  /// The same, and a size past 2^24.
  LargeCases& longestAxis(const std::string& axis, const OfSize& make);
  /// `make` gives a problem that has a port of more than 2^24 elements.
  LargeCases& manyElements(const std::string& port, const Maker& make);
  /// The batch that `make` gives is repeated past 2^16 items, and past 2^17.
  LargeCases& manyItems(const Maker& make);
  /// The batch that `make` gives is repeated until the port is past 2^24 elements, and past 2^31 bytes. Its
  /// sizes should be odd, so that an offset that wraps lands on another value.
  LargeCases& manyBytes(const std::string& port, const Maker& make);

  std::vector<LargeCase> list() const { return cases_; }

 private:
  std::vector<LargeCase> cases_;
};

}  // namespace ks
