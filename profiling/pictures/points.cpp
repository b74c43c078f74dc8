#include "profiling/pictures/points.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/pictures/map_arrays.h"
#include "profiling/pictures/stored.h"

namespace ks {
namespace {

PointArrays::Output withEveryArray(PointArrays::Output output) {
  for (Array* positions : {&output.positions, &output.wrong, &output.missing}) {
    if (!*positions) *positions = positionArray({});
  }
  return output;
}

FlatPictures drawOutputPoints(const Run& run, const Case& reference, const Case& kernel) {
  const DrawnPoints drawn = DrawnPoints::load(run, reference, kernel);
  const DrawnPoints::Output& output = drawn.outputs[drawn.mostTelling()];
  const auto fromAbove = [&](const PointArrays::Output& side) {
    TopView view(drawn.cloud.points);
    const auto colours = output.coloursOf(side);
    if (colours.empty()) view.mark(side.positions, TopView::kHighlight, 0);
    for (std::size_t i = 0; i < colours.size(); ++i)
      view.mark(positionArray(positionsIn(side.positions).subspan(i, 1)), colours[i], 0);
    return view;
  };
  const std::string range = output.reference.values ? fmt::format(", from {:.3g} (dark) to {:.3g}",
                                                                  output.colours.low, output.colours.high)
                                                    : "";
  FlatPictures pictures{fromAbove(output.reference)
                            .captioned(fmt::format("Reference: {}, seen from above{}", output.name, range))};
  if (kernel.isReference()) return pictures;
  pictures.push_back(fromAbove(output.kernel).captioned("Kernel: " + kernel.variant));
  if (output.hasErrors())
    pictures.push_back(
        TopView(drawn.cloud.points)
            .mark(output.kernel.missing, kOnlyReference, 1)
            .mark(output.kernel.wrong, kOnlyKernel, 1)
            .captioned("Red points are wrong in the kernel, and blue ones are only in the reference"));
  return pictures;
}

}  // namespace

const PictureKind kPointsPicture{.specView = MapArrays::kSpecView,
                                 .accepts = PointArrays::isIn,
                                 .is3d = true,
                                 .drawFlat = drawOutputPoints};

std::vector<Rgb> DrawnPoints::Output::coloursOf(const PointArrays::Output& side) const {
  std::vector<Rgb> painted;
  if (side.values) std::ranges::transform(side.values.values<float>(), std::back_inserter(painted), colours);
  return painted;
}

DrawnPoints DrawnPoints::load(const Run& run, const Case& reference, const Case& kernel) {
  RunArrays arrays(run);
  const PointArrays actual = PointArrays::decode(arrays.pictureOf(kernel));
  const PointArrays expected = PointArrays::decode(arrays.pictureOf(reference));
  requireSameSizes(actual.outputs.size() == expected.outputs.size());
  const auto& ports = run.specOf(kernel).outputs;
  DrawnPoints drawn{.cloud = actual.cloud, .outputs = {}};
  for (std::size_t i = 0; i < actual.outputs.size(); ++i) {
    requireValidArray(actual.outputs[i].port < ports.size(), "drawn");
    ColourMap colours{Ramp::Relief};
    if (const Array& values = expected.outputs[i].values)
      colours = {Ramp::Relief, percentile(values.values<float>(), 0.02),
                 percentile(values.values<float>(), 0.98)};
    drawn.outputs.push_back({ports[actual.outputs[i].port].name, withEveryArray(expected.outputs[i]),
                             withEveryArray(actual.outputs[i]), colours});
  }
  return drawn;
}

std::size_t DrawnPoints::mostTelling() const {
  const auto wrong = std::ranges::find_if(outputs, &Output::hasErrors);
  return wrong == outputs.end() ? 0 : wrong - outputs.begin();
}

}  // namespace ks
