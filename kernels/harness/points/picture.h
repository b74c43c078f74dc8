// What a run folder keeps of an op on a cloud. Pictures are of a batch's first cloud.
#pragma once

#include "kernels/core/pictures/background.h"
#include "kernels/harness/points/arrays.h"

namespace ks {

/// [N,3]
Array positionsOf(std::span<const Point> points);
/// The problem's first cloud, thinned unless `full`. With `withAttributes`, it has the colours and intensity
/// that the problem's context holds for it.
BackgroundCloud backgroundOf(std::span<const Point> cloud, const Problem& problem, bool withAttributes,
                             bool full);
/// The rows at these indices of an array in the problem's context; an empty Array if there is none.
Array contextRows(const Problem& problem, const std::string& name, std::span<const std::int64_t> indices);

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
  std::vector<Quantity> quantities;  ///< to colour the centres by, the most informative first

  /// A large output is stored as every n-th row. The limit is lower for an op that is not `exact`, since its
  /// variants' outputs differ and each is stored separately.
  StoredArrays keep(const Problem& problem, const Outputs& outputs, bool exact, bool full) const;
};

/// The Euclidean norm of each of the first cloud's rows, in an output [B,rows,...] of float32.
std::vector<float> rowNorms(const Array& output);

}  // namespace ks
