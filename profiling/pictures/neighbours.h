// What a picture of neighbourhoods shows, as plain values read from a run folder.
#pragma once

#include "profiling/pictures/stored.h"

namespace ks {

/// One case's side of the picture. Positions are [N,3] float32.
class StoredNeighbourhoods {
 public:
  struct Quantity {
    std::string name;
    Array values;  ///< float32, one for each centre
  };
  struct Neighbour {
    std::int64_t index;  ///< in the cloud
    Position position;

    bool operator==(const Neighbour& other) const { return index == other.index; }
  };

  /// Throws InputError if an array is missing or does not have the shape that it should.
  static StoredNeighbourhoods load(const Run& run, const Case& row);

  bool hasNeighbours() const { return static_cast<bool>(neighbours_); }
  /// In the order of the output's slots, without repeats.
  std::vector<Neighbour> neighboursOf(std::int64_t centre) const;
  /// Zero for an op without balls.
  float radiusOf(std::int64_t centre) const { return radii_ ? radii_.data<float>()[centre] : 0; }
  /// The centres whose neighbours or quantities are not the reference's, and those that the verdict names.
  std::vector<std::int64_t> differingFrom(const StoredNeighbourhoods& reference) const;

  Array cloud;
  Array colours, intensity;  ///< of the cloud, if its file had them
  Array centres;
  std::int64_t stride = 1;  ///< only every so-manyth of the op's centres is here
  std::vector<Quantity> quantities;
  std::vector<std::int64_t> worst;  ///< the centres that a verdict of `wrong` names

 private:
  Array members_, memberIndices_, neighbours_, radii_;
};

}  // namespace ks
