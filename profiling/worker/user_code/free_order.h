// Pairs the entries of a kernel's outputs with the reference's, along an axis whose order is free.
#pragma once

#include "kernels/core/op.h"
#include "profiling/user_code/port_roles.h"

namespace ks {

/// An array seen as [slices,outer,count,inner], where `count` is the length of one axis. An entry is all of
/// the elements at one position of that axis, in one slice.
struct Entries {
  /// The first `sliceAxes` axes make the slices.
  Entries(const Shape& shape, std::size_t axis, std::size_t sliceAxes = 0);

  std::int64_t width() const { return outer * inner; }
  /// The index in the array of an entry's k-th element.
  std::int64_t element(std::int64_t entry, std::int64_t k, std::int64_t slice = 0) const {
    return (((((slice * outer) + (k / inner)) * count) + entry) * inner) + (k % inner);
  }

  std::int64_t slices = 1, outer = 1, count = 1, inner = 1;
};

/// What a kernel's outputs are paired with. The references must outlive it.
struct EntryPairing {
  const OpSpec& spec;
  const OutputRoles& roles;
  const std::vector<Exact>& exact;

  struct Unmatched {
    std::vector<std::int64_t> expected, actual;  ///< positions along the axis
  };

  /// The entries along a data-dependent axis that have no partner within tolerance.
  Unmatched unmatched(const std::string& axis, const Outputs& actual) const;
  /// `actual` in the expected order, along each free axis, if it has the expected shapes. A wrong entry takes
  /// the place of the one that it is most like. The `omitted` ports are passed over.
  Outputs reordered(Outputs actual, const std::vector<std::size_t>& omitted = {}) const;
};

}  // namespace ks
