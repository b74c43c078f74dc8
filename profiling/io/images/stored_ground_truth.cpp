#include "profiling/io/images/stored_ground_truth.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "profiling/base/text.h"
#include "profiling/io/images/calibration.h"
#include "profiling/io/images/image.h"
#include "profiling/io/tensors/tensor_file.h"

namespace ks {
namespace {

using Type = StoredGroundTruth::Type;

template <class T>
StoredGroundTruth valuesOf(const Image& image, Type type) {
  const auto samples = image.values<T>();
  const auto channels = static_cast<std::size_t>(image.dim(2));
  for (std::size_t i = 0; i < samples.size() && channels == 3 && type != Type::Float; i += 3) {
    if (samples[i] == samples[i + 1] && samples[i] == samples[i + 2]) continue;
    if (type == Type::Word)
      throw InputError("it is a colour image of 16 bits, which no data set uses for disparity");
    type = Type::Colour;
  }
  StoredGroundTruth stored{Array(DType::Float32, {image.dim(0), image.dim(1)}), type};
  auto* value = stored.values.data<float>();
  for (std::size_t i = 0; i < samples.size(); i += channels)
    *value++ = type == Type::Colour ? (((samples[i] * 256.0F) + samples[i + 1]) * 256.0F) + samples[i + 2]
                                    : samples[i];
  return stored;
}

StoredGroundTruth fromImage(std::string_view bytes, const Array& left) {
  const Image image = readImage(bytes, [&](const ImageSize& size) {
    requireSameSize(size.width, size.height, left);
    requireMemoryToRead(size.imageBytes() + std::max(size.scratchBytes, size.pixels() * sizeof(float)));
  });
  if (image.dtype() == DType::UInt8) return valuesOf<std::uint8_t>(image, Type::Byte);
  if (image.dtype() == DType::UInt16) return valuesOf<std::uint16_t>(image, Type::Word);
  return valuesOf<float>(image, Type::Float);
}

StoredGroundTruth fromArrays(Source& source, const Array& left) {
  TensorFile file(source);
  const TensorFile::Entry* entry = file.entries().size() == 1 ? file.entries().data() : nullptr;
  for (const char* name : {"disparity", "disp", "truth", "gt", "disp_gt", "depth"})
    entry = entry != nullptr ? entry : file.find(name);
  if (entry == nullptr)
    throw InputError(
        "it is not clear which of its arrays is the ground truth; name that one 'disparity'. It has " +
        file.contents());
  const Tensor& tensor = entry->tensor;
  Shape shape = tensor.shape;
  while (shape.size() > 2 && (shape.front() == 1 || shape.back() == 1))
    shape.erase(shape.front() == 1 ? shape.begin() : shape.end() - 1);
  if (shape.size() != 2)
    throw InputError(fmt::format("an array of the shape {} is not a disparity map", toString(tensor.shape)));
  requireSameSize(shape[1], shape[0], left);
  // Integers become floats by way of a second copy.
  file.requireMemoryToLoad(
      {entry},
      tensor.arrayBytes() + (tensor.type.isFloat() ? 0 : 8 * static_cast<double>(shape[0] * shape[1])));
  Array values = file.load(*entry).toArray();
  const auto asFloats = [&](auto integers) {
    return Array::of(shape, std::vector<float>(integers.begin(), integers.end()));
  };
  if (values.dtype() == DType::Int32) values = asFloats(values.values<std::int32_t>());
  if (values.dtype() == DType::Int64) values = asFloats(values.values<std::int64_t>());
  const Scalar type = tensor.type;
  if (type.isFloat()) return {values.reshaped(shape), Type::Float};
  return {
      values.reshaped(shape),
      type.size == 1 ? Type::Byte : (type.kind == 'U' && type.size == 2 ? Type::Word : Type::OtherInteger)};
}

// The values on one side of zero. One or two distinct values may be no more than markers for holes, such as
// -999.
struct Side {
  static constexpr std::size_t kMinDistinctInARange = 3;

