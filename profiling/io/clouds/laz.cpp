#include "profiling/io/clouds/laz.h"

#ifdef KS_WITH_LASZIP
#include <fmt/format.h>
#include <laszip/laszip_api.h>

#include <istream>
#include <memory>

namespace ks {
namespace {

class MemoryBuffer : public std::streambuf {
 public:
  explicit MemoryBuffer(std::string_view bytes) {
    char* first = const_cast<char*>(&bytes.front());
    setg(first, first, first + bytes.size());
  }
  const char* position() const { return gptr(); }

 protected:
  pos_type seekoff(off_type offset, std::ios_base::seekdir from, std::ios_base::openmode which) override {
    if (from == std::ios_base::cur) offset += gptr() - eback();
    if (from == std::ios_base::end) offset += egptr() - eback();
    return seekpos(offset, which);
  }
  pos_type seekpos(pos_type position, std::ios_base::openmode /*which*/) override {
    if (position < 0 || position > egptr() - eback()) return {-1};
    setg(eback(), eback() + static_cast<off_type>(position), egptr());
    return position;
  }
};

void close(laszip_POINTER reader) {
  laszip_close_reader(reader);
  laszip_destroy(reader);
}

// The points begin with the place of the table of their chunks, which comes after them; or with -1, from a
// writer that could not seek. The first compressor has no chunks, and so no table.
void requireWhole(std::string_view bytes, const LasHeader& header) {
  const auto record = bytes.substr(0, header.start).find("laszip encoded");
  if (record == std::string_view::npos)
    throw InputError("its points are marked as compressed, but it does not say how");
  if (unsignedAt(bytes, record + 52, 2) < 2) return;
  const auto table = static_cast<std::int64_t>(unsignedAt(bytes, header.start, 8));
  if (table > std::ssize(bytes) - 8) {
    throw InputError(
        fmt::format("it is cut short: it has {} bytes, and its points end at {}", bytes.size(), table));
  }
  if (table > 0 && unsignedAt(bytes, table + 4, 4) > bytes.size())
    throw InputError("its table of chunks is damaged");
}

}  // namespace

void readLaz(Source& source, const LasHeader& header, Cloud& cloud) {
  if (header.count == 0) return;
  requireWhole(source.bytes(), header);
  const Cloud::Contents contents{header.colour > 0, true, 0, true};
  requireMemoryToRead(Cloud::bytesFor(contents, header.count));
  MemoryBuffer buffer(source.bytes());
  std::istream stream(&buffer);
  laszip_POINTER handle = nullptr;
  if (laszip_create(&handle) != 0) throw MachineError("LASzip cannot start");
  const std::unique_ptr<void, void (*)(laszip_POINTER)> reader(handle, close);
  const auto require = [&](laszip_I32 status) {
    if (status == 0) return;
    laszip_CHAR* message = nullptr;
    laszip_get_error(handle, &message);
    throw InputError(fmt::format("it is damaged or cut short, after {} of its {} points: {}", cloud.rows(),
                                 header.count, message != nullptr ? message : "LASzip gives no reason"));
  };

  laszip_BOOL compressed = 0;
  laszip_point* point = nullptr;
  require(laszip_open_reader_stream(handle, stream, &compressed));
  require(laszip_get_point_pointer(handle, &point));
  constexpr std::uint64_t kLikelyMostPerByte = 100;
  cloud.begin(contents, std::min(header.count, kLikelyMostPerByte * source.bytes().size()));
  for (std::uint64_t i = 0; i < header.count; ++i) {
    source.reached(buffer.position());
    require(laszip_read_point(handle));
    const auto along = [&](std::size_t axis, double value) {
      return value * header.scale[axis] + header.offset[axis];
    };
    const auto number = [](laszip_U16 value) { return static_cast<double>(value); };
    cloud.add({along(0, point->X), along(1, point->Y), along(2, point->Z), number(point->rgb[0]),
               number(point->rgb[1]), number(point->rgb[2]), number(point->intensity)});
  }
}

}  // namespace ks
#else
void ks::readLaz(Source& source, const LasHeader& /*header*/, Cloud& /*cloud*/) {
  throw MachineError(
      source.name() +
      " is LAZ, and this build has no LASzip; install laszip and build again, or unpack it to LAS");
}
#endif
