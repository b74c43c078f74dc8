// How the CPU variants partition the matrix. A run is a contiguous range of elements: several short rows, or
// part of a long one. A task is a stripe of up to 32 runs that all use the same biases. The partition does
// not depend on the number of threads, so neither does the result.
#pragma once

#include <algorithm>
#include <array>

#include "kernels/common/dense/elements.h"

namespace ks::bias_act {

struct Runs {
  static constexpr int kMaxLength = 2048;
  static constexpr int kRunsPerStripe = 32;
  /// An activation is one long chain of dependent instructions, so those of this many vectors are
  /// interleaved.
  static constexpr int kVectorsAtOnce = 4;

  int rows, channels;
  int rowsInRun = std::max(kMaxLength / channels, 1);
  int partsOfRow = divideUp(channels, kMaxLength);
  int stripes = divideUp(rows, rowsInRun* kRunsPerStripe);

  Runs(int rows, int channels) : rows(rows), channels(channels) {}
  int tasks() const { return stripes * partsOfRow; }

  struct Stripe {
    int firstRow, endRow, firstChannel, width, channels, rowsInRun;
    std::array<float, kMaxLength> bias;  ///< for each element of a run

    int start(int row) const { return (row * channels) + firstChannel; }
    int length(int row) const { return std::min(rowsInRun, endRow - row) * width; }
  };

  template <class T>
  [[gnu::always_inline]] Stripe stripe(int task, const T* bias) const {
    const int firstRow = (task / partsOfRow) * rowsInRun * kRunsPerStripe;
    const int firstChannel = (task % partsOfRow) * kMaxLength;
    Stripe result{firstRow,
                  std::min(firstRow + (rowsInRun * kRunsPerStripe), rows),
                  firstChannel,
                  std::min(kMaxLength, channels - firstChannel),
                  channels,
                  rowsInRun,
                  {}};
    for (int row = 0; row < rowsInRun; ++row) {
      for (int c = 0; c < result.width; ++c)
        result.bias[(row * result.width) + c] = widen(bias[firstChannel + c]);
    }
    return result;
  }
};

}  // namespace ks::bias_act
