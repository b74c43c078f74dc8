#include "kernels/ops/ms_deform_attn_backward/op.h"

#include <algorithm>

#include "kernels/core/views.h"
#include "kernels/core/warped_view.h"
#include "kernels/harness/dense/maps.h"
#include "kernels/harness/dense/pair.h"
#include "kernels/harness/variants.h"
#include "kernels/ops/ms_deform_attn/op.h"
#include "kernels/ops/ms_deform_attn_backward/launchers.h"

namespace ks::ms_deform_attn_backward {
namespace {

using ms_deform_attn::Layout;

constexpr double kMaxPixels = 500'000;

std::span<const Array> forwardPorts(const Problem& problem) { return std::span(problem.inputs).subspan(1); }

// Where queries lie: on the image; or, if there is one for each pixel, on their levels; or else in a square.
std::vector<Maps::Grid> queryGrids(const Maps& maps, const Layout& args, std::int64_t layers) {
  const LevelSpan finest = findLevel(args, 0);
  if (maps.onImage() > 0 || args.queries == finest.width * finest.height)
    return {{layers, finest.height, finest.width, maps.onImage()}};
  if (args.queries != args.pixels) return {Maps::square(layers, args.queries)};
  std::vector<Maps::Grid> grids;
  grids.reserve(args.levels);
  for (int level = 0; level < args.levels; ++level)
    grids.push_back({layers, findLevel(args, level).height, findLevel(args, level).width});
  return grids;
}

// An output is [B,places,layers,...], and the places fill the grids one after another.
void foldOver(Maps& maps, std::size_t port, const std::string& name, const std::vector<Maps::Grid>& grids) {
  std::size_t first = 0;
  for (const auto& grid : grids) first = maps.add(name, grid) + 1 - grids.size();
  const Array& output = maps.output(port);
  const auto places = output.dim(1);
  const auto layers = output.dim(2);
  const auto each = output.size() / output.dim(0) / places / layers;
  maps.fold(port, [&](std::int64_t i) {
    const auto row = i / each;
    auto place = row / layers % places;
    std::size_t level = 0;
    for (; place >= grids[level].height * grids[level].width; ++level)
      place -= grids[level].height * grids[level].width;
    return Maps::Cell{first + level, row % layers, place / grids[level].width, place % grids[level].width,
                      row < places * layers};
  });
}

}  // namespace

std::unique_ptr<Op> makeOp() {
  auto op = std::make_unique<AttentionBackwardOp>(
      ms_deform_attn::makeOp(),
      std::vector<std::size_t>{ms_deform_attn::kValue, ms_deform_attn::kLocations, ms_deform_attn::kWeights});
  op->kernels = KS_VARIANTS_OF(ms_deform_attn_backward);
  return op;
}

Params AttentionBackwardOp::resolve(const Arrays& input, Params params) const {
  // Disparities that are given count pixels of the images as they are, unless `shrink` is given too.
  if (params.contains("disparities")) params.try_emplace("shrink", std::int64_t{1});
  resolveShrink(input, params, 1, false, kMaxPixels);
  return BackwardOp::resolve(shrunkPair(input, params), params);
}

Problem AttentionBackwardOp::problem(const Arrays& input, const Params& params) const {
  const Arrays pair = shrunkPair(input, params);
  Problem forward = forward_->problem(pair, params);
  // A match lies on a pixel's centre, where the location has no one gradient. The fused op has its reference
  // points in the same port, and shifting those does the same.
  const Array& left = pair.at("left");
  Array& locations = forward.inputs[ms_deform_attn::kLocations];
  auto* location = locations.data<float>();
  for (std::int64_t i = 0; i < locations.size(); ++i)
    location[i] += 0.25F / static_cast<float>(left.dim(1 - i % 2));

  Array gradient = outputOf(forward);
  auto* element = gradient.data<float>();
  const auto* colour = left.data<std::uint8_t>();
  for (std::int64_t i = 0; i < gradient.size(); ++i)
    element[i] = i % warped::kChannels < 3 ? element[i] - static_cast<float>(*colour++) / 255 : 0;
  return backwardOf(forward, gradient);
}

Problem AttentionBackwardOp::captured(const std::vector<Array>& ports, const Arrays& tensors,
                                      const Params& params) const {
  Problem problem = BackwardOp::captured(ports, tensors, params);
  problem.params["summation"] = params.at("summation");
  return problem;
}

std::size_t AttentionBackwardOp::minTrafficBytes(const Problem& problem) const {
  return DenseOp::minTrafficBytes(problem) - ms_deform_attn::unreadBytes(forwardPorts(problem));
}

std::vector<TestCase> AttentionBackwardOp::edgeCases() const {
  auto cases = BackwardOp::edgeCases();
  Problem ordered = std::ranges::find(cases, "three_items", &TestCase::name)->problem;
  for (auto& edge : cases) edge.problem.params["summation"] = "atomic";
  ordered.params["summation"] = "ordered";
  cases.push_back({"ordered", ordered, {}});
  std::ranges::move(knownCases(), std::back_inserter(cases));
  return cases;
}

std::vector<TestCase> AttentionBackwardOp::knownCases() const {
  return {knownCase("between_pixels", {4, 8}, {{5.5, 2.5, 2.5, 1.5}, {8, 16, 16, 32}, {10, 14}})};
}

void AttentionBackwardOp::draw(Maps& maps) const {
  const Layout args(viewsOf(forwardPorts(maps.problem())).data());
  std::vector<Maps::Grid> levels;
  levels.reserve(args.levels);
  for (int level = 0; level < args.levels; ++level)
    levels.push_back({args.heads, findLevel(args, level).height, findLevel(args, level).width,
                      maps.onImage(1 << std::min(level, 30))});
  for (std::size_t port = 0; port < spec.outputs.size(); ++port)
    foldOver(maps, port, spec.outputs[port].name,
             port == 0 ? levels : queryGrids(maps, args, maps.output(port).dim(2)));
}

}  // namespace ks::ms_deform_attn_backward
