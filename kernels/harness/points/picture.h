// What a run folder keeps of an op on a cloud. Pictures are of a batch's first cloud.
#pragma once

#include "kernels/harness/points/arrays.h"

namespace ks {

/// [N,3]
Array positionsOf(std::span<const Point> points);
/// As many of a cloud's points as a picture needs behind it, and their positions.
std::vector<std::int64_t> backdropPoints(std::int64_t count, bool full);
Array backdrop(std::span<const Point> cloud, bool full);

/// A picture of the kind "neighbours". Every output has a row for each centre.
struct Neighbourhoods {
  struct Quantity {
    std::string name;
    std::vector<float> values;  ///< one for each centre
  };

  std::span<const Point> cloud;
  std::span<const Point> centres;    ///< without any, only the outputs are kept
  Array neighbours;                  ///< [B,centres,K] indices into the cloud; may be absent
  std::vector<float> radii;          ///< of each centre's ball; may be empty
  std::vector<Quantity> quantities;  ///< to colour the centres by, the most telling first

  /// Large outputs lose rows: the sooner if they are not `exact`, since each variant's are then stored.
  StoredArrays keep(const Problem& problem, const Outputs& outputs, bool exact, bool full) const;
};

/// The length of each of the first cloud's rows, in an output [B,rows,...] of float32.
std::vector<float> rowNorms(const Array& output);

}  // namespace ks
