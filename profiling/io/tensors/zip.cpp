#include "profiling/io/tensors/zip.h"

#include <fmt/format.h>
#include <zlib.h>

#include <array>
#include <memory>

#include "profiling/base/text.h"
#include "profiling/io/scalar.h"

namespace ks {
namespace {

constexpr std::uint64_t kSeeZip64 = 0xffffffff;
constexpr std::size_t kPiece = 1 << 16;

// The buffer grows only as data comes, whatever size is claimed.
void inflateUpTo(std::string_view packed, std::size_t most, Source* archive, std::string& buffer) {
  z_stream stream{};
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> ending(&stream, inflateEnd);
  std::array<char, kPiece> piece{};
  for (int status = Z_OK; status != Z_STREAM_END && buffer.size() < most;) {
    if (archive != nullptr) archive->reached(packed);
    const std::size_t given = std::min(packed.size(), kPiece);
    const std::size_t room = std::min(most - buffer.size(), kPiece);
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
    stream.avail_in = given;
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = room;
    status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) throw InputError("its compressed data is damaged");
    packed.remove_prefix(given - stream.avail_in);
    buffer.append(piece.data(), room - stream.avail_out);
  }
}

// Sizes and the offset that did not fit their fields stand, in this order, in the extra record numbered 1.
void widen(std::string_view extra, std::array<std::uint64_t, 3>& values) {
  while (extra.size() >= 4) {
    const auto record = extra.substr(4, unsignedAt(extra, 2, 2));
    std::size_t next = 0;
    for (auto& value : values) {
      if (unsignedAt(extra, 0, 2) == 1 && value == kSeeZip64) value = unsignedAt(record, 8 * next++, 8);
    }
    extra.remove_prefix(4 + record.size());
  }
}

ZipMember memberAt(std::string_view bytes, std::uint64_t& entry) {
  const auto at = [&](std::uint64_t offset, int size) { return unsignedAt(bytes, entry + offset, size); };
  if (entry > bytes.size() || at(0, 4) != 0x02014b50) throw InputError("its list of members is damaged");
  std::array values{at(24, 4), at(20, 4), at(42, 4)};
  const auto name = bytes.substr(entry + 46, at(28, 2));
  widen(bytes.substr(entry + 46 + name.size(), at(30, 2)), values);
  const auto [size, packedSize, local] = values;
  if (at(8, 2) % 2 != 0 || (at(10, 2) != 0 && at(10, 2) != Z_DEFLATED)) {
    throw InputError(fmt::format("{} is encrypted, or compressed with other than deflate", excerpt(name)));
  }
  if (unsignedAt(bytes, local, 4) != 0x04034b50)
    throw InputError(fmt::format("{} is not where it is listed", excerpt(name)));
  const auto start = local + 30 + unsignedAt(bytes, local + 26, 2) + unsignedAt(bytes, local + 28, 2);
  if (start > bytes.size() || packedSize > bytes.size() - start)
    throw InputError(fmt::format("it is cut short, within {}", excerpt(name)));
  ZipMember member{{name.begin(), name.end()},
                   bytes.substr(start, packedSize),
                   size,
                   static_cast<std::uint32_t>(at(16, 4)),
                   at(10, 2) != 0};
  entry += 46 + at(28, 2) + at(30, 2) + at(32, 2);
  return member;
}

}  // namespace

std::string ZipMember::start(std::size_t count) const {
  if (!deflated) return {packed.begin(), packed.begin() + std::min(count, packed.size())};
  std::string buffer;
  inflateUpTo(packed, count, nullptr, buffer);
  return buffer;
}

std::string_view ZipMember::unpack(Source& archive, std::string& buffer) const {
  constexpr std::uint64_t kBestRatio = 1032;

  if (deflated && size <= kBestRatio * packed.size()) {
    buffer.reserve(size + 1);
    inflateUpTo(packed, size + 1, &archive, buffer);
  }
  const std::string_view plain = deflated ? buffer : packed;
  // torch.save can be told to leave the checksums at zero.
  if (plain.size() != size ||
      (checksum != 0 && crc32_z(0, reinterpret_cast<const Bytef*>(plain.data()), plain.size()) != checksum)) {
    throw InputError("it is damaged: its size or checksum is not the one listed");
  }
  return plain;
}

std::vector<ZipMember> listZip(std::string_view bytes) {
  constexpr std::size_t kLongestEnd = 22 + 65535;
  const std::size_t tail = bytes.size() - std::min(bytes.size(), kLongestEnd);
  auto end = bytes.substr(tail).rfind("PK\5\6");
  if (end == std::string_view::npos)
    throw InputError("it is cut short: the list of its members, which ends an archive, is missing");
  end += tail;
  std::uint64_t count = unsignedAt(bytes, end + 10, 2);
  std::uint64_t entry = unsignedAt(bytes, end + 16, 4);
  if (end >= 20 && bytes.substr(end - 20).starts_with("PK\6\7")) {
    const auto wide = std::min<std::uint64_t>(unsignedAt(bytes, end - 12, 8), bytes.size());
    count = unsignedAt(bytes, wide + 32, 8);
    entry = unsignedAt(bytes, wide + 48, 8);
  }
  std::vector<ZipMember> members;
  while (members.size() < count) members.push_back(memberAt(bytes, entry));
  return members;
}

}  // namespace ks
