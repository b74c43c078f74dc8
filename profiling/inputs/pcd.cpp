#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "kernels/api/error.h"
#include "profiling/inputs/cloud.h"
#include "profiling/inputs/scan.h"

namespace ks {
namespace {

struct Coordinate {
  Scalar type;
  std::size_t word = 0;    ///< in a row of text
  std::size_t offset = 0;  ///< in a row of bytes
  std::size_t width = 0;   ///< the field's bytes in a row
};

struct Header {
  std::string encoding;
  std::size_t points = 0;
  std::size_t rowWords = 0;
  std::size_t rowBytes = 0;
  std::array<Coordinate, 3> coordinates;
};

using Entries = std::map<std::string, std::vector<std::string_view>>;

Entries readEntries(Lines& lines) {
  Entries entries;
  while (auto line = lines.next()) {
    const std::string key = lowerCase(takeWord(*line));
    if (auto words = splitWords(*line); !words.empty())
      entries[key == "columns" ? "fields" : key] = std::move(words);
    if (entries.contains("data")) return entries;
  }
  throw InputError("it is cut short, or not a PCD file: the header has no DATA line");
}

// Old headers leave out COUNT, and the oldest SIZE and TYPE too.
std::string_view entry(const Entries& entries, const std::string& key, std::size_t index,
                       std::string_view fallback) {
  const auto found = entries.find(key);
  if (found == entries.end()) return fallback;
  if (index >= found->second.size())
    throw InputError(fmt::format("its header has fewer entries in '{}' than fields", key));
  return found->second[index];
}

std::size_t smallCount(std::string_view text, std::string_view what) {
  const auto count = toCount(text, what);
  if (count > std::numeric_limits<std::int32_t>::max())
    throw InputError(fmt::format("{} is too large: {}", what, count));
  return count;
}

Header parseHeader(Lines& lines) {
  const Entries entries = readEntries(lines);
  if (!entries.contains("fields")) throw InputError("its header has no FIELDS line");
  if (!entries.contains("points") && !entries.contains("width"))
    throw InputError("its header has neither POINTS nor WIDTH");
  Header header;
  header.encoding = lowerCase(entries.at("data")[0]);
  header.points = entries.contains("points") ? toCount(entries.at("points")[0], "POINTS")
                                             : smallCount(entries.at("width")[0], "WIDTH") *
                                                   smallCount(entry(entries, "height", 0, "1"), "HEIGHT");
  const auto& fields = entries.at("fields");
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Scalar type{static_cast<char>(std::toupper(entry(entries, "type", i, "F")[0])),
                      static_cast<int>(smallCount(entry(entries, "size", i, "4"), "a SIZE"))};
    if (!type.valid())
      throw InputError(fmt::format("the field {} has a TYPE and SIZE that do not exist", excerpt(fields[i])));
    const std::size_t count = smallCount(entry(entries, "count", i, "1"), "a COUNT");
    if (const std::string name = lowerCase(fields[i]); name == "x" || name == "y" || name == "z") {
      header.coordinates.at(name[0] - 'x') = {type, header.rowWords, header.rowBytes, count * type.size};
    }
    header.rowWords += count;
    header.rowBytes += count * type.size;
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (header.coordinates.at(axis).width == 0)
      throw InputError(fmt::format("it has no field {:c}", 'x' + axis));
  }
  return header;
}

[[noreturn]] void reportCut(std::size_t present, const Header& header) {
  throw InputError(fmt::format("it is cut short: it has {} of its {} points", present, header.points));
}

void readText(Lines& lines, const Header& header, Cloud& cloud) {
  while (cloud.points.size() < header.points) {
    const auto line = lines.next();
    if (!line) reportCut(cloud.points.size(), header);
    const auto words = splitWords(*line);
    if (words.empty()) continue;
    if (words.size() < header.rowWords) {
      if (lines.rest().empty()) reportCut(cloud.points.size(), header);
      throw InputError(
          fmt::format("line {} has {} values, not {}", lines.number(), words.size(), header.rowWords));
    }
    Vector3& point = cloud.points.emplace_back();
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const auto word = words[header.coordinates[axis].word];
      const auto value = toNumber(word);
      if (!value) throw InputError(fmt::format("line {}: {} is not a number", lines.number(), excerpt(word)));
      point[axis] = header.coordinates[axis].type.rounded(*value);
    }
  }
  if (!trim(lines.rest()).empty())
    cloud.notes.push_back(fmt::format("rows after the header's {} points are left out", header.points));
}

// Uncompressed data lies point by point; compressed data, field by field.
void readBinary(std::string_view data, const Header& header, bool byField, Cloud& cloud) {
  if (data.size() / header.rowBytes < header.points) reportCut(data.size() / header.rowBytes, header);
  cloud.points.resize(header.points);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Coordinate& coordinate = header.coordinates[axis];
    const char* first = data.data() + coordinate.offset * (byField ? header.points : 1);
    const std::size_t step = byField ? coordinate.width : header.rowBytes;
    for (std::size_t i = 0; i < header.points; ++i)
      cloud.points[i][axis] = coordinate.type.read(first + i * step, false);
  }
}

// LZF: a control byte under 32 starts a literal run; any other, a copy of earlier output.
std::string decompress(std::string_view data) {
  constexpr Scalar kSize{'U', 4};
  const auto packedBytes = data.size() < 8 ? 0 : static_cast<std::size_t>(kSize.read(&data.front(), false));
  if (data.size() < 8 + packedBytes) throw InputError("it is cut short, within its compressed data");
  const auto plainBytes = static_cast<std::size_t>(kSize.read(data.data() + 4, false));
  data = data.substr(8, packedBytes);

  const auto require = [](bool sound) {
    if (!sound) throw InputError("its compressed data is damaged");
  };
  const auto take = [&](std::size_t count) {
    require(count <= data.size());
    return std::exchange(data, data.substr(count)).substr(0, count);
  };
  const auto takeByte = [&] { return std::size_t{static_cast<unsigned char>(take(1)[0])}; };
  std::string plain;
  while (!data.empty() && plain.size() <= plainBytes) {
    const std::size_t control = takeByte();
    if (control < 32) {
      plain += take(control + 1);
      continue;
    }
    const std::size_t length = 2 + control / 32 + (control / 32 == 7 ? takeByte() : 0);
    const std::size_t back = control % 32 * 256 + takeByte() + 1;
    require(back <= plain.size());
    for (std::size_t i = 0; i < length; ++i) plain.push_back(plain[plain.size() - back]);
  }
  require(plain.size() == plainBytes);
  return plain;
}

}  // namespace

Cloud readPcd(std::string_view bytes) {
  Lines lines(bytes);
  const Header header = parseHeader(lines);
  Cloud cloud{"PCD, " + header.encoding, {}, {}};
  if (header.encoding == "ascii") {
    readText(lines, header, cloud);
  } else if (header.encoding == "binary") {
    readBinary(lines.rest(), header, false, cloud);
  } else if (header.encoding == "binary_compressed") {
    if (header.points > 0) readBinary(decompress(lines.rest()), header, true, cloud);
  } else {
    throw InputError("it has the unknown DATA kind " + excerpt(header.encoding));
  }
  return cloud;
}

}  // namespace ks
