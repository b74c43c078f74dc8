#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "profiling/base/text.h"
#include "profiling/io/clouds/fields.h"
#include "profiling/io/clouds/readers.h"

namespace ks {
namespace {

constexpr std::size_t kMaxFieldBytes = std::size_t{1} << 35U;

struct Place {
  Scalar type;
  std::size_t word = 0;    ///< in a row of text
  std::size_t offset = 0;  ///< in a row of bytes
  std::size_t width = 0;   ///< the field's bytes in a row; 0 if there is none
};

struct PcdHeader {
  std::string encoding;
  std::size_t points = 0;
  std::size_t rowWords = 0;
  std::size_t neededWords = 0;  ///< without padding at the end, which writers of text often leave out
  std::size_t rowBytes = 0;
  std::array<Place, kColumns> columns;
  Place packedColour;  ///< four bytes: blue, green, red and alpha, whatever type they claim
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

PcdHeader parseHeader(Lines& lines, Cloud& cloud) {
  const Entries entries = readEntries(lines);
  if (!entries.contains("fields")) throw InputError("its header has no FIELDS line");
  if (!entries.contains("points") && !entries.contains("width"))
    throw InputError("its header has neither POINTS nor WIDTH");
  PcdHeader header;
  header.encoding = lowerCase(entries.at("data")[0]);
  header.points = entries.contains("points") ? toCount(entries.at("points")[0], "POINTS")
                                             : smallCount(entries.at("width")[0], "WIDTH") *
                                                   smallCount(entry(entries, "height", 0, "1"), "HEIGHT");
  if (entries.contains("width")) {
    const auto grid =
        smallCount(entries.at("width")[0], "WIDTH") * smallCount(entry(entries, "height", 0, "1"), "HEIGHT");
    if (grid != header.points)
      cloud.note(fmt::format("WIDTH × HEIGHT is {}, but POINTS is {}", grid, header.points));
    if (header.points == 0) header.points = grid;
  }
  const auto& fields = entries.at("fields");
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Scalar type{static_cast<char>(entry(entries, "type", i, "F")[0] & ~0x20),
                      static_cast<int>(smallCount(entry(entries, "size", i, "4"), "a SIZE"))};
    const std::size_t count = smallCount(entry(entries, "count", i, "1"), "a COUNT");
    const Place place{type, header.rowWords, header.rowBytes, count * type.size};
    if (place.width > kMaxFieldBytes)
      throw InputError(fmt::format("the field {} is too large", excerpt(fields[i])));
    const auto column = columnNamed(fields[i]);
    if (!type.valid() && column && *column <= kZ)
      throw InputError(fmt::format("the field {} has a TYPE and SIZE that do not exist", excerpt(fields[i])));
    if (const std::string name = lowerCase(fields[i]);
        (name == "rgb" || name == "rgba") && place.width == 4) {
      header.packedColour = place;
    } else if (type.valid() && column && header.columns.at(*column).width == 0) {
      header.columns.at(*column) = place;
    } else if (name != "_") {
      cloud.unused.column(std::string(fields[i]));
    }
    header.rowWords += count;
    if (fields[i] != "_") header.neededWords = header.rowWords;
    header.rowBytes += count * type.size;
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (header.columns.at(axis).width == 0) throw InputError(fmt::format("it has no field {:c}", 'x' + axis));
  }
  return header;
}

Cloud::Contents contentsOf(const PcdHeader& header) {
  const auto has = [&](Column column) { return header.columns.at(column).width > 0; };
  const bool packed = header.packedColour.width > 0;
  return {packed || (has(kRed) && has(kGreen) && has(kBlue)), has(kIntensity), packed ? 255.0 : 0,
          isWide(header.columns[kX].type)};
}

[[noreturn]] void reportCut(std::size_t present, const PcdHeader& header) {
  throw InputError(fmt::format("it is cut short: it has {} of its {} points", present, header.points));
}

// As a float its bits are printed as some tiny number; newer writers print the integer.
void unpackColour(double value, Row& row) {
  const bool isInteger =
      value >= 1 && value <= std::numeric_limits<std::uint32_t>::max() && value == std::floor(value);
  const auto bits =
      isInteger ? static_cast<std::uint32_t>(value) : std::bit_cast<std::uint32_t>(static_cast<float>(value));
  row[kRed] = bits >> 16U & 255U;
  row[kGreen] = bits >> 8U & 255U;
  row[kBlue] = bits & 255U;
}

void readText(Source& source, Lines& lines, const PcdHeader& header, Cloud& cloud) {
  const auto has = [&](std::size_t column) { return header.columns.at(column).width > 0; };
  const bool packed = header.packedColour.width > 0;
  cloud.begin(contentsOf(header), std::min(header.points, lines.rest().size() / 6));
  std::vector<std::string_view> words;
  while (std::cmp_less(cloud.rows(), header.points)) {
    auto line = lines.next();
    if (!line) reportCut(cloud.rows(), header);
    source.reached(*line);
    words.clear();
    for (auto word = takeWord(*line); !word.empty(); word = takeWord(*line)) words.push_back(word);
    if (words.empty()) continue;
    if (words.size() < header.neededWords) {
      if (lines.rest().empty()) reportCut(cloud.rows(), header);
      throw InputError(
          fmt::format("line {} has {} values, not {}", lines.number(), words.size(), header.neededWords));
    }
    Row row{};
    for (std::size_t column = 0; column < kColumns; ++column) {
      const Place& place = header.columns.at(column);
      if (has(column)) row.at(column) = place.type.rounded(requireNumber(words[place.word], lines));
    }
    if (packed) unpackColour(toNumber(words[header.packedColour.word]).value_or(0), row);
    cloud.add(row);
  }
  if (!trim(lines.rest()).empty())
    cloud.note(fmt::format("rows after the header's {} points are left out", header.points));
}

// Uncompressed data lies point by point; compressed data, field by field.
void readBinary(Source& source, std::string_view data, const PcdHeader& header, bool byField, Cloud& cloud) {
  const std::size_t present = data.size() / header.rowBytes;
  if (present < header.points) reportCut(present, header);
  // PCL pads with zeros to a whole page.
  if (present > header.points &&
      data.find_first_not_of('\0', header.points * header.rowBytes) != std::string_view::npos) {
    cloud.note(fmt::format("data after the header's {} points is left out", header.points));
  }
  if (header.points == 0) return;
  const auto fieldAt = [&](const Place& place, Scalar type, std::size_t byte) {
    return Field{type, data.data() + place.offset * (byField ? header.points : 1) + byte,
                 byField ? place.width : header.rowBytes};
  };
  Fields fields{};
  for (std::size_t column = 0; column < kColumns; ++column) {
    if (const Place& place = header.columns.at(column); place.width > 0)
      fields.at(column) = fieldAt(place, place.type, 0);
  }
  for (std::size_t byte = 0; byte < 3 && header.packedColour.width > 0; ++byte)
    fields.at(kBlue - byte) = fieldAt(header.packedColour, {'U', 1}, byte);
  addRows(source, fields, header.points, cloud);
}

// LZF: a control byte under 32 starts a literal run; any other, a copy of earlier output.
std::string decompress(std::string_view data, const PcdHeader& header) {
  const std::size_t packedBytes = unsignedAt(data, 0, 4);
  const std::size_t plainBytes = unsignedAt(data, 4, 4);
  if (data.size() < 8 + packedBytes)
    throw InputError(fmt::format("it is cut short: it has {} of its {} bytes of compressed data",
                                 data.size() - 8, packedBytes));
  data = data.substr(8, packedBytes);
  if (plainBytes / header.rowBytes < header.points) reportCut(plainBytes / header.rowBytes, header);
  if (plainBytes != header.points * header.rowBytes) {
    throw InputError(fmt::format("its compressed data unpacks to {} bytes, and the header's points take {}",
                                 plainBytes, header.points * header.rowBytes));
  }
  requireMemoryToRead(static_cast<double>(plainBytes) + Cloud::bytesFor(contentsOf(header), header.points));

  const auto require = [](bool sound) {
    if (!sound) throw InputError("its compressed data is damaged");
  };
  const auto take = [&](std::size_t count) {
    require(count <= data.size());
    return std::exchange(data, data.substr(count)).substr(0, count);
  };
  const auto takeByte = [&] { return std::size_t{static_cast<unsigned char>(take(1)[0])}; };
  std::string plain;
  constexpr std::size_t kBestRatio = 88;
  plain.reserve(std::min(plainBytes, kBestRatio * packedBytes));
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

void readPcd(Source& source, Cloud& cloud) {
  Lines lines(withoutMark(source.bytes()));
  const PcdHeader header = parseHeader(lines, cloud);
  cloud.format = "PCD, " + header.encoding;
  if (header.encoding == "ascii") {
    readText(source, lines, header, cloud);
  } else if (header.encoding == "binary") {
    readBinary(source, lines.rest(), header, false, cloud);
  } else if (header.encoding == "binary_compressed") {
    const std::string plain = header.points > 0 ? decompress(lines.rest(), header) : "";
    Source unpacked = source.derived(plain);
    readBinary(unpacked, plain, header, true, cloud);
  } else {
    throw InputError("it has the unknown DATA kind " + excerpt(header.encoding));
  }
}

}  // namespace ks
