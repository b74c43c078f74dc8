// Seeded clouds whose density varies widely, which is what strains a spatial index.
#pragma once

#include <array>

#include "kernels/core/random.h"
#include "kernels/harness/points/arrays.h"

namespace ks {

enum class Scene : std::uint8_t {
  Room,          ///< a depth camera's view of a furnished room
  FarClusters,   ///< two unit cubes, 5,000 apart
  ManyClusters,  ///< 125 small cubes on a wide lattice
  HeavyTail,     ///< random directions at the radius exp(3 × normal), as from structure from motion
  NestedScales,  ///< eight cubes, each 30 times smaller and nearer to the origin than the one before
  HalfPadding,   ///< a cube, followed by as many copies of its centre
};
inline constexpr std::array kSceneNames{"room",       "far_clusters",  "many_clusters",
                                        "heavy_tail", "nested_scales", "half_padding"};

Array makeScene(Scene scene, std::int64_t batch, std::int64_t count, Random& random);

}  // namespace ks
