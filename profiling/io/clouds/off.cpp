// Geomview's OFF: a keyword [ST][C][N][4][n]OFF, which may be missing, the counts, and a vertex a line.
#include <fmt/format.h>

#include "profiling/base/text.h"
#include "profiling/io/clouds/fields.h"
#include "profiling/io/clouds/readers.h"

namespace ks {
namespace {

struct Keyword {
  std::string_view prefix;

  bool has(char letter) const { return prefix.find(letter) != std::string_view::npos; }
  /// Where a vertex's colour begins.
  std::size_t colour() const { return 3 + (has('4') ? 1 : 0) + (has('N') ? 3 : 0); }
};

[[noreturn]] void reportCut(std::int64_t present, std::int64_t promised, const char* things) {
  throw InputError(fmt::format("it is cut short: it has {} of its {} {}", present, promised, things));
}

// Big-endian: three counts, then the vertices as floats.
void readBinary(Source& source, std::string_view data, Keyword keyword, Cloud& cloud) {
  if (keyword.has('4') || keyword.has('n'))
    throw InputError("binary OFF of other than three dimensions cannot be read");
  if (data.size() < 12) throw InputError("it is cut short, before its counts");
  const auto count = Scalar{'U', 4, true}.readInteger(&data.front());
  const std::size_t rowBytes =
      4 * (keyword.colour() + (keyword.has('C') ? 4 : 0) + (keyword.has('T') ? 2 : 0));
  if (const auto present = static_cast<std::int64_t>((data.size() - 12) / rowBytes); present < count)
    reportCut(present, count, "vertices");
  if (count == 0) return;
  Fields fields{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    fields.at(axis) = {{'F', 4, true}, &data[12 + 4 * axis], rowBytes};
    if (keyword.has('C'))
      fields.at(kRed + axis) = {{'F', 4, true}, &data[12 + 4 * (keyword.colour() + axis)], rowBytes};
  }
  addRows(source, fields, count, cloud);
}

Row readVertex(std::string_view line, Keyword keyword, const Lines& lines) {
  Row row{};
  for (std::size_t i = 0; i < keyword.colour() + (keyword.has('C') ? 3 : 0); ++i) {
    const auto word = takeWord(line);
    if (word.empty() && i < 3) {
      throw InputError(fmt::format("{}line {} has {} of 3 coordinates",
                                   lines.rest().empty() ? "it is cut short: " : "", lines.number(), i));
    }
    if (i < 3) row.at(i) = requireNumber(word, lines);
    if (i == 3 && keyword.has('4')) {
      for (double& coordinate : std::span(row).first(3)) coordinate /= requireNumber(word, lines);
    }
    if (i >= keyword.colour()) row.at(kRed + i - keyword.colour()) = toNumber(word).value_or(0);
  }
  return row;
}

}  // namespace

void readOff(Source& source, Cloud& cloud) {
  cloud.format = "OFF";
  Lines lines(withoutMark(source.bytes()));
  std::string_view line = nextContent(lines).value_or("");
  Keyword keyword;
  if (const auto at = line.find("OFF"); at != std::string_view::npos) {
    keyword.prefix = line.substr(0, at);
    line.remove_prefix(at + 3);  // ModelNet glues the counts to it
  }
  if (trim(line) == "BINARY") {
    readBinary(source, lines.rest(), keyword, cloud);
    return;
  }
  const auto takeCount = [&](const char* what) {
    if (trim(line).empty()) line = nextContent(lines).value_or("");
    if (line.empty()) throw InputError("it is cut short, before its counts");
    return toCount(takeWord(line), what);
  };
  if (keyword.has('n') && takeCount("its dimension") != 3)
    throw InputError("its points do not have three dimensions");
  const auto vertices = takeCount("its number of vertices");
  const auto faces = takeCount("its number of faces");

  cloud.begin({keyword.has('C'), false, 0}, std::min<std::size_t>(vertices, lines.rest().size() / 6));
  for (std::int64_t i = 0; i < vertices; ++i) {
    const auto vertex = nextContent(lines);
    if (!vertex) reportCut(i, vertices, "vertices");
    source.reached(*vertex);
    cloud.add(readVertex(*vertex, keyword, lines));
  }
  std::int64_t present = 0;
  for (; nextContent(lines); ++present) source.reached(lines.rest());
  if (present > 0) cloud.unused.array("faces");
  // Lines that are missing might be those of vertices, with faces read in their place.
  if (present > 0 && present < faces) reportCut(present, faces, "faces");
  if (present != faces)
    cloud.note(fmt::format("the header promises {} faces, and {} lines follow the vertices", faces, present));
}

}  // namespace ks
