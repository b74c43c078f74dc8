// COLMAP's sparse points. Each has an id, x, y, z, a colour, a reprojection error and a track of any length.
#include <fmt/format.h>

#include "profiling/base/text.h"
#include "profiling/io/clouds/readers.h"
#include "profiling/io/scalar.h"

namespace ks {
namespace {

// In a binary record: a uint64, three doubles, three bytes, a double, and the track's length as a uint64.
constexpr std::size_t kPositionAt = 8;
constexpr std::size_t kColourAt = 32;
constexpr std::size_t kTrackLengthAt = 43;
constexpr std::size_t kFixedBytes = 51;
constexpr std::size_t kTrackEntryBytes = 8;

// Calls `take` with each whole record, and returns what follows the last that the count promises.
template <class Take>
std::optional<std::string_view> forEachRecord(std::string_view bytes, Take take) {
  std::uint64_t left = unsignedAt(bytes, 0, 8);
  for (bytes.remove_prefix(8); left > 0; --left) {
    if (bytes.size() < kFixedBytes) return std::nullopt;
    const std::uint64_t track = unsignedAt(bytes, kTrackLengthAt, 8);
    if (track > (bytes.size() - kFixedBytes) / kTrackEntryBytes) return std::nullopt;
    take(&bytes.front());
    bytes.remove_prefix(kFixedBytes + (track * kTrackEntryBytes));
  }
  return bytes;
}

void begin(Cloud& cloud, std::size_t expected) {
  cloud.format = "COLMAP";
  cloud.begin({.colour = true, .white = 255, .wide = true}, expected);
  for (const char* name : {"POINT3D_ID", "ERROR", "TRACK"}) cloud.unused.column(name);
}

bool isNamedSo(const Source& source) {
  return lowerCase(source.name()).find("points3d") != std::string::npos;
}

}  // namespace

// A file of raw floats may have the same name, but its first two floats would not read as so small a count.
bool isColmapBinary(const Source& source) {
  const std::string_view bytes = source.bytes();
  if (source.ending() != ".bin" || bytes.size() < 8 || unsignedAt(bytes, 0, 8) > kMaxPoints) return false;
  const auto rest = forEachRecord(bytes, [](const char* /*record*/) {});
  return isNamedSo(source) ? unsignedAt(bytes, 0, 8) > 0 || bytes.size() == 8
                           : rest && rest->empty() && bytes.size() > 8;
}

// If the header comments are missing, the file is recognised by its name and by a first line of an id, seven
// values and then pairs.
bool isColmapText(const Source& source) {
  const std::string_view start = source.bytes().substr(0, 1 << 16);
  if (start.substr(0, 512).find("POINT3D_ID, X, Y, Z") != std::string_view::npos) return true;
  Lines lines(start);
  const auto words = splitWords(nextContent(lines).value_or(""));
  return isNamedSo(source) && words.size() >= 8 && words.size() % 2 == 0 &&
         words[0].find_first_not_of("0123456789") == std::string_view::npos;
}

void readColmapBinary(Source& source, Cloud& cloud) {
  const std::uint64_t count = unsignedAt(source.bytes(), 0, 8);
  begin(cloud, std::min<std::size_t>(count, source.bytes().size() / kFixedBytes));
  const auto rest = forEachRecord(source.bytes(), [&](const char* record) {
    source.reached(record);
    Row row{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      row.at(kX + axis) = Scalar{'F', 8}.read(record + kPositionAt + (8 * axis));
      row.at(kRed + axis) = Scalar{'U', 1}.read(record + kColourAt + axis);
    }
    cloud.add(row);
  });
  if (!rest)
    throw InputError(fmt::format("it is cut short: it has {} of its {} points", cloud.rows(), count));
  if (!rest->empty()) cloud.note(fmt::format("data after the header's {} points is left out", count));
}

void readColmapText(Source& source, Cloud& cloud) {
  begin(cloud, 0);
  const std::string_view start = source.bytes().substr(0, 512);
  constexpr std::string_view kCount = "# Number of points: ";
  const std::string_view counted =
      start.substr(std::min(start.find(kCount), start.size() - std::min(start.size(), kCount.size())));
  const double promised =
      counted.starts_with(kCount)
          ? toNumber(counted.substr(kCount.size(), counted.find(',') - kCount.size())).value_or(0)
          : 0;
  Lines lines(withoutMark(source.bytes()));
  while (auto line = nextContent(lines)) {
    source.reached(*line);
    takeWord(*line);
    Row row{};
    for (std::size_t column = kX; column <= kBlue; ++column) {
      const std::string_view word = takeWord(*line);
      if (word.empty())
        throw InputError(fmt::format("it is cut short: line {} ends before its colour does", lines.number()));
      row.at(column) = requireNumber(word, lines);
    }
    cloud.add(row);
  }
  if (static_cast<double>(cloud.rows()) < promised)
    throw InputError(fmt::format("it is cut short: it has {} of the {} points that its comment counts",
                                 cloud.rows(), promised));
}

}  // namespace ks
