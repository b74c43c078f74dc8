// What the 3D picture of a user's op shows, as plain values read from a run folder.
#pragma once

#include "kernels/core/pictures/point_arrays.h"
#include "profiling/pictures/kinds.h"

namespace ks {

extern const PictureKind kPointsPicture;

struct DrawnPoints {
  /// No array of positions is absent here, though it may have no rows.
  struct Output {
    std::string name;
    PointArrays::Output reference, kernel;
    ColourMap colours;  ///< of the values, where it has them

    bool hasErrors() const { return kernel.wrongCount + kernel.missingCount > 0; }
    /// The colour of each position of one side; none if it has no values.
    std::vector<Rgb> coloursOf(const PointArrays::Output& side) const;
  };

  /// Throws InputError if an array is missing or does not have the shape that it should.
  static DrawnPoints load(const Run& run, const Case& reference, const Case& kernel);
  /// The first output that has errors, or else the first.
  std::size_t mostTelling() const;

  BackgroundCloud cloud;
  std::vector<Output> outputs;
};

}  // namespace ks
