#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "kernels/core/json.h"

namespace ks {

/// The CPU, or a GPU by its CUDA ordinal.
struct DeviceId {
  enum class Type : std::uint8_t { Unspecified, Cpu, Cuda };
  /// The index of a CUDA device that was not chosen, as for a CUDA variant that was skipped.
  static constexpr int kAnyIndex = -1;

  Type type = Type::Unspecified;
  int index = kAnyIndex;

  static constexpr DeviceId cpu() { return {Type::Cpu}; }
  static constexpr DeviceId cuda(int index = kAnyIndex) { return {Type::Cuda, index}; }
  /// Takes "cpu", "cuda", "cuda:N", or "" for an unspecified device. Throws InputError for anything else.
  static DeviceId parse(std::string_view text);

  bool isCpu() const { return type == Type::Cpu; }
  bool isGpu() const { return type == Type::Cuda; }
  auto operator<=>(const DeviceId&) const = default;
};

/// The reverse of DeviceId::parse.
std::string toString(const DeviceId& device);
Json toJson(const DeviceId& device);
void fromJson(const Json& json, DeviceId& device);

}  // namespace ks