  void add(float value) {
    ++count;
    if (!isRange() && std::ranges::count(distinct, value) == 0) distinct.push_back(value);
  }
  bool isRange() const { return distinct.size() == kMinDistinctInARange; }
  std::pair<std::size_t, std::int64_t> weight() const { return {distinct.size(), count}; }

  std::vector<float> distinct;
  std::int64_t count = 0;
};

// Values from -1 to 0 say nothing about the sign, since they mark holes or are interpolated from such
// markers.
void findSigns(StoredGroundTruth& stored, bool isPfm) {
  Side positive;
  Side negative;
  for (const float value : stored.values.values<float>()) {
    if (std::isfinite(value) && (value > 0 || value < -1)) (value > 0 ? positive : negative).add(value);
  }
  stored.isNegated = negative.weight() > positive.weight();
  stored.hasBothSigns = isPfm && positive.isRange() && negative.isRange();
}

DisparityEncoding implied(DisparityEncoding encoding) {
  encoding.isImplied = true;
  return encoding;
}

DisparityEncoding depthIn(const StoredGroundTruth& stored, double unitsPerMetre, const Calibration& camera,
                          const char* whose) {
  // The sky is stored as the largest integer.
  const double farthest = stored.type == Type::Word ? 65535 : HUGE_VAL;
  return {fmt::format("a depth in units of {:g} m, turned into disparity with {} focal length and baseline",
                      1 / unitsPerMetre, whose),
          [=](double value) {
            return value > 0 && value < farthest ? camera.disparityAt(value / unitsPerMetre) : NAN;
          }};
}

void addDepths(const StoredGroundTruth& stored, const std::string& name, std::optional<double> scale,
               const std::optional<Calibration>& calibration, std::vector<DisparityEncoding>& encodings) {
  const bool isFloat = stored.type == Type::Float;
  if (calibration) {
    // Metres, millimetres, centimetres, and the units of KITTI's depth maps, TUM's and Falling Things'.
    for (const double units : scale ? std::vector{*scale}
                                    : (isFloat ? std::vector{1.0, 1000.0, 100.0}
                                               : std::vector{1000.0, 100.0, 256.0, 5000.0, 10000.0})) {
      encodings.push_back(depthIn(stored, units, *calibration, "the calibration's"));
      encodings.back().isImplied = name.find("depth") != std::string::npos && (scale || units == 1);
    }
  }
  if (scale) return;
  if (isFloat && name.ends_with("_left_depth.npy"))
    encodings.push_back(implied(depthIn(stored, 1, {.focal = 320, .baseline = 0.25}, "TartanAir's")));
  if (!isFloat && name.starts_with("depth_"))
    encodings.push_back(
        depthIn(stored, 100, {.focal = 725.0087, .baseline = kVirtualKittiBaseline}, "Virtual KITTI's"));
  if (!isFloat && name.ends_with(".left.depth.png"))
    encodings.push_back(depthIn(stored, 10000, {.focal = 768.1605, .baseline = 0.06}, "Falling Things'"));
}

std::vector<DisparityEncoding> packedInColour(const Source& source) {
  const auto foundationStereo = [](double value) {
    const auto packed = static_cast<int>(value);
    return packed > 0 ? ((((packed >> 16) * 255.0) + ((packed >> 8) & 255)) * 255.0 + (packed & 255)) / 1000
                      : NAN;
  };
  return {{"packed in colours, as Sintel's is", [](double value) { return value > 0 ? value / 16384 : NAN; },
           source.folder.parent_path().filename() == "disparities"},
          {"packed in colours, as FoundationStereo's is", foundationStereo,
           source.folder.string().ends_with("left/disparity")}};
}

std::vector<DisparityEncoding> ofIntegers(const StoredGroundTruth& stored, const std::string& name,
                                          const Source& source) {
  std::vector<DisparityEncoding> encodings;
  if (stored.type == Type::Word) {
    if (name.ends_with("_disparity.png") &&
        source.folder.parent_path().parent_path().filename().string().starts_with("disparity"))
      encodings.push_back({"less 1 and divided by 256, as Cityscapes' is",
                           [](double value) { return value > 0 ? (value - 1) / 256 : NAN; }, true});
    if (name.ends_with("_left.disp.png")) encodings.push_back(implied(dividedBy(stored, 32, "CREStereo's")));
    if (name == "left_disp.png") encodings.push_back(implied(dividedBy(stored, 100, "InStereo2K's")));
    if (source.folder.string().find("disparity-map-full-size") != std::string::npos)
      encodings.push_back(implied(dividedBy(stored, 128, "DrivingStereo's at full size")));
    encodings.push_back(implied(dividedBy(stored, 256, "KITTI's")));
  }
  encodings.push_back(implied(dividedBy(stored, 1)));
  for (const double divisor : {2, 3, 4, 8, 16}) encodings.push_back(dividedBy(stored, divisor));
  if (stored.type == Type::Byte) return encodings;
  for (const double divisor : {32, 64, 100, 128, 256}) encodings.push_back(dividedBy(stored, divisor));
  return encodings;
}

}  // namespace

StoredGroundTruth readStoredGroundTruth(Source& source, const Array& left) {
  const bool isArray = TensorFile::recognises(source.bytes());
  StoredGroundTruth stored = isArray ? fromArrays(source, left) : fromImage(source.bytes(), left);
  findSigns(stored, !isArray && stored.type == Type::Float && source.bytes().starts_with('P'));
  return stored;
}

void requireSameSize(std::int64_t width, std::int64_t height, const Array& left) {
  if (height != left.dim(0) || width != left.dim(1)) {
    throw InputError(
        fmt::format("it is {} × {}, but the left image is {} × {}", width, height, left.dim(1), left.dim(0)));
  }
}

DisparityEncoding dividedBy(const StoredGroundTruth& stored, double divisor, const char* whose) {
  std::string description = std::abs(divisor) == 1 ? "" : fmt::format("divided by {:g}", std::abs(divisor));
  if (divisor < 0) description = description.empty() ? "negated" : "negated and " + description;
  if (whose != nullptr) description += fmt::format(", as {} is", whose);
  // Holes are marked with 0, -1, or a large number such as 9999 or 1e10, which no disparity in the image can
  // be.
  const double marker = std::max(9999.0, static_cast<double>(stored.values.dim(1)));
  return {description, [divisor, marker, hasBothSigns = stored.hasBothSigns](double value) {
            const double disparity = value / divisor;
            const bool isKnown =
                value != 0 && value != -1 && std::abs(disparity) < marker && (disparity > 0 || hasBothSigns);
            return isKnown ? disparity : NAN;
          }};
}

std::vector<DisparityEncoding> encodingsOf(const StoredGroundTruth& stored, const Source& source,
                                           std::optional<double> scale,
                                           const std::optional<Calibration>& calibration) {
  if (stored.type == Type::Colour && !scale) return packedInColour(source);
  const std::string name = lowerCase(source.name());
  std::vector<DisparityEncoding> encodings;
  if (scale || stored.type == Type::Float) {
    const double divisor = scale.value_or(1) * (stored.isNegated ? -1 : 1);
    encodings.push_back(implied(dividedBy(stored, divisor)));
    if (stored.hasBothSigns) encodings.push_back(dividedBy(stored, -divisor));
  } else {
    encodings = ofIntegers(stored, name, source);
  }
  if (name.find("depth") != std::string::npos) {
    for (DisparityEncoding& encoding : encodings) encoding.isImplied = false;
  }
  if (stored.type != Type::Byte) addDepths(stored, name, scale, calibration, encodings);
  return encodings;
}

}  // namespace ks
