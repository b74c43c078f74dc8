#include "profiling/inputs/images/truth.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "profiling/inputs/images/image.h"
#include "profiling/inputs/tensors/tensor_file.h"

namespace ks {
namespace {

constexpr float kUnknown = std::numeric_limits<float>::quiet_NaN();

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
      const bool seen = shift >= 0 && shift <= pixel % left.dim(1);
      sum +=
          seen ? std::min(std::abs(leftColours[3 * pixel + 1] - rightColours[3 * (pixel - shift) + 1]), kCap)
               : kCap / 2;
    }
    return sum;
  };
  return std::ranges::min({1.0, 2.0, 3.0, 4.0, 8.0, 16.0}, {}, disagreement);
}

/// The values as stored, and what kind of number they were.
struct Stored {
  Array values;
  bool isFloat;
  bool isByte;
  bool zeroIsUnknown;
};

template <class T>
Array greyOf(const Image& image) {
  Array values(DType::Float32, {image.dim(0), image.dim(1)});
  auto* value = values.data<float>();
  const auto samples = image.values<T>();
  const auto channels = static_cast<std::size_t>(image.dim(2));
  for (std::size_t i = 0; i < samples.size(); i += channels) {
    if (std::is_integral_v<T> &&
        (samples[i] != samples[i + channels / 2] || samples[i] != samples[i + channels - 1])) {
      throw InputError("it is a colour image, and a true disparity is grey");
    }
    *value++ = samples[i];
  }
  return values;
}

Stored fromImage(std::string_view bytes, const Array& left) {
  const Image image = readImage(bytes, [&](const ImageSize& size) {
    requireSameSize(size.width, size.height, left);
    requireRoom(size.imageBytes() + std::max(size.scratchBytes, size.pixels() * sizeof(float)));
  });
  if (image.dtype() == DType::Float32) return {greyOf<float>(image), true, false, !bytes.starts_with('P')};
  const bool isByte = image.dtype() == DType::UInt8;
  return {isByte ? greyOf<std::uint8_t>(image) : greyOf<std::uint16_t>(image), false, isByte, true};
}

Stored fromArrays(Source& source, const Array& left) {
  TensorFile file(source);
  const TensorFile::Entry* entry = file.entries().size() == 1 ? file.entries().data() : nullptr;
  for (const char* name : {"disparity", "disp", "truth", "gt", "disp_gt"})
    entry = entry != nullptr ? entry : file.find(name);
  if (entry == nullptr)
    throw InputError("it is not clear which of its arrays is the truth; name that one 'disparity'. It has " +
                     file.listing());
  const Tensor& tensor = entry->tensor;
  Shape shape = tensor.shape;
  while (shape.size() > 2 && (shape.front() == 1 || shape.back() == 1))
    shape.erase(shape.front() == 1 ? shape.begin() : shape.end() - 1);
  if (shape.size() != 2)
    throw InputError(
        fmt::format("an array of the shape {} is no map of disparities", toString(tensor.shape)));
  requireSameSize(shape[1], shape[0], left);
  // Integers become floats by way of a second copy.
  file.requireRoomFor(
      {entry},
      tensor.arrayBytes() + (tensor.type.isFloat() ? 0 : 8 * static_cast<double>(shape[0] * shape[1])));
  Array values = file.load(*entry).toArray();
  const auto asFloats = [&](auto integers) {
    return Array::of(shape, std::vector<float>(integers.begin(), integers.end()));
  };
  if (values.dtype() == DType::Int32) values = asFloats(values.values<std::int32_t>());
  if (values.dtype() == DType::Int64) values = asFloats(values.values<std::int64_t>());
  return {values.reshaped(shape), tensor.type.isFloat(), tensor.type.kind != 'U' || tensor.type.size != 2,
          true};
}

}  // namespace

void requireSameSize(std::int64_t width, std::int64_t height, const Array& left) {
  if (height != left.dim(0) || width != left.dim(1)) {
    throw InputError(
        fmt::format("it is {} × {}, but the left image is {} × {}", width, height, left.dim(1), left.dim(0)));
  }
}

Array readTruth(Source& source, std::optional<double> scale, const Array& left, const Array& right,
                std::vector<std::string>& notes) {
  auto [truth, isFloat, isByte, zeroIsUnknown] =
      TensorFile::recognises(source.bytes()) ? fromArrays(source, left) : fromImage(source.bytes(), left);
  const std::span values(truth.data<float>(), truth.size());
  std::int64_t zeros = 0;
  for (float& value : values) {
    const bool unknown = zeroIsUnknown && std::isfinite(value) && value <= 0;
    zeros += unknown ? 1 : 0;
    if (unknown || !std::isfinite(value)) value = kUnknown;
  }
  if (std::ranges::all_of(values, [](float value) { return std::isnan(value); }))
    throw InputError("none of its pixels has a known disparity");
  if (isFloat && zeros > 0)
    notes.push_back(fmt::format("{} pixels of the truth that are not above 0 are taken as unknown", zeros));
  if (!scale && !isFloat) {
    scale = isByte ? likeliestScale(truth, left, right) : 256;
    notes.push_back(fmt::format("the truth is divided by {}, {}", *scale,
                                isByte ? "which best fits the images" : "as KITTI's is"));
  }
  for (float& value : values) value = static_cast<float>(value / scale.value_or(1));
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

}  // namespace ks
