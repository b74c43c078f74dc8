#include "profiling/io/clouds/fields.h"

#include "profiling/base/text.h"

namespace ks {

std::optional<Column> columnNamed(std::string_view name) {
  static const std::map<std::string, Column> kNames{{"x", kX},
                                                    {"y", kY},
                                                    {"z", kZ},
                                                    {"red", kRed},
                                                    {"green", kGreen},
                                                    {"blue", kBlue},
                                                    {"r", kRed},
                                                    {"g", kGreen},
                                                    {"b", kBlue},
                                                    {"rf", kRed},
                                                    {"gf", kGreen},
                                                    {"bf", kBlue},
                                                    {"diffuse_red", kRed},
                                                    {"diffuse_green", kGreen},
                                                    {"diffuse_blue", kBlue},
                                                    {"intensity", kIntensity},
                                                    {"i", kIntensity},
                                                    {"scalar_intensity", kIntensity},
                                                    {"reflectance", kIntensity},
                                                    {"reflectivity", kIntensity},
                                                    {"strength", kIntensity},
                                                    {"remission", kIntensity}};
  const auto found = kNames.find(lowerCase(name));
  return found == kNames.end() ? std::nullopt : std::optional(found->second);
}

bool isWide(Scalar type) { return type.size > (type.isFloat() ? 4 : 2); }

Cloud::Contents contentsOf(const Fields& fields) {
  const auto has = [&](Column column) { return fields.at(column).first != nullptr; };
  const bool bytes = fields[kRed].type.kind == 'U' && fields[kRed].type.size == 1;
  return {has(kRed) && has(kGreen) && has(kBlue), has(kIntensity), bytes ? 255.0 : 0.0,
          isWide(fields[kX].type)};
}

void addRows(Source& source, const Fields& fields, std::size_t count, Cloud& cloud, double white) {
  Cloud::Contents contents = contentsOf(fields);
  if (white > 0) contents.white = white;
  cloud.begin(contents, count);
  constexpr std::size_t kBlock = 256;
  std::array<Row, kBlock> rows{};
  for (std::size_t start = 0; start < count; start += kBlock) {
    const std::size_t size = std::min(kBlock, count - start);
    source.reached(fields[kX].first + start * fields[kX].step);
    for (std::size_t column = 0; column < kColumns; ++column) {
      const auto [type, first, step, scale, offset] = fields.at(column);
      if (first == nullptr) continue;
      for (std::size_t i = 0; i < size; ++i) rows[i][column] = type.read(first + (start + i) * step);
      for (std::size_t i = 0; i < size && (scale != 1 || offset != 0); ++i)
        rows[i][column] = rows[i][column] * scale + offset;
    }
    for (std::size_t i = 0; i < size; ++i) cloud.add(rows[i]);
  }
}

std::array<int, kColumns> usualColumns(std::size_t width, bool intensityFirst) {
  if (width < 4) return {0, 1, 2, -1, -1, -1, -1};
  if (width < 6) return {0, 1, 2, -1, -1, -1, 3};
  if (width > 6 && intensityFirst) return {0, 1, 2, 4, 5, 6, 3};
  return {0, 1, 2, 3, 4, 5, -1};
}

}  // namespace ks
