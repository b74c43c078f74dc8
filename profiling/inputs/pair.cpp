// A left and a right image, and perhaps the left one's true disparity.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "profiling/inputs/file.h"
#include "profiling/inputs/image.h"
#include "profiling/inputs/input.h"

namespace ks {
namespace {

constexpr float kUnknown = std::numeric_limits<float>::quiet_NaN();

void requireSize(const Array& image, const Array& left) {
  if (image.dim(0) != left.dim(0) || image.dim(1) != left.dim(1)) {
    throw InputError(fmt::format("it is {} × {}, but the left image is {} × {}", image.dim(1), image.dim(0),
                                 left.dim(1), left.dim(0)));
  }
}

// Cameras put 10 or 12 bits into 16, and would come out black if the top byte were taken.
int spareBits(const Image& image) {
  return std::max(
      static_cast<int>(std::bit_width(std::ranges::max(image.samples.values<std::uint16_t>()))) - 8, 0);
}

Array toBytes(const Image& image, int shift) {
  Array bytes(DType::UInt8, image.samples.shape());
  std::ranges::transform(image.samples.values<std::uint16_t>(), bytes.data<std::uint8_t>(),
                         [&](std::uint16_t sample) { return sample >> (image.bitDepth == 16 ? shift : 0); });
  return bytes;
}

// Data sets scale 8-bit disparities by different factors and say so only in their papers. The right one
// makes the two images agree.
double likeliestScale(const Array& stored, const Array& left, const Array& right) {
  const auto* leftColours = left.data<std::uint8_t>();
  const auto* rightColours = right.data<std::uint8_t>();
  const auto values = stored.values<float>();
  const auto disagreement = [&](double scale) {
    constexpr int kCap = 40;  // so that occlusions do not outvote the rest
    double sum = 0;
    for (std::int64_t pixel = 0; pixel < stored.size(); ++pixel) {
      if (std::isnan(values[pixel])) continue;
      const auto shift = std::lround(values[pixel] / scale);
      const bool seen = shift <= pixel % left.dim(1);
      sum +=
          seen ? std::min(std::abs(leftColours[3 * pixel + 1] - rightColours[3 * (pixel - shift) + 1]), kCap)
               : kCap / 2;
    }
    return sum;
  };
  return std::ranges::min({1.0, 2.0, 3.0, 4.0, 8.0, 16.0}, {}, disagreement);
}

Array readTruth(std::string_view bytes, std::optional<double> scale, const Array& left, const Array& right,
                Json& notes) {
  Array truth;
  if (isPfm(bytes)) {
    truth = readPfm(bytes);
    requireSize(truth, left);
  } else {
    if (!isPng(bytes)) throw InputError("a true disparity must be a PNG or PFM image");
    const Image image = readPng(bytes);
    requireSize(image.samples, left);
    truth = Array(DType::Float32, {left.dim(0), left.dim(1)});
    const auto samples = image.samples.values<std::uint16_t>();
    auto* values = truth.data<float>();
    for (std::size_t i = 0; i < samples.size(); i += 3) {
      if (samples[i] != samples[i + 1] || samples[i] != samples[i + 2])
        throw InputError("it is a colour image, and a true disparity is grey");
      values[i / 3] = samples[i] == 0 ? kUnknown : static_cast<float>(samples[i]);
    }
    if (!scale) {
      scale = image.bitDepth == 16 ? 256 : likeliestScale(truth, left, right);
      notes.push_back(fmt::format("the truth is divided by {}, {}", *scale,
                                  image.bitDepth == 16 ? "as KITTI's is" : "which best fits the images"));
    }
  }
  for (float& value : std::span(truth.data<float>(), truth.size())) {
    value = std::isfinite(value) ? static_cast<float>(value / scale.value_or(1)) : kUnknown;
  }
  if (std::ranges::all_of(truth.values<float>(), [](float value) { return std::isnan(value); })) {
    throw InputError("none of its pixels has a known disparity");
  }
  return truth;
}

Json describeTruth(const Array& truth) {
  std::int64_t known = 0;
  double sum = 0;
  float low = kUnknown;
  float high = kUnknown;
  for (const float value : truth.values<float>()) {
    if (std::isnan(value)) continue;
    ++known;
    sum += value;
    low = std::fmin(low, value);
    high = std::fmax(high, value);
  }
  return {{"valid_pixels", known}, {"min", low}, {"max", high}, {"mean", sum / static_cast<double>(known)}};
}

}  // namespace

Input pairInput(const std::string& name, const Array& left, const Array& right, const Array& truth) {
  Input input{kPair,
              name,
              {{"left", left}, {"right", right}},
              {{"kind", kPair},
               {"name", name},
               {"width", left.dim(1)},
               {"height", left.dim(0)},
               {"truth", truth ? describeTruth(truth) : Json()},
               {"notes", Json::array()},
               {"files", Json::array()}}};
  if (truth) input.arrays["truth"] = truth;
  return input;
}

Input loadPair(const std::filesystem::path& left, const InputOptions& options) {
  if (options.truthScale && (!std::isfinite(*options.truthScale) || *options.truthScale <= 0)) {
    throw InputError(fmt::format("--truth-scale must be above 0, not {}", *options.truthScale));
  }
  Json files = Json::array();
  const auto read = [&](const char* role, const std::filesystem::path& path, auto parse) {
    return parseFile(path, [&](std::string_view bytes) {
      files.push_back(describeFile(role, path, bytes));
      return parse(bytes);
    });
  };
  const Image leftImage = read("left", left, readPng);
  if (options.right.empty())
    throw InputError(left.string() + " is one image of a pair; name the right one with --right");
  const Image rightImage = read("right", options.right, [&](std::string_view bytes) {
    Image image = readPng(bytes);
    requireSize(image.samples, leftImage.samples);
    return image;
  });
  const int shift = std::max(spareBits(leftImage), spareBits(rightImage));
  const Array leftBytes = toBytes(leftImage, shift);
  const Array rightBytes = toBytes(rightImage, shift);

  Json notes = Json::array();
  Array truth;
  if (!options.truth.empty()) {
    truth = read("truth", options.truth, [&](std::string_view bytes) {
      return readTruth(bytes, options.truthScale, leftBytes, rightBytes, notes);
    });
  }
  Input input = pairInput(left.filename().string(), leftBytes, rightBytes, truth);
  input.facts["notes"] = notes;
  input.facts["files"] = files;
  return input;
}

}  // namespace ks
