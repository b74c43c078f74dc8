#pragma once

#include "kernels/common/device.cuh"
#include "kernels/ops/knn/launchers.h"

namespace ks::knn {

/// The nearest points so far, kept sorted by insertion in one thread's registers. Points must be offered in
/// index order, so that a tie goes to the lowest index.
/// @tparam Count The number of points to keep.
template <int Count>
class FewNearest {
 public:
  __device__ FewNearest() {
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      bits_[i] = ~0U;
      index_[i] = -1;
    }
  }

  __device__ void offer(float distance, int index) {
    const unsigned bits = __float_as_uint(distance);
    if (bits >= bits_[Count - 1]) return;
#pragma unroll
    for (int i = Count - 1; i >= 0; --i) {
      const int before = i > 0 ? i - 1 : 0;
      const bool shifts = i > 0 && bits < bits_[before];
      if (bits < bits_[i]) {
        index_[i] = shifts ? index_[before] : index;
        bits_[i] = shifts ? bits_[before] : bits;
      }
    }
  }

  __device__ void store(const Args& args, int row) const {
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      if (i >= args.neighbours) break;
      if (index_[i] < 0) {
        args.pad(row, i, 0);
      } else {
        args.store(row, i, args.key(__uint_as_float(bits_[i]), index_[i]));
      }
    }
  }

 private:
  unsigned bits_[Count];
  int index_[Count];
};

}  // namespace ks::knn
