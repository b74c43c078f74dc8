// The items of a batch. Each one's picture is stored among its case's arrays, under a prefix.
#pragma once

#include "profiling/model/case.h"

namespace ks {

/// What comes before the names of an item's arrays. A case that fails on an item also holds the reference's
/// picture of it, since the reference's own case may not.
std::string itemPrefix(std::int64_t item, bool ofReference = false);

/// Whether the port's first axis is the batch's: that of the op's cloud or pair, if it takes one by `from`,
/// or else B.
bool hasItems(const OpSpec& spec, const PortSpec& port);

/// 1 for a problem without a batch axis, and for a case that has no pictures of its items.
std::int64_t batchSizeOf(const OpSpec& spec, const Case& row);
/// The item that holds the first or worst error of a case that failed.
std::optional<std::int64_t> failingItemOf(const OpSpec& spec, const Case& row);

/// The two sides of a picture.
struct PicturedCases {
  Case reference, kernel;
};

/// The cases as if that item were the whole problem, as far as a picture reads them. None if the run did not
/// keep its picture.
std::optional<PicturedCases> casesAtItem(const OpSpec& spec, const Case& reference, const Case& kernel,
                                         std::int64_t item);

}  // namespace ks
