#include "profiling/io/sample/solids.h"

#include <algorithm>

namespace ks::sample {
namespace {

Vec least(Vec a, Vec b) { return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)}; }
Vec most(Vec a, Vec b) { return {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)}; }

struct Ray {
  Vec origin, direction, inverse;
};

struct Span {
  Vec entries;  ///< into each axis's slab
  float enter, leave;
};

Span crossBox(const Ray& ray, Vec low, Vec high) {
  const Vec a = (low - ray.origin) * ray.inverse;
  const Vec b = (high - ray.origin) * ray.inverse;
  const Vec in = least(a, b);
  const Vec out = most(a, b);
  return {in, std::max(in.x, std::max(in.y, in.z)), std::min(out.x, std::min(out.y, out.z))};
}

std::optional<Hit> hitEllipsoid(const Ray& ray, const Solid& solid) {
  const Vec radii = (solid.high - solid.low) * 0.5F;
  const Vec origin = (ray.origin - solid.low - radii) / radii;
  const Vec direction = ray.direction / radii;
  const float nearest = -origin.dot(direction) / direction.dot(direction);
  const Vec closest = origin + direction * nearest;
  if (closest.dot(closest) > 1) return std::nullopt;
  const float distance = nearest - std::sqrt((1 - closest.dot(closest)) / direction.dot(direction));
  return Hit{distance, {}, ((origin + direction * distance) / radii).unit(), &solid};
}

std::optional<Hit> hitBox(const Ray& ray, const Solid& solid) {
  auto [entries, enter, leave] = crossBox(ray, solid.low, solid.high);
  const auto facing = [&](float entry, float direction) {
    return entry == enter ? -std::copysign(1.0F, direction) : 0;
  };
  Vec normal{facing(entries.x, ray.direction.x), facing(entries.y, ray.direction.y),
             facing(entries.z, ray.direction.z)};
  for (const auto& cut : solid.cuts) {
    const float approach = cut.normal.dot(ray.direction);
    const float distance = (cut.offset - cut.normal.dot(ray.origin)) / approach;
    if (approach >= 0) {
      leave = std::min(leave, distance);
    } else if (distance > enter) {
      enter = distance;
      normal = cut.normal;
    }
  }
  if (enter > leave) return std::nullopt;
  return Hit{enter, {}, normal.unit(), &solid};
}

}  // namespace

void Scene::add(std::vector<Solid> parts) {
  Thing thing{parts[0].low, parts[0].high, std::move(parts)};
  for (const auto& part : thing.parts) {
    thing.low = least(thing.low, part.low);
    thing.high = most(thing.high, part.high);
  }
  things_.push_back(std::move(thing));
}

std::optional<Hit> Scene::cast(Vec origin, Vec direction, float farthest) const {
  const Ray ray{origin, direction, Vec{1, 1, 1} / direction};
  std::optional<Hit> nearest;
  for (const auto& thing : things_) {
    const Span span = crossBox(ray, thing.low, thing.high);
    if (std::max(span.enter, 0.0F) > std::min(span.leave, farthest)) continue;
    for (const auto& part : thing.parts) {
      const auto hit = part.round ? hitEllipsoid(ray, part) : hitBox(ray, part);
      const bool nearer = hit && hit->distance > 0 && hit->distance < farthest;
      if (!nearer) continue;
      farthest = hit->distance;
      nearest = hit;
    }
  }
  if (nearest) nearest->point = origin + direction * nearest->distance;
  return nearest;
}

}  // namespace ks::sample
