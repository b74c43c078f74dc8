#pragma once

#include "profiling/io/sample/solids.h"

namespace ks::sample {

inline constexpr float kRoadHalfWidth = 5.6F;
/// A side street crosses between these two values of x.
inline constexpr float kCrossingStart = 24;
inline constexpr float kCrossingEnd = 33;

/// Houses, parked and moving cars, trees, lamps and people, round a sensor above the origin.
Scene makeStreet();

/// The colour that a camera sees along a ray, lit and textured, from 0 to 1.
Vec shade(const Scene& scene, const std::optional<Hit>& hit, Vec direction);

}  // namespace ks::sample
