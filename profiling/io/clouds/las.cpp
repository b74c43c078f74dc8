// LAS 1.0 to 1.4, after the ASPRS specification.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "profiling/io/clouds/laz.h"
#include "profiling/io/clouds/readers.h"

namespace ks {
namespace {

constexpr std::size_t kShortestHeader = 227;
constexpr std::size_t kHeaderWithWideCount = 375;

struct PointFormat {
  std::size_t bytes;
  std::size_t colour;  ///< its offset; 0 for none
};
constexpr std::array<PointFormat, 11> kFormats{{{20, 0},
                                                {28, 0},
                                                {26, 20},
                                                {34, 28},
                                                {57, 0},
                                                {63, 28},
                                                {30, 0},
                                                {36, 30},
                                                {38, 30},
                                                {59, 0},
                                                {67, 30}}};

double doubleAt(std::string_view bytes, std::size_t offset) {
  return std::bit_cast<double>(unsignedAt(bytes, offset, 8));
}

LasHeader parseHeader(std::string_view bytes, Cloud& cloud) {
  if (!bytes.starts_with("LASF")) throw InputError("it does not begin with 'LASF'");
  if (bytes.size() < kShortestHeader) throw InputError("it is cut short, within its header");
  const auto at = [&](std::size_t offset, int size) { return unsignedAt(bytes, offset, size); };
  const auto format = at(104, 1) % 64;
  LasHeader header{at(96, 4), at(105, 2), at(107, 4), bytes.size(), 0, at(104, 1) >= 64, {}, {}};
  cloud.format = fmt::format("{} {}.{}, point format {}", header.compressed ? "LAZ" : "LAS", at(24, 1),
                             at(25, 1), format);
  if (header.start < kShortestHeader || header.recordBytes < 14) {
    throw InputError(fmt::format("its header is damaged: records of {} bytes, from byte {}",
                                 header.recordBytes, header.start));
  }
  if (header.start > bytes.size()) {
    throw InputError(fmt::format("it is cut short: it has {} bytes, and its points begin at {}", bytes.size(),
                                 header.start));
  }
  if (at(25, 1) >= 4 && at(94, 2) >= kHeaderWithWideCount) {
    if (at(247, 8) != 0) header.count = at(247, 8);
    if (at(243, 4) > 0 && at(235, 8) >= header.start)
      header.end = std::min<std::uint64_t>(header.end, at(235, 8));
  }
  if (at(25, 1) >= 3 && at(94, 2) >= 235 && at(227, 8) >= header.start)
    header.end = std::min<std::uint64_t>(header.end, at(227, 8));

  if (format < kFormats.size() && header.recordBytes >= kFormats.at(format).bytes) {
    header.colour = kFormats.at(format).colour;
  } else {
    cloud.note(fmt::format(
        "records of {} bytes are not those of point format {}; only coordinates and intensity are read",
        header.recordBytes, format));
  }
  for (const char* name : {"returns", "classification", "scan angle", "user data", "point source"})
    cloud.unused.column(name);
  if (format != 0 && format != 2) cloud.unused.column("GPS time");
  if (format == 8 || format == 10) cloud.unused.column("near infrared");
  if (format == 4 || format == 5 || format >= 9) cloud.unused.column("wave packet");
  if (format < kFormats.size() && header.recordBytes > kFormats.at(format).bytes)
    cloud.unused.column("extra bytes");
  for (std::size_t axis = 0; axis < 3; ++axis) {
    header.scale[axis] = doubleAt(bytes, 131 + 8 * axis);
    header.offset[axis] = doubleAt(bytes, 155 + 8 * axis);
    if (!std::isnormal(header.scale[axis]) || !std::isfinite(header.offset[axis])) {
      throw InputError(fmt::format("its header gives {:c} the scale {} and the offset {}",
                                   static_cast<char>('x' + axis), header.scale[axis], header.offset[axis]));
    }
  }
  return header;
}

void readRecords(Source& source, LasHeader header, Cloud& cloud) {
  const std::size_t present = (header.end - header.start) / header.recordBytes;
  if (present < header.count)
    throw InputError(fmt::format("it is cut short: it has {} of its {} points", present, header.count));
  if (header.count == 0 && present > 0) {
    // A writer that streams and is never closed leaves the count at zero.
    header.count = present;
    cloud.note(fmt::format("its header counts no points, but the {} that follow it are read", present));
  } else if (present > header.count) {
    cloud.note(fmt::format("data after the header's {} points is left out", header.count));
  }
  if (header.count == 0) return;
  const char* first = &source.bytes()[header.start];
  Fields fields{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    fields.at(axis) = {
        {'I', 4}, first + 4 * axis, header.recordBytes, header.scale[axis], header.offset[axis]};
    if (header.colour > 0)
      fields.at(kRed + axis) = {{'U', 2}, first + header.colour + 2 * axis, header.recordBytes};
  }
  fields[kIntensity] = {{'U', 2}, first + 12, header.recordBytes};
  addRows(source, fields, header.count, cloud);
}

}  // namespace

void readLas(Source& source, Cloud& cloud) {
  const LasHeader header = parseHeader(source.bytes(), cloud);
  cloud.begin({}, 0);
  if (header.compressed) {
    readLaz(source, header, cloud);
  } else {
    readRecords(source, header, cloud);
  }
  for (std::size_t axis = 0; axis < 3 && cloud.rows() > 0; ++axis) {
    const double slack = 2 * std::abs(header.scale[axis]);
    if (cloud.bounds().high[axis] > doubleAt(source.bytes(), 179 + 16 * axis) + slack ||
        cloud.bounds().low[axis] < doubleAt(source.bytes(), 187 + 16 * axis) - slack) {
      cloud.note("some points lie outside the bounds in its header; the points are trusted");
    }
  }
}

}  // namespace ks
