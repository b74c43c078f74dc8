// Textures are functions of the point in space, so both cameras see the same ones and can be matched.
#include <algorithm>

#include "profiling/io/sample/street.h"

namespace ks::sample {
namespace {

constexpr Vec kHaze{0.8F, 0.86F, 0.93F};
constexpr Vec kWhite{0.95F, 0.95F, 0.93F};

Vec mix(Vec a, Vec b, float share) { return a + (b - a) * std::clamp(share, 0.0F, 1.0F); }
float wrap(float value, float period) { return value - period * std::floor(value / period); }

// From -1 to 1, for a cell of the unit grid.
float hash(float x, float y, float z) {
  const auto word = [](float value) {
    return static_cast<std::uint32_t>(static_cast<std::int32_t>(std::floor(value)));
  };
  std::uint32_t bits = word(x) * 73856093U ^ word(y) * 19349663U ^ word(z) * 83492791U;
  bits = (bits ^ bits >> 15U) * 2246822519U;
  bits = (bits ^ bits >> 13U) * 3266489917U;
  return static_cast<float>(bits >> 8U) / (1U << 23U) - 1;
}

float noise(Vec p) {
  const auto blend = [](float a, float b, float at) { return a + (b - a) * (at - std::floor(at)); };
  const auto alongX = [&](float y, float z) { return blend(hash(p.x, y, z), hash(p.x + 1, y, z), p.x); };
  const auto alongY = [&](float z) { return blend(alongX(p.y, z), alongX(p.y + 1, z), p.y); };
  return blend(alongY(p.z), alongY(p.z + 1), p.z);
}

// Something to match at every distance.
float grain(Vec p) { return 0.4F * noise(p * 1.7F) + 0.5F * noise(p * 7) + 0.6F * noise(p * 23); }

Vec road(Vec p, Vec asphalt) {
  const bool crossing = p.x > kCrossingStart - 4.5F && p.x < kCrossingStart - 1 && wrap(p.y, 1.1F) < 0.55F;
  const bool junction = p.x > kCrossingStart - 6 && p.x < kCrossingEnd;
  const bool centreLine = std::abs(p.y - 1.3F) < 0.07F && wrap(p.x, 5) < 2.6F;
  const bool edgeLine = std::abs(std::abs(p.y) - kRoadHalfWidth + 0.25F) < 0.05F;
  return crossing || (!junction && (centreLine || edgeLine)) ? kWhite : asphalt;
}

Vec facade(const Hit& hit) {
  const Solid& house = *hit.solid;
  const bool front = std::abs(hit.normal.y) > 0.5F;
  const float along = front ? hit.point.x - house.low.x : hit.point.y - house.low.y;
  const float length = front ? house.high.x - house.low.x : house.high.y - house.low.y;
  const float bay = length / std::round(length / 2.5F);
  const float across = std::abs(wrap(along, bay) - bay / 2);
  const float up = wrap(hit.point.z, 3.1F);
  const float pane = hash(along / bay, hit.point.z / 3.1F, house.low.x);
  if (hit.point.z < 2.55F && across < 0.6F && pane > 0.4F) return {0.3F, 0.19F, 0.12F};  // a door
  if (across < 0.68F && up > 1 && up < 2.7F) {
    const bool glass = across < 0.58F && across > 0.035F && up > 1.1F && up < 2.6F;
    return glass ? Vec{0.17F, 0.25F, 0.35F} * (1 + 0.45F * pane) : kWhite;
  }
  if (hit.point.z < 0.7F) return house.colour * 0.62F;
  const float course = std::floor(hit.point.z / 0.16F);
  return house.colour * (1 + 0.07F * hash(along / 0.42F + course / 2, course, 0));
}

Vec albedo(const Hit& hit) {
  const Vec p = hit.point;
  const Solid& solid = *hit.solid;
  switch (solid.surface) {
    case Surface::Road:
      return road(p, solid.colour) * (1 + 0.2F * grain(p));
    case Surface::Pavement:
      return solid.colour *
             (wrap(p.x, 0.9F) < 0.05F || wrap(p.y, 0.9F) < 0.05F ? 0.72F : 1 + 0.14F * grain(p));
    case Surface::Facade:
      return facade(hit) * (1 + 0.11F * grain(p));
    case Surface::Cabin: {
      const bool glass = p.z > solid.low.z + 0.05F && p.z < solid.high.z - 0.07F;
      return (glass ? Vec{0.12F, 0.18F, 0.25F} : solid.colour) * (1 + 0.2F * grain(p));
    }
    case Surface::Foliage:
      return solid.colour * (1 + 0.75F * noise(p * 6) + 0.4F * noise(p * 14));
    case Surface::Matte:
      break;
  }
  return solid.colour * (1 + 0.13F * grain(p));
}

Vec sky(Vec direction) {
  const Vec p = direction * (1 / (std::abs(direction.z) + 0.15F));
  const float cloud = noise(p * 1.3F) + 0.5F * noise(p * 3.1F) + 0.25F * noise(p * 8) + 0.12F * noise(p * 21);
  return mix(mix(kHaze, {0.33F, 0.55F, 0.9F}, 4 * direction.z), kWhite, 1.3F * cloud);
}

}  // namespace

Vec shade(const Scene& scene, const std::optional<Hit>& hit, Vec direction) {
  if (!hit) return sky(direction.unit());
  const Vec sun = Vec{-0.55F, 0.3F, 0.78F}.unit();
  float direct = std::max(hit->normal.dot(sun), 0.0F);
  if (direct > 0 && scene.cast(hit->point + hit->normal * 0.01F, sun, 40)) direct = 0;
  const Vec light = Vec{0.6F, 0.63F, 0.7F} * (1 + 0.12F * hit->normal.z) + Vec{0.62F, 0.56F, 0.44F} * direct;
  return mix(albedo(*hit) * light, kHaze, hit->distance / 330);
}

}  // namespace ks::sample
