#include "kernels/harness/points/standard_clouds.h"

#include <algorithm>
#include <cmath>

#include "kernels/core/cliff_sweeps.h"
#include "kernels/harness/points/layouts.h"
#include "kernels/harness/points/scenes.h"
#include "kernels/harness/points/selection.h"

namespace ks {
namespace {

// A ball of this radius holds about 23 of 200,000 uniform points in a unit cube.
constexpr double kSmallRadius = 0.03;

// The cube grows with the count, so that its density is the same at every size.
Array uniformClouds(std::int64_t batch, std::int64_t count, Random& random) {
  const float side = std::cbrt(static_cast<float>(count) / 200'000);
  Array clouds(DType::Float32, {batch, count, 3});
  std::generate_n(clouds.data<float>(), clouds.size(), [&] { return random.uniform(0, side); });
  return clouds;
}

// Two subsamples of the sweep and two rooms, 3 km apart.
Array mergedScans(const Arrays& sweep, std::int64_t count, Random& random) {
  std::vector<Point> merged;
  float offset = 0;
  for (const Array& scans :
       {select(sweep, 2, count / 4).clouds.points, makeScene(Scene::Room, 2, count / 4, random)}) {
    for (const Point& p : asPoints(scans)) {
      if (std::ssize(merged) % (count / 4) == 0) offset += 3000;
      merged.push_back({p.x + offset, p.y, p.z});
    }
  }
  return asClouds(merged, 1);
}

Array cloudOfKind(const std::string& kind, const Arrays& sweep, std::int64_t count, Random& random) {
  if (const auto* found = std::ranges::find(kLayoutNames, kind); found != kLayoutNames.end())
    return makeClouds(static_cast<Layout>(found - kLayoutNames.begin()), 1, count, random);
  if (const auto* found = std::ranges::find(kSceneNames, kind); found != kSceneNames.end())
    return makeScene(static_cast<Scene>(found - kSceneNames.begin()), 1, count, random);
  if (kind == "merged_scans") return mergedScans(sweep, count, random);
  if (kind != "uniform") throw std::logic_error("there is no kind of cloud named " + kind);
  return uniformClouds(1, count, random);
}

StandardClouds cloudsOfStep(const CliffSweep& cliffs, const ParamValue& value, const Arrays& sweep,
                            Random& random) {
  Params params = cliffs.held;
  if (cliffs.variesCloud()) {
    const Array cloud = cloudOfKind(toString(value), sweep, integerParam(params, "points"), random);
    return {cloud, 8192, kSmallRadius, cloud};
  }
  params[cliffs.axis] = value;
  const auto count = integerParam(params, "points");
  return {uniformClouds(integerParam(params, "batch"), count, random),
          std::min<std::int64_t>(count / 4, 4096),
          kSmallRadius,
          {},
          params};
}

}  // namespace

StandardClouds standardClouds(const OpSpec& spec, const std::string& name, const Arrays& sweep) {
  Random random(1);
  for (const CliffSweep& cliffs : cliffSweepsOf(spec)) {
    for (const ParamValue& value : cliffs.values) {
      if (cliffs.workloadOf(value) == name) return cloudsOfStep(cliffs, value, sweep, random);
    }
  }
  if (name == "objects") return {makeClouds(Layout::Sphere, 32, 1024, random), 512, 0.2};
  if (name == "objects2k") return {makeClouds(Layout::Sphere, 32, 2048, random), 1024};
  if (name == "wide") return {makeClouds(Layout::Sphere, 64, 10000, random), 512};
  if (name == "scene8k") return {makeScene(Scene::Room, 16, 8192, random), 2048};
  if (name == "batch") return {select(sweep, 8, 16384).clouds.points, 4096};
  if (name == "batch4k") return {select(sweep, 16, 4096).clouds.points, 1024, 1.6};
  if (name == "million") return {select(sweep, 1, 1'000'000, 10.0F).clouds.points};
  if (name == "nearest") {
    return {.points = uniformClouds(1, 1'000'000, random),
            .queries = uniformClouds(1, 1'000'000, random),
            .params = {{"neighbours", std::int64_t{1}}}};
  }
  if (name == "clusters" || name == "heavy_tail") {
    const Array cloud =
        makeScene(name == "clusters" ? Scene::FarClusters : Scene::HeavyTail, 1, 200'000, random);
    return {.points = cloud, .radius = kSmallRadius, .queries = cloud};
  }
  const Array cloud = asClouds(asPoints(sweep.at("points")), 1);
  return {.points = cloud,
          .samples = name == "sweep4k" ? 4096 : 16384,
          .queries = name == "self" ? cloud : Array()};
}

}  // namespace ks
