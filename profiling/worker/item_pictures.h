#pragma once

#include "kernels/core/op.h"
#include "profiling/model/case.h"

namespace ks {

/// The pictures of a batch's items, named as model/batch_items.h says; nothing for a batch of one. Unless
/// `full`, they are of as many as keep the run small, and of the one on which the row failed.
/// The row must have its tensors and its verdict. `actual` has float32 in the place of 16-bit floats.
Arrays itemPictures(const Op& op, const Problem& problem, const Outputs& expected, const Outputs& actual,
                    const Case& row, bool full);

}  // namespace ks
