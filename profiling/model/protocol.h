// How a message between a supervisor and its worker is framed.
//
// A frame is an 8-byte mark, the protocol's version (uint32), the sizes of its JSON (uint32) and of its
// arrays (uint64), all little-endian, then the JSON, then the arrays' raw bytes. A newline follows it, since
// srun holds back an unfinished line.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kernels/core/array.h"
#include "kernels/core/error.h"
#include "profiling/model/messages.h"

namespace ks {

inline constexpr std::uint32_t kProtocolVersion = 6;

struct Message {
  message::Body body;
  Arrays arrays = {};
  Arrays pictureArrays = {};  ///< of a Result, beside its outputs

  /// Null if the body is of another type.
  template <class Body>
  const Body* as() const {
    return std::get_if<Body>(&body);
  }
  /// Throws MachineError if the body is of another type.
  template <class Body>
  const Body& expect() const {
    if (as<Body>() == nullptr) throw MachineError("the other program sent a message that was not expected");
    return *as<Body>();
  }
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
