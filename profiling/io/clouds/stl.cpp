// STL: three corners for each triangle, not merged.
#include <fmt/format.h>

#include <algorithm>

#include "profiling/base/text.h"
#include "profiling/io/clouds/readers.h"
#include "profiling/io/scalar.h"

namespace ks {
namespace {

constexpr std::size_t kHeaderBytes = 84;
constexpr std::size_t kTriangleBytes = 50;

// Many binary files begin with "solid" too, but their count has a byte that no text has.
bool isText(std::string_view bytes) {
  const std::string_view start = bytes.substr(0, 512);
  return lowerCase(trim(start)).starts_with("solid") &&
         std::ranges::none_of(start, [](unsigned char c) { return c < '\t'; });
}

void readTextStl(Source& source, Cloud& cloud) {
  cloud.begin({}, 0);
  Lines lines(source.bytes());
  bool ended = false;
  while (auto line = lines.next()) {
    source.reached(*line);
    const std::string keyword = lowerCase(takeWord(*line));
    if (!keyword.empty())
      ended = keyword == "endsolid" || (keyword == "end" && trim(*line).starts_with("solid")) ||
              (ended && keyword != "solid");
    if (keyword != "vertex" || lines.rest().empty()) continue;
    Row row{};
    for (double& coordinate : std::span(row).first(3)) coordinate = requireNumber(takeWord(*line), lines);
    cloud.add(row);
  }
  if (!ended)
    throw InputError(fmt::format("it is cut short: it ends at line {}, without 'endsolid'", lines.number()));
  if (cloud.rows() % 3 != 0) cloud.note("not every facet has three corners");
}

void readBinaryStl(Source& source, Cloud& cloud) {
  const std::string_view bytes = source.bytes();
  std::size_t count = unsignedAt(bytes, kHeaderBytes - 4, 4);
  const std::size_t present = (bytes.size() - kHeaderBytes) / kTriangleBytes;
  if (present < count)
    throw InputError(fmt::format("it is cut short: it has {} of its {} triangles", present, count));
  if (count == 0 && present > 0 && (bytes.size() - kHeaderBytes) % kTriangleBytes == 0) {
    count = present;
    cloud.note(fmt::format("its header counts no triangles, but the {} that follow it are read", present));
  } else if (present > count) {
    cloud.note(fmt::format("data after the header's {} triangles is left out", count));
  }
  cloud.begin({}, 3 * count);
  for (std::size_t corner = 0; corner < 3 * count; ++corner) {
    const char* at =
        &bytes[kHeaderBytes + corner / 3 * kTriangleBytes + 12 * (1 + corner % 3)];  // after the normal
    source.reached(at);
    cloud.add({Scalar{}.read(at), Scalar{}.read(at + 4), Scalar{}.read(at + 8)});
  }
}

}  // namespace

void readStl(Source& source, Cloud& cloud) {
  const bool text = isText(withoutMark(source.bytes()));
  cloud.format = text ? "STL, ascii" : "STL, binary";
  (text ? readTextStl : readBinaryStl)(source, cloud);
}

}  // namespace ks
