// A minimal ray caster. Metres; x runs along the street, y to the left, z up.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

namespace ks::sample {

struct Vec {
  float x = 0, y = 0, z = 0;

  Vec operator+(Vec v) const { return {x + v.x, y + v.y, z + v.z}; }
  Vec operator-(Vec v) const { return {x - v.x, y - v.y, z - v.z}; }
  Vec operator*(Vec v) const { return {x * v.x, y * v.y, z * v.z}; }
  Vec operator/(Vec v) const { return {x / v.x, y / v.y, z / v.z}; }
  Vec operator*(float s) const { return {x * s, y * s, z * s}; }
  float dot(Vec v) const { return x * v.x + y * v.y + z * v.z; }
  Vec unit() const { return *this * (1 / std::sqrt(dot(*this))); }
};

enum class Surface : std::uint8_t { Road, Pavement, Facade, Cabin, Foliage, Matte };

/// Keeps the points p with normal·p <= offset.
struct Plane {
  Vec normal;
  float offset;
};

/// A box with some edges cut off, or the ellipsoid inside a box.
struct Solid {
  Vec low, high;
  Surface surface;
  Vec colour;
  bool round = false;
  std::vector<Plane> cuts = {};
};

struct Hit {
  float distance;  ///< in lengths of the ray's direction
  Vec point, normal;
  const Solid* solid;
};

class Scene {
 public:
  /// The parts of one thing, which a ray tests only if it meets the box round them all.
  void add(std::vector<Solid> parts);
  std::optional<Hit> cast(Vec origin, Vec direction, float farthest) const;

 private:
  struct Thing {
    Vec low, high;
    std::vector<Solid> parts;
  };
  std::vector<Thing> things_;
};

}  // namespace ks::sample
