// What a picture of sampling shows, as plain values read from a run folder.
#pragma once

#include "kernels/core/pictures/pick_arrays.h"
#include "profiling/pictures/kinds.h"

namespace ks {

extern const PictureKind kPicksPicture;

/// Positions are [N,3] float32.
class Picks {
 public:
  /// The picks after a number of steps.
  struct Moment {
    Array reference;
    Array kernel;
    Array onlyReference;
    Array onlyKernel;
    /// The kernel's pick at the step that the verdict names. It has no row before that step, or for a right
    /// kernel.
    Array firstBad;
    Array latestReference;
    Array latestKernel;
    std::int64_t stepsThatDiffer = 0;
  };

  /// Throws InputError if an array is missing or does not have the shape that it should.
  static Picks load(const Run& run, const Case& reference, const Case& kernel);

  const BackgroundCloud& cloud() const { return cloud_; }
  std::int64_t steps() const { return reference_.dim(0); }
  /// The step that the verdict names, from 0; negative for a right kernel.
  std::int64_t badStep() const { return badStep_; }
  /// `count` is from 1 to `steps()`.
  Moment after(std::int64_t count) const;

 private:
  BackgroundCloud cloud_;
  Array reference_, kernel_;
  std::int64_t badStep_ = -1;
};

}  // namespace ks
