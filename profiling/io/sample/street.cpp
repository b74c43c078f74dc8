#include "profiling/io/sample/street.h"

#include <algorithm>
#include <array>

#include "kernels/core/random.h"

namespace ks::sample {
namespace {

constexpr float kKerb = 0.14F;
constexpr float kHouseLine = 9;
constexpr float kStreetEnd = 72;
constexpr Vec kDark{0.07F, 0.07F, 0.08F};
constexpr Vec kSteel{0.26F, 0.29F, 0.3F};

Solid box(Vec base, Vec size, Surface surface, Vec colour) {
  const Vec half{size.x / 2, size.y / 2, 0};
  return {base - half, base + half + Vec{0, 0, size.z}, surface, colour};
}

Solid ball(Vec centre, Vec radii, Surface surface, Vec colour) {
  return {centre - radii, centre + radii, surface, colour, true};
}

Plane through(Vec point, Vec normal) { return {normal, normal.dot(point)}; }

std::vector<Solid> car(Vec at, Vec paint, float height = 1.45F) {
  Solid body = box(at + Vec{0, 0, 0.26F}, {4.3F, 1.78F, 0.68F}, Surface::Matte, paint);
  Solid cabin = box(at + Vec{-0.2F, 0, 0.94F}, {3, 1.7F, height - 0.94F}, Surface::Cabin, paint);
  std::vector<Solid> parts;
  for (const float side : {-1.0F, 1.0F}) {
    body.cuts.push_back(through(at + Vec{2.15F * side, 0, 0.8F}, {0.5F * side, 0, 1}));
    body.cuts.push_back(through(at + Vec{2.15F * side, 0.74F, 0}, {side, 0.8F, 0}));
    body.cuts.push_back(through(at + Vec{2.15F * side, -0.74F, 0}, {side, -0.8F, 0}));
    cabin.cuts.push_back(through(at + Vec{-0.2F + 1.5F * side, 0, 0.94F}, {0.8F * side, 0, 1}));
    cabin.cuts.push_back(through(at + Vec{0, 0.85F * side, 0.94F}, {0, side, 0.3F}));
    for (const float axle : {-1.35F, 1.35F}) {
      parts.push_back(ball(at + Vec{axle, 0.8F * side, 0.32F}, {0.34F, 0.17F, 0.34F}, Surface::Matte, kDark));
    }
    parts.push_back(box(at + Vec{-2.14F, 0.56F * side, 0.63F}, {0.06F, 0.34F, 0.14F}, Surface::Matte,
                        {0.95F, 0.1F, 0.07F}));
  }
  parts.push_back(box(at + Vec{-2.14F, 0, 0.5F}, {0.06F, 0.5F, 0.12F}, Surface::Matte, {1, 1, 0.92F}));
  parts.push_back(box(at + Vec{0, 0, 0.24F}, {4.4F, 1.5F, 0.17F}, Surface::Matte, kDark));
  parts.insert(parts.end(), {body, cabin});
  return parts;
}

std::vector<Solid> tree(Vec at, Random& random) {
  std::vector<Solid> parts{box(at, {0.26F, 0.26F, 3.4F}, Surface::Matte, {0.33F, 0.24F, 0.16F})};
  for (int i = 0; i < 14; ++i) {
    const Vec offset{random.uniform(-1.1F, 1.1F), random.uniform(-1.0F, 1.0F), random.uniform(3.1F, 5.2F)};
    const float radius = random.uniform(0.5F, 0.95F);
    parts.push_back(ball(at + offset, {radius, radius, 0.85F * radius}, Surface::Foliage,
                         {random.uniform(0.22F, 0.36F), 0.5F, 0.16F}));
  }
  return parts;
}

std::vector<Solid> lamp(Vec at) {
  const float inwards = at.y > 0 ? -1.0F : 1.0F;
  return {
      box(at, {0.13F, 0.13F, 5.6F}, Surface::Matte, kSteel),
      box(at + Vec{0, 0.7F * inwards, 5.5F}, {0.09F, 1.4F, 0.09F}, Surface::Matte, kSteel),
      ball(at + Vec{0, 1.5F * inwards, 5.48F}, {0.16F, 0.38F, 0.11F}, Surface::Matte, {0.9F, 0.9F, 0.85F})};
}

std::vector<Solid> person(Vec at, Vec coat) {
  constexpr Vec kTrousers{0.14F, 0.17F, 0.27F};
  return {ball(at + Vec{0.08F, 0.1F, 0.48F}, {0.1F, 0.1F, 0.52F}, Surface::Matte, kTrousers),
          ball(at + Vec{-0.08F, -0.1F, 0.48F}, {0.1F, 0.1F, 0.52F}, Surface::Matte, kTrousers),
          ball(at + Vec{0, 0, 1.15F}, {0.17F, 0.26F, 0.4F}, Surface::Matte, coat),
          ball(at + Vec{0, 0, 1.64F}, {0.11F, 0.1F, 0.13F}, Surface::Matte, {0.8F, 0.6F, 0.48F})};
}

// One side of the street between two values of x: its pavement, and a row of houses.
void addBlock(Scene& scene, float side, float start, float end, Random& random) {
  constexpr std::array<Vec, 6> kWalls{{{0.72F, 0.4F, 0.3F},
                                       {0.9F, 0.82F, 0.64F},
                                       {0.62F, 0.68F, 0.72F},
                                       {0.88F, 0.68F, 0.42F},
                                       {0.86F, 0.85F, 0.8F},
                                       {0.6F, 0.36F, 0.3F}}};
  scene.add({box({(start + end) / 2, side * (kRoadHalfWidth + 25), 0}, {end - start, 50, kKerb},
                 Surface::Pavement, {0.66F, 0.64F, 0.6F})});
  std::vector<Solid> houses;
  auto wall = random.integer(0, 5);
  const long count = std::lround((end - start - 4) / 10);
  const float width = (end - start - 4) / static_cast<float>(count);
  for (long i = 0; i < count; ++i) {
    const Vec base{start + 2 + (static_cast<float>(i) + 0.5F) * width,
                   side * (kHouseLine + 6 + random.uniform(0, 1.2F)), 0};
    const float height = 3.1F * static_cast<float>(random.integer(2, 4)) + 0.9F;
    wall = (wall + random.integer(1, 4)) % std::ssize(kWalls);
    houses.push_back(box(base, {width, 12, height}, Surface::Facade, kWalls.at(wall)));
    houses.push_back(
        box(base + Vec{0, 0, height}, {width + 0.3F, 12.7F, 0.3F}, Surface::Matte, {0.4F, 0.33F, 0.3F}));
  }
  scene.add(std::move(houses));
}

}  // namespace

Scene makeStreet() {
  Random random(11);
  Scene scene;
  scene.add({box({0, 0, -1}, {400, 400, 1}, Surface::Road, {0.36F, 0.36F, 0.38F})});
  for (const float side : {-1.0F, 1.0F}) {
    addBlock(scene, side, -kStreetEnd, -23, random);
    addBlock(scene, side, -14, kCrossingStart, random);
    addBlock(scene, side, kCrossingEnd, kStreetEnd, random);
    scene.add(
        {box({side * (kStreetEnd + 12), 0, 0}, {10, 46, 13.3F}, Surface::Facade, {0.82F, 0.7F, 0.56F})});
    for (const float x : {-44.0F, -29.0F, -8.0F, 5.0F, 18.5F, 38.0F, 52.0F})
      scene.add(tree({x + 1.5F * side, 6.9F * side, kKerb}, random));
    for (const float x : {-35.0F, -2.0F, 13.0F, 45.0F}) scene.add(lamp({x + side, 6 * side, kKerb}));
  }

  constexpr std::array<Vec, 5> kPaints{{{0.78F, 0.1F, 0.09F},
                                        {0.88F, 0.89F, 0.9F},
                                        {0.12F, 0.3F, 0.66F},
                                        {0.92F, 0.72F, 0.12F},
                                        {0.2F, 0.42F, 0.36F}}};
  constexpr std::array<Vec, 11> kCars{{{9.2F, -3.3F, 0},
                                       {15.4F, -4.5F, 0},
                                       {11.5F, 4.4F, 0},
                                       {19, -0.4F, 0},
                                       {17.4F, 4.5F, 0},
                                       {39, 4.5F, 0},
                                       {41, -4.5F, 0},
                                       {-6, -4.5F, 0},
                                       {-9, 4.5F, 0},
                                       {-27, -1.4F, 0},
                                       {2, 4.5F, 0}}};
  for (std::size_t i = 0; i < kCars.size(); ++i)
    scene.add(car(kCars.at(i), kPaints.at(i % kPaints.size()), i % 3 == 1 ? 1.7F : 1.45F));
  scene.add(person({22, 2.3F, 0}, {0.85F, 0.3F, 0.12F}));
  scene.add(person({13.6F, -7.4F, kKerb}, {0.15F, 0.45F, 0.7F}));
  scene.add(person({-3, 7.6F, kKerb}, {0.7F, 0.7F, 0.2F}));
  return scene;
}

}  // namespace ks::sample
