// What a picture of sampling shows, as plain values read from a run folder.
#pragma once

#include "profiling/model/run_folder.h"

namespace ks {

/// Positions are [N,3] float32.
class Picks {
 public:
  /// How things stand after some steps.
  struct Moment {
    Array reference;
    Array kernel;
    Array onlyReference;
    Array onlyKernel;
    Array firstBad;  ///< the kernel's pick at the step that the verdict names; none before it, or for a right
                     ///< kernel
    Array latestReference;
    Array latestKernel;
    std::int64_t stepsThatDiffer = 0;
  };

  /// Throws InputError if an array is missing or does not have the shape that it should.
  static Picks load(const Run& run, const Case& reference, const Case& kernel);

  const Array& cloud() const { return cloud_; }
  /// These two are absent unless the file had them.
  const Array& colours() const { return colours_; }
  const Array& intensity() const { return intensity_; }
  std::int64_t steps() const { return reference_.dim(0); }
  /// The step that the verdict names, from 0; negative for a right kernel.
  std::int64_t badStep() const { return badStep_; }
  /// From 1 to `steps()`.
  Moment after(std::int64_t count) const;

 private:
  Array cloud_, colours_, intensity_, reference_, kernel_;
  std::int64_t badStep_ = -1;
};

}  // namespace ks
