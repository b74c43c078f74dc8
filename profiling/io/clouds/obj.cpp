// Wavefront OBJ: the `v` lines, used by a face or not.
#include <fmt/format.h>

#include <algorithm>

#include "profiling/base/text.h"
#include "profiling/io/clouds/readers.h"

namespace ks {
namespace {

struct Values {
  Row row{};
  std::size_t count = 0;
};

// A backslash continues a line. A fourth value alone is a weight, which is for curves; three more are a
// colour.
Values readVertex(std::string_view line, Lines& lines) {
  Values values;
  for (auto word = takeWord(line); !word.empty() && !word.starts_with('#'); word = takeWord(line)) {
    if (word == "\\") {
      line = lines.next().value_or("");
    } else if (values.count < kIntensity) {
      values.row.at(values.count++) = requireNumber(word, lines);
    }
  }
  if (values.count < 3) {
    throw InputError(fmt::format("{}line {} has {} of 3 coordinates",
                                 lines.rest().empty() ? "it is cut short: " : "", lines.number(),
                                 values.count));
  }
  return values;
}

}  // namespace

void readObj(Source& source, Cloud& cloud) {
  cloud.format = "OBJ";
  Lines lines(withoutMark(source.bytes()));
  std::int64_t vertices = 0;
  double promised = 0;
  double highestUsed = 0;
  while (auto line = lines.next()) {
    source.reached(*line);
    const auto keyword = takeWord(*line);
    if (keyword == "v") {
      const Values values = readVertex(*line, lines);
      if (vertices++ == 0) cloud.begin({values.count == kIntensity, false, 0}, 0);
      cloud.add(values.row);
    } else if (keyword == "vn" || keyword == "vt") {
      cloud.unused.array(keyword == "vn" ? "normals" : "texture coordinates");
    } else if (keyword == "f") {
      cloud.unused.array("faces");
      const auto corner = takeWord(*line);
      highestUsed = std::max(highestUsed, toNumber(corner.substr(0, corner.find('/'))).value_or(0));
    } else if (keyword == "#" && takeWord(*line) == "Vertices:") {  // MeshLab's count
      promised = toNumber(takeWord(*line)).value_or(0);
    }
  }
  if (vertices == 0) throw InputError("it has no 'v' line, so it is not an OBJ file with points");
  if (static_cast<double>(vertices) < promised) {
    throw InputError(fmt::format("it is cut short: it has {} of the {} vertices that its comment counts",
                                 vertices, promised));
  }
  if (static_cast<double>(vertices) < highestUsed)
    cloud.note(fmt::format("a face uses vertex {}, but there are only {}", highestUsed, vertices));
}

}  // namespace ks
