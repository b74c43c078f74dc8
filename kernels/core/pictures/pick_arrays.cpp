#include "kernels/core/pictures/pick_arrays.h"

namespace ks {
namespace {

constexpr const char* kPicks = "picked";

constexpr const char* kPositions = "samples";
constexpr const char* kSampleColours = "sample_colours";
constexpr const char* kSampleIntensity = "sample_intensity";
constexpr const char* kFileRows = "sample_rows";

}  // namespace

Arrays PickArrays::encode() const {
  Arrays arrays = cloud.encode();
  arrays[kPicks] = picks;
  return arrays;
}

PickArrays PickArrays::decode(const ArrayReader& stored) {
  return {.cloud = BackgroundCloud::decode(stored),
          .picks = stored.required(kPicks, DType::Float32, {kAnyLength, 3})};
}

Arrays SampledPoints::encode() const {
  return withoutAbsent({{kPositions, positions},
                        {kSampleColours, colours},
                        {kSampleIntensity, intensity},
                        {kFileRows, fileRows}});
}

bool SampledPoints::isIn(const ArrayPaths& paths) { return paths.contains(kPositions); }

SampledPoints SampledPoints::decode(const ArrayReader& stored) {
  const Array positions = stored.required(kPositions, DType::Float32, {kAnyLength, kAnyLength, 3});
  const auto count = positions.size() / 3;
  return {.positions = positions,
          .colours = stored.optional(kSampleColours, DType::UInt8, {count, 3}),
          .intensity = stored.optional(kSampleIntensity, DType::Float32, {count}),
          .fileRows = stored.optional(kFileRows, DType::Int32, {count})};
}

}  // namespace ks
