#include "profiling/report/flat_pictures.h"

#include <fmt/format.h>
#include <png.h>

#include <cmath>

#include "kernels/core/error.h"
#include "profiling/pictures/attention.h"
#include "profiling/pictures/captured_attention.h"
#include "profiling/pictures/maps.h"
#include "profiling/pictures/neighbours.h"
#include "profiling/pictures/picks.h"

namespace ks {
namespace {

constexpr std::int64_t kWidth = 480;

// Of [H,W,3] uint8, brought to one width by taking the nearest pixel.
Report::Picture pictureOf(std::string caption, const Array& image) {
  const std::int64_t height =
      std::clamp<std::int64_t>(image.dim(0) * kWidth / image.dim(1), 24, 3 * kWidth / 2);
  std::vector<std::uint8_t> pixels;
  for (std::int64_t y = 0; y < height; ++y) {
    for (std::int64_t x = 0; x < kWidth; ++x) {
      const auto* pixel = image.data<std::uint8_t>() +
                          3 * (y * image.dim(0) / height * image.dim(1) + x * image.dim(1) / kWidth);
      pixels.insert(pixels.end(), pixel, pixel + 3);
    }
  }
  png_image header{};
  header.version = PNG_IMAGE_VERSION;
  header.width = kWidth;
  header.height = height;
  header.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(header);
  std::string png(size, '\0');
  if (png_image_write_to_memory(&header, png.data(), &size, 0, pixels.data(), 0, nullptr) == 0)
    throw MachineError("cannot encode a picture");
  png.resize(size);
  return {std::move(caption), std::move(png), kWidth, static_cast<int>(height)};
}

// Shrunk by taking the largest of each square, so that one bad element still shows.
Array thickened(const Array& values) {
  const std::int64_t height = values.dim(0), width = values.dim(1);
  const std::int64_t down = 1 + height / kWidth, across = 1 + width / kWidth;
  Array largest(DType::Float32, {thinnedSize(height, down), thinnedSize(width, across)});
  std::fill_n(largest.data<float>(), largest.size(), 0.0F);
  for (std::int64_t i = 0; i < values.size(); ++i) {
    float& cell = largest.data<float>()[i / width / down * largest.dim(1) + i % width / across];
    cell = std::fmax(cell, values.data<float>()[i]);
  }
  return largest;
}

// All are [H,W] float32.
void addThree(Report::Pictures& pictures, const std::string& quantity, const std::string& unit,
              const Case& row, const Array& reference, const Array& kernel, const ColourMap& colours,
              const Array& difference) {
  const std::string after = unit.empty() ? "" : " " + unit;
  pictures.push_back(pictureOf(fmt::format("Reference: {}, from {:.3g} (dark) to {:.3g}{}", quantity,
                                           colours.low, colours.high, after),
                               colours.paint(reference)));
  if (row.isReference()) return;
  pictures.push_back(pictureOf("Kernel: " + row.variant, colours.paint(kernel)));
  const Array visible = thickened(difference);
  const float largest = std::ranges::max(visible.values<float>());
  const ColourMap heat{Ramp::Heat, 0, percentile(difference.values<float>(), 1)};
  pictures.push_back(
      pictureOf(largest == 0 ? "No difference" : fmt::format("Difference, up to {:.3g}{}", largest, after),
                heat.paint(visible)));
}

class PlanView {
 public:
  explicit PlanView(const Array& cloud) : image_(DType::UInt8, {kWidth, kWidth, 3}) {
    for (int axis = 0; axis < 2; ++axis) {
      std::vector<float> along;
      for (const Position& position : positionsIn(cloud)) along.push_back(position[axis]);
      middle_[axis] = (percentile(along, 0.005) + percentile(along, 0.995)) / 2;
      side_ = std::max(side_, 2.3F * (percentile(along, 0.995) - middle_[axis]));
    }
    std::fill_n(image_.data<std::uint8_t>(), image_.size(), 20);
    mark(cloud, {70, 84, 124}, 0);
  }

  PlanView& mark(const Array& positions, Rgb colour, int reach) {
    for (const Position& position : positionsIn(positions)) {
      const float x = ((position[0] - middle_[0]) / side_ + 0.5F) * kWidth;
      const float y = ((middle_[1] - position[1]) / side_ + 0.5F) * kWidth;
      if (std::isnan(x + y) || std::min(x, y) < static_cast<float>(reach) ||
          std::max(x, y) >= static_cast<float>(kWidth - reach))
        continue;
      for (int i = 0; i < (2 * reach + 1) * (2 * reach + 1); ++i) {
        const auto pixel = (static_cast<int>(y) + i / (2 * reach + 1) - reach) * kWidth +
                           static_cast<int>(x) + i % (2 * reach + 1) - reach;
        std::ranges::copy(colour, image_.data<std::uint8_t>() + 3 * pixel);
      }
    }
    return *this;
  }

