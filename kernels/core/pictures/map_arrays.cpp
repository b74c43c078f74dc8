#include "kernels/core/pictures/map_arrays.h"

#include <fmt/format.h>

#include "kernels/core/precision.h"

namespace ks {
namespace {

constexpr const char* kLayout = "layout";
constexpr std::int64_t kLayoutFields = 5;
constexpr const char* kWorst = "worst";
constexpr std::int64_t kWorstFields = 7;
constexpr const char* kCurves = "curves";
constexpr const char* kCurveScale = "curve_scale";
constexpr const char* kCurveGroundTruth = "curve_truth";
constexpr const char* kErrorsByInput = "errors_by_input";
constexpr std::int64_t kBinFields = 3;
constexpr const char* kGroundPlane = "ground";

std::string valuesName(std::size_t map) { return fmt::format("map_{}", map); }
std::string errorsName(std::size_t map) { return fmt::format("errors_{}", map); }

template <class... Numbers>
Array float64Fields(Numbers... fields) {
  return Array::of<double>({sizeof...(fields)}, {static_cast<double>(fields)...});
}

void encodeMaps(const std::vector<MapArrays::Map>& maps, Arrays& arrays) {
  std::vector<std::int64_t> layout;
  for (std::size_t i = 0; i < maps.size(); ++i) {
    const MapArrays::Map& map = maps[i];
    layout.insert(layout.end(), {static_cast<std::int64_t>(map.specIndex), map.height, map.width,
                                 map.cellPixels, map.stride});
    arrays[valuesName(i)] = map.values;
    arrays[errorsName(i)] = narrowed(map.errors, DType::Float16);
  }
  arrays[kLayout] = Array::of({std::ssize(maps), kLayoutFields}, layout);
}

std::vector<MapArrays::Map> decodeMaps(const ArrayReader& stored) {
  const Array layout = stored.required(kLayout, DType::Int64, {kAnyLength, kLayoutFields});
  std::vector<MapArrays::Map> maps(layout.dim(0));
  for (std::size_t i = 0; i < maps.size(); ++i) {
    const auto fields = layout.values<std::int64_t>().subspan(i * kLayoutFields, kLayoutFields);
    MapArrays::Map& map = maps[i];
    map.specIndex = static_cast<std::size_t>(fields[0]);
    map.height = fields[1];
    map.width = fields[2];
    map.cellPixels = fields[3];
    map.stride = fields[4];
    const bool hasValidCells =
        map.cellPixels == 0 || (isValidLength(map.cellPixels) && BackgroundImage::isIn(stored.paths()));
    requireValidArray(fields[0] >= 0 && isValidLength(map.height) && isValidLength(map.width) &&
                          isValidLength(map.stride) && hasValidCells,
                      kLayout);
    map.values = stored.required(
        valuesName(i), DType::Float32,
        {kAnyLength, thinnedSize(map.height, map.stride), thinnedSize(map.width, map.stride)});
    map.errors = widened(stored.required(errorsName(i), DType::Float16, map.values.shape()));
  }
  return maps;
}

Array encodeWorst(const MapArrays::WorstError& worst) {
  return float64Fields(worst.map, worst.layer, worst.y, worst.x, worst.errorOverTolerance, worst.expected,
                       worst.actual);
}

MapArrays::WorstError decodeWorst(const Array& array, const std::vector<MapArrays::Map>& maps) {
  const auto fields = array.values<double>();
  const std::size_t index = clampedIndex(fields[0], std::ssize(maps));
  const MapArrays::Map& map = maps[index];
  return {.map = index,
          .layer = clampedIndex(fields[1], map.values.dim(0)),
          .y = clampedIndex(fields[2], map.height),
          .x = clampedIndex(fields[3], map.width),
          .errorOverTolerance = fields[4],
          .expected = fields[5],
          .actual = fields[6]};
}

void encodeAnnotations(const MapAnnotations& annotations, Arrays& arrays) {
  if (const auto& curves = annotations.curves) {
    arrays[kCurves] = curves->scores;
    arrays[kCurveScale] = float64Fields(curves->low, curves->high, curves->stride);
    if (curves->groundTruth) arrays[kCurveGroundTruth] = curves->groundTruth;
  }
  std::vector<float> bins;
  for (const auto& bin : annotations.errorsByInput)
    bins.insert(bins.end(), {bin.input, bin.maxError, bin.maxTolerance});
  if (!bins.empty()) arrays[kErrorsByInput] = Array::of({std::ssize(bins) / kBinFields, kBinFields}, bins);
  if (const auto& plane = annotations.groundPlane)
    arrays[kGroundPlane] = float64Fields(plane->cellMetres, plane->calibrated);
}

MapAnnotations decodeAnnotations(const ArrayReader& stored) {
  MapAnnotations annotations;
  if (const Array scores = stored.optional(kCurves, DType::UInt8, {kAnyLength, kAnyLength, kAnyLength})) {
    const Array scale = stored.required(kCurveScale, DType::Float64, {3});
    const auto fields = scale.values<double>();
    const std::int64_t stride = clampedIndex(fields[2], INT32_MAX);
    requireValidArray(isValidLength(stride), kCurveScale);
    annotations.curves = {
        .scores = scores,
        .low = fields[0],
        .high = fields[1],
        .stride = stride,
        .groundTruth = stored.optional(kCurveGroundTruth, DType::Float32, {scores.dim(0), scores.dim(1)})};
  }
  if (const Array bins = stored.optional(kErrorsByInput, DType::Float32, {kAnyLength, kBinFields})) {
    for (auto fields = bins.values<float>(); !fields.empty(); fields = fields.subspan(kBinFields))
      annotations.errorsByInput.push_back(
          {.input = fields[0], .maxError = fields[1], .maxTolerance = fields[2]});
  }
  if (const Array plane = stored.optional(kGroundPlane, DType::Float64, {2})) {
    const auto fields = plane.values<double>();
    annotations.groundPlane = {.cellMetres = fields[0], .calibrated = fields[1] != 0};
  }
  return annotations;
}

}  // namespace

Arrays MapArrays::encode() const {
  Arrays arrays = image ? image->encode() : Arrays();
  encodeMaps(maps, arrays);
  if (worst) arrays[kWorst] = encodeWorst(*worst);
  encodeAnnotations(annotations, arrays);
  return arrays;
}

MapArrays MapArrays::decode(const ArrayReader& stored) {
  MapArrays data;
  if (BackgroundImage::isIn(stored.paths())) data.image = BackgroundImage::decode(stored);
  data.maps = decodeMaps(stored);
  if (const Array worst = stored.optional(kWorst, DType::Float64, {kWorstFields}))
    data.worst = decodeWorst(worst, data.maps);
  data.annotations = decodeAnnotations(stored);
  return data;
}

bool MapArrays::hasMatchingCurves(const ArrayPaths& paths) { return paths.contains(kCurves); }

}  // namespace ks
