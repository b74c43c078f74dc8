// The clouds that an op runs on, chosen from the user's by the parameters `points` and `batch`.
#pragma once

#include "kernels/harness/points/arrays.h"

namespace ks {

/// `points` is [B,N,3]. If the clouds differ in size there are `lengths`, and a short one repeats its first
/// point.
struct Batch {
  Array points;
  Array lengths{};
};

struct Selection {
  Batch clouds;
  std::vector<std::int64_t>
      sources;  ///< for each of the batch's points, which of the input's it is, or is a copy of
};

/// Of each of the input's clouds.
std::vector<std::int64_t> sizesOf(const Arrays& input);

/// The input's clouds in turn, `batch` in all. Unless `count` is the size of the largest, each is brought to
/// it: by a seeded subsample, or by copies along x, `step` apart or else side by side.
Selection select(const Arrays& input, std::int64_t batch, std::int64_t count, std::optional<float> step = {});

/// For each selected point, its row in its own file: int32.
Array fileRows(const Arrays& input, std::span<const std::int64_t> sources);

float extentAlong(std::span<const Point> points, float Point::* axis);

}  // namespace ks
