// The messages between a supervisor and its worker; docs/architecture.md lists them.
//
// A frame is an 8-byte mark, the protocol's version (uint32), the sizes of its JSON (uint32) and of its
// arrays (uint64), all little-endian, then the JSON, then the arrays' raw bytes. A newline follows it, since
// srun holds back an unfinished line.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "kernels/core/array.h"
#include "kernels/core/json.h"

namespace ks {

inline constexpr std::uint32_t kProtocolVersion = 4;

/// While an edge case runs, the phase's name is this and then the case's.
inline constexpr const char* kEdgeCasePhase = "edge case ";
/// The same, while its reference runs.
inline constexpr const char* kEdgeReferencePhase = "reference on the edge case ";

/// Only a variant that is right on the user's input gets the edge cases.
inline std::string onEdgeCase(const std::string& name, const std::string& reason) {
  return "it is right on your input, but on the edge case '" + name + "', " + reason;
}

struct Message {
  std::string type;
  Json body = Json::object();
  Arrays arrays = {};
};

std::string encode(const Message& message);

/// Finds messages in a byte stream, passing over foreign text between them, such as a login banner.
class Decoder {
 public:
  void feed(std::string_view bytes) { buffer_ += bytes; }
  /// The next whole message, if there is one. Throws MachineError on another version or a damaged frame.
  std::optional<Message> next();

 private:
  std::string buffer_;
};

}  // namespace ks
