#include "kernels/harness/points/selection.h"

#include <algorithm>
#include <numeric>

#include "kernels/core/random.h"

namespace ks {

float extentAlong(std::span<const Point> points, float Point::* axis) {
  const auto [least, most] = std::ranges::minmax(points, {}, axis);
  return most.*axis - least.*axis;
}

std::vector<std::int64_t> sizesOf(const Arrays& input) {
  return input.contains("lengths") ? asIndices(input.at("lengths")) : std::vector{input.at("points").dim(0)};
}

Selection select(const Arrays& input, std::int64_t batch, std::int64_t count, std::optional<float> step) {
  const auto all = asPoints(input.at("points"));
  const auto sizes = sizesOf(input);
  const bool asTheyAre = count == std::ranges::max(sizes);
  std::vector<std::int64_t> pool(all.size());
  std::iota(pool.begin(), pool.end(), 0);

  Random random(1);
  Selection selection{{Array(DType::Float32, {batch, count, 3})}, {}};
  selection.sources.reserve(batch * count);
  auto* coordinate = selection.clouds.points.data<float>();
  std::vector<std::int64_t> lengths;
  for (std::int64_t cloud = 0, first = 0; cloud < batch; ++cloud) {
    const auto size = sizes[cloud % std::ssize(sizes)];
    const auto own = std::span(pool).subspan(first, size);
    const float apart =
        size < count && !asTheyAre ? step.value_or(extentAlong(all.subspan(first, size), &Point::x)) : 0;
    for (std::int64_t i = 0; i < count; ++i) {
      if (count < size) std::swap(own[i], own[random.integer(i, size - 1)]);
      const auto source = selection.sources.emplace_back(own[asTheyAre && i >= size ? 0 : i % size]);
      const std::int64_t copy = i / size;
      *coordinate++ = copy == 0 ? all[source].x : all[source].x + apart * static_cast<float>(copy);
      *coordinate++ = all[source].y;
      *coordinate++ = all[source].z;
    }
    lengths.push_back(asTheyAre ? size : count);
    first = (first + size) % std::ssize(all);
  }
  if (std::ranges::min(lengths) < count) selection.clouds.lengths = Array::of({batch}, lengths);
  return selection;
}

Array fileRows(const Arrays& input, std::span<const std::int64_t> sources) {
  if (input.contains("rows")) return input.at("rows").taken(sources);
  std::vector<std::int32_t> rows;
  for (const auto size : sizesOf(input)) {
    for (std::int32_t row = 0; row < size; ++row) rows.push_back(row);
  }
  const Shape shape{std::ssize(rows)};
  return Array::adopt(shape, std::move(rows)).taken(sources);
}

}  // namespace ks