  Report::Picture picture(std::string caption) const { return pictureOf(std::move(caption), image_); }

 private:
  Array image_;
  std::array<float, 2> middle_{};
  float side_ = 1e-30F;
};

constexpr Rgb kPicked{252, 190, 60};

Report::Pictures ofPicks(const Picks& picks, const Case& row) {
  const Picks::Moment end = picks.after(picks.steps());
  Report::Pictures pictures{
      PlanView(picks.cloud()).mark(end.reference, kPicked, 0).picture("The reference's picks, from above")};
  if (row.isReference()) return pictures;
  pictures.push_back(PlanView(picks.cloud()).mark(end.kernel, kPicked, 0).picture("Kernel: " + row.variant));
  if (end.stepsThatDiffer > 0)
    pictures.push_back(PlanView(picks.cloud())
                           .mark(end.onlyReference, kOnlyReference, 1)
                           .mark(end.onlyKernel, kOnlyKernel, 1)
                           .mark(end.firstBad, {255, 255, 255}, 4)
                           .picture("Only the reference's in blue, only the kernel's in red; the white "
                                    "square is the first bad step"));
  return pictures;
}

Report::Pictures ofCentres(const StoredNeighbourhoods& reference, const StoredNeighbourhoods& kernel) {
  const auto differing = kernel.differingFrom(reference);
  PlanView view(kernel.cloud);
  view.mark(kernel.centres, kPicked, 0);
  if (!differing.empty()) view.mark(kernel.centres.taken(differing), kOnlyKernel, 2);
  return {view.picture(fmt::format("The centres, from above; {} differ from the reference's{}",
                                   differing.size(), differing.empty() ? "" : ", and are red squares"))};
}

}  // namespace

bool isCloudPicture(const Run& run, const Case& row) {
  const std::string& kind = run.specOf(row).view;
  return !row.outputs.empty() && !row.view.empty() && (kind == "picks" || kind == "neighbours");
}

Report::Pictures flatPicturesOf(const Run& run, const Case& row) {
  const Case* reference = sibling(run.cases, row, kReference);
  if (reference == nullptr) throw InputError("the run has no reference for it");
  const std::string& kind = run.specOf(row).view;
  if (kind == "picks") return ofPicks(Picks::load(run, *reference, row), row);
  if (kind == "neighbours")
    return ofCentres(StoredNeighbourhoods::load(run, *reference), StoredNeighbourhoods::load(run, row));
  Report::Pictures pictures;
  if (row.view.contains("locations")) {
    const auto data = CapturedAttention::load(run, *reference, row);
    const auto mapOf = [&](const Array& values) {
      return CapturedAttention::mapOf(values, data.worst.empty() ? 0 : data.worst[0].second,
                                      data.queriesAt(0));
    };
    addThree(pictures, "one head's norm", "", row, mapOf(data.referenceNorms), mapOf(data.kernelNorms),
             {Ramp::Depth, 0, percentile(data.referenceNorms.values<float>(), 0.99)}, mapOf(data.difference));
  } else if (kind == "attention") {
    const Attention data = Attention::load(run, *reference, row);
    addThree(pictures, "disparity", "px", row, data.reference.disparity.pixels, data.kernel.disparity.pixels,
             data.disparityColours(), data.disparityDifference.pixels);
  } else {
    const MapSet set = MapSet::load(run, *reference, row);
    const bool showsWorst = set.worst && isFailure(row.judgement.verdict);
    const StoredMap& map = set.maps.at(showsWorst ? set.worst->map : 0);
    const std::int64_t layer = showsWorst ? set.worst->layer : 0;
    const MapSpec& spec = set.kinds.at(map.kind);
    const Array expected = layerOf(map.reference, layer);
    const Array actual = layerOf(map.kernel, layer);
    addThree(pictures,
             map.kernel.dim(0) > 1 ? fmt::format("{}, {} {}", spec.title, spec.layers, layer) : spec.title,
             spec.unit, row, expected, actual, coloursFor(spec, expected), differenceOf(expected, actual));
  }
  return pictures;
}

}  // namespace ks
