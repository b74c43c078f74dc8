// What is stored for the 3D picture of a user's op: its outputs as points among the cloud's.
#pragma once

#include "kernels/core/pictures/background.h"

namespace ks {

/// Positions are [N,3] float32. Any of an output's arrays is empty if it would have no rows.
struct PointArrays {
  struct Output {
    std::size_t port = 0;
    bool isOnCloud = false;  ///< it has a value for each of the cloud's points
    /// Of all of its points, of those that are wrong, and of the reference's that it lacks. The arrays may
    /// hold fewer.
    std::int64_t count = 0, wrongCount = 0, missingCount = 0;
    Array positions{};
    Array values{};   ///< [N] float32, for each position: the only element, or the norm of them all
    Array wrong{};    ///< the worst first
    Array missing{};  ///< likewise
  };

  BackgroundCloud cloud;
  std::vector<Output> outputs;

  Arrays encode() const;
  static bool isIn(const ArrayPaths& paths);
  static PointArrays decode(const ArrayReader& stored);
};

}  // namespace ks
