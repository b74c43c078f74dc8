#include "kernels/core/pictures/point_arrays.h"

#include <algorithm>

namespace ks {
namespace {

constexpr const char* kDrawnOutputs = "drawn";
constexpr std::int64_t kDrawnFields = 5;

std::string nameOfPart(std::size_t output, const char* part) {
  return std::string(kDrawnOutputs) + "_" + std::to_string(output) + "_" + part;
}

}  // namespace

Arrays PointArrays::encode() const {
  Arrays arrays = cloud.encode();
  std::vector<std::int64_t> table;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Output& output = outputs[i];
    table.insert(table.end(), {static_cast<std::int64_t>(output.port), output.isOnCloud ? 1 : 0, output.count,
                               output.wrongCount, output.missingCount});
    arrays.merge(withoutAbsent({{nameOfPart(i, "positions"), output.positions},
                                {nameOfPart(i, "values"), output.values},
                                {nameOfPart(i, "wrong"), output.wrong},
                                {nameOfPart(i, "missing"), output.missing}}));
  }
  arrays[kDrawnOutputs] = Array::of({std::ssize(outputs), kDrawnFields}, table);
  return arrays;
}

bool PointArrays::isIn(const ArrayPaths& paths) { return paths.contains(kDrawnOutputs); }

PointArrays PointArrays::decode(const ArrayReader& stored) {
  PointArrays arrays{.cloud = BackgroundCloud::decode(stored), .outputs = {}};
  const Array table = stored.required(kDrawnOutputs, DType::Int64, {kAnyLength, kDrawnFields});
  requireValidArray(std::ranges::min(table.values<std::int64_t>()) >= 0, kDrawnOutputs);
  for (std::int64_t i = 0; i < table.dim(0); ++i) {
    const auto fields = table.values<std::int64_t>().subspan(i * kDrawnFields, kDrawnFields);
    const auto positions = [&](const char* part) {
      return stored.optional(nameOfPart(i, part), DType::Float32, {kAnyLength, 3});
    };
    Output output{.port = static_cast<std::size_t>(fields[0]),
                  .isOnCloud = fields[1] != 0,
                  .count = fields[2],
                  .wrongCount = fields[3],
                  .missingCount = fields[4],
                  .positions = positions("positions"),
                  .wrong = positions("wrong"),
                  .missing = positions("missing")};
    if (output.positions)
      output.values = stored.optional(nameOfPart(i, "values"), DType::Float32, {output.positions.dim(0)});
    arrays.outputs.push_back(output);
  }
  return arrays;
}

}  // namespace ks
