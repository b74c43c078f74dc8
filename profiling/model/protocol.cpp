#include "profiling/model/protocol.h"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cstring>

#include <nlohmann/json.hpp>
#include "kernels/core/error.h"

namespace ks {
namespace {

static_assert(std::endian::native == std::endian::little);

// Not valid UTF-8, so that no text holds it.
constexpr std::string_view kMark = "\xF5KSCOPE\xFE";

struct Header {
  std::uint32_t version;
  std::uint32_t jsonBytes;
  std::uint64_t arrayBytes;
};

Message decode(std::string_view jsonText, std::string_view arrayBytes) {
  const Json json = Json::parse(jsonText);
  Message message{message::decodeBody(json.at("body"))};
  for (const auto& entry : json.at("arrays")) {
    const DType dtype = parseDType(entry.at("dtype").get<std::string>());
    const auto shape = entry.at("shape").get<Shape>();
    const auto bytes = arrayBytes.substr(0, byteCount(dtype, shape));
    Arrays& arrays = entry.at("picture").get<bool>() ? message.pictureArrays : message.arrays;
    arrays[entry.at("name")] = Array::fromBytes(dtype, shape, std::as_bytes(std::span(bytes)));
    arrayBytes.remove_prefix(bytes.size());
  }
  return message;
}

}  // namespace

std::string encode(const Message& message) {
  Json listing = Json::array();
  std::vector<std::span<const std::byte>> contents;
  std::uint64_t arrayBytes = 0;
  for (const Arrays* arrays : {&message.arrays, &message.pictureArrays}) {
    for (const auto& [name, array] : *arrays) {
      listing.push_back({{"name", name},
                         {"picture", arrays == &message.pictureArrays},
                         {"dtype", info(array.dtype()).name},
                         {"shape", array.shape()}});
      arrayBytes += contents.emplace_back(array.bytes()).size();
    }
  }
  const std::string json = dump({{"body", message::encodeBody(message.body)}, {"arrays", listing}});
  const Header header{kProtocolVersion, static_cast<std::uint32_t>(json.size()), arrayBytes};

  std::string frame(kMark);
  frame.reserve(kMark.size() + sizeof(header) + json.size() + arrayBytes + 1);
  frame.append(reinterpret_cast<const char*>(&header), sizeof(header)).append(json);
  for (const auto bytes : contents) frame.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  frame += '\n';
  return frame;
}

std::optional<Message> Decoder::next() {
  const auto start = buffer_.find(kMark);
  if (start == std::string::npos) {
    // The end may be the first part of a mark.
    buffer_.erase(0, buffer_.size() - std::min(buffer_.size(), kMark.size()));
    return std::nullopt;
  }
  buffer_.erase(0, start);

  Header header{};
  constexpr std::size_t kPrefix = kMark.size() + sizeof(Header);
  if (buffer_.size() < kPrefix) return std::nullopt;
  std::memcpy(&header, buffer_.data() + kMark.size(), sizeof(header));
  if (header.version != kProtocolVersion) {
    throw MachineError(
        fmt::format("the other program speaks protocol version {}, and this one {}: install the same "
                    "KernelScope on both sides",
                    header.version, kProtocolVersion));
  }
  const std::string_view rest = std::string_view(buffer_).substr(kPrefix);
  if (rest.size() < header.jsonBytes || rest.size() - header.jsonBytes < header.arrayBytes)
    return std::nullopt;

  try {
    Message message =
        decode(rest.substr(0, header.jsonBytes), rest.substr(header.jsonBytes, header.arrayBytes));
    buffer_.erase(0, kPrefix + header.jsonBytes + header.arrayBytes);
    return message;
  } catch (const std::exception& error) {
    throw MachineError(fmt::format("a message from the other program is damaged: {}", error.what()));
  }
}

}  // namespace ks
