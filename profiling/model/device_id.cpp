#include "profiling/model/device_id.h"

#include <fmt/format.h>

#include <charconv>
#include <nlohmann/json.hpp>

#include "kernels/core/error.h"

namespace ks {

DeviceId DeviceId::parse(std::string_view text) {
  constexpr std::string_view kPrefix = "cuda:";
  if (text.empty()) return {};
  if (text == "cpu") return cpu();
  if (text == "cuda") return cuda();
  if (text.starts_with(kPrefix)) {
    int index = kAnyIndex;
    const std::string_view digits = text.substr(kPrefix.size());
    const auto* end = std::from_chars(digits.begin(), digits.end(), index).ptr;
    if (end == digits.end() && index >= 0) return cuda(index);
  }
  throw InputError(fmt::format("the device must be cpu or cuda:N, not '{}'", text));
}

std::string toString(const DeviceId& device) {
  if (!device.isGpu()) return device.isCpu() ? "cpu" : "";
  return device.index == DeviceId::kAnyIndex ? "cuda" : fmt::format("cuda:{}", device.index);
}

Json toJson(const DeviceId& device) { return toString(device); }
void fromJson(const Json& json, DeviceId& device) { device = DeviceId::parse(json.get<std::string>()); }

}  // namespace ks
