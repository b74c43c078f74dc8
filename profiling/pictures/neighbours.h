// What a picture of neighbourhoods shows, as plain values read from a run folder.
#pragma once

#include "kernels/core/pictures/neighbour_arrays.h"
#include "profiling/pictures/kinds.h"
#include "profiling/pictures/stored.h"

namespace ks {

extern const PictureKind kNeighboursPicture;

/// The reference's side of the picture, or the kernel's.
struct StoredNeighbourhoods : NeighbourArrays {
  struct Neighbour {
    std::int64_t index;  ///< in the cloud
    Position position;

    bool operator==(const Neighbour& other) const { return index == other.index; }
  };

  /// Throws InputError if an array is missing or does not have the shape that it should.
  static StoredNeighbourhoods load(const Run& run, const Case& row);

  bool hasNeighbours() const { return static_cast<bool>(neighbours.ofCentres); }
  /// In the order of the output's slots, without repeats.
  std::vector<Neighbour> neighboursOf(std::int64_t centre) const;
  /// Zero for an op without balls.
  float radiusOf(std::int64_t centre) const { return radii ? radii.data<float>()[centre] : 0; }
  /// The centres whose neighbours or quantities are not the reference's, and those that the verdict names.
  std::vector<std::int64_t> differingFrom(const StoredNeighbourhoods& reference) const;

  std::vector<std::int64_t> worst;  ///< the centres that a verdict of `wrong` names
};

}  // namespace ks
