// What is stored for the picture of an op whose outputs have a row for each of a cloud's centres.
#pragma once

#include "kernels/core/pictures/background.h"

namespace ks {

/// All of it is of the first cloud of the batch. C is the number of stored centres.
struct NeighbourArrays {
  static constexpr const char* kSpecView = "neighbours";

  /// A value that the centres can be coloured by.
  struct Quantity {
    std::string name;
    Array values;  ///< [C] float32
  };

  /// The background cloud may lack some points, so the points that are neighbours have a table of their own.
  struct Neighbours {
    Array positions;     ///< [M,3] float32
    Array cloudIndices;  ///< [M] int32: the index of each of them in the op's cloud
    Array ofCentres;     ///< [C,K] int32: rows of those two arrays, or -1 for an empty slot
  };

  BackgroundCloud cloud;
  std::int64_t outputRows = 0;  ///< the rows that an output has for each cloud
  std::int64_t validRows = 0;   ///< how many of those are not a short cloud's padding
  std::int64_t stride = 1;      ///< every stride-th valid row's centre is stored
  Array centres;                ///< [C,3] float32
  Array radii;                  ///< [C] float32; empty for an op without balls
  Neighbours neighbours;        ///< its arrays are empty for an op that finds none
  std::vector<Quantity> quantities;

  Arrays encode() const;
  static NeighbourArrays decode(const ArrayReader& stored);
};

}  // namespace ks
