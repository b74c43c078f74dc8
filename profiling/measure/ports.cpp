#include "profiling/measure/ports.h"

#include <fmt/format.h>

#include <algorithm>

namespace ks {
namespace {

// A stray block of a thousand threads, each with four floats, still lands in a band.
constexpr std::size_t kGuardBytes = 16384;
constexpr std::uint8_t kGuard = 0xCB;

}  // namespace

Buffer::Buffer(Device& device, std::size_t bytes)
    : device_(&device),
      bytes_(bytes),
      guardBytes_(underSanitizer() && device.type() == KS_DEVICE_CUDA ? 0 : kGuardBytes) {
  const Memory whole = device.allocate(bytes + 2 * guardBytes_);
  auto* start = static_cast<std::byte*>(whole.get());
  memory_ = Memory(whole, start + guardBytes_);
  device.fill(whole, kGuard, guardBytes_);
  device.fill(Memory(whole, start + guardBytes_ + bytes), kGuard, guardBytes_);
}

void Buffer::fill(std::uint8_t byte) const {
  if (memory_) device_->fill(memory_, byte, bytes_);
}

std::optional<std::string> Buffer::overrun() const {
  if (guardBytes_ == 0) return std::nullopt;
  std::vector<std::uint8_t> band(guardBytes_);
  const auto damaged = [](std::uint8_t byte) { return byte != kGuard; };
  const auto* start = static_cast<const std::byte*>(data());
  device_->copy(band.data(), start + bytes_, band.size());
  if (const auto last = std::find_if(band.rbegin(), band.rend(), damaged); last != band.rend())
    return fmt::format("up to {} bytes past the end of", band.rend() - last);
  device_->copy(band.data(), start - guardBytes_, band.size());
  if (const auto first = std::ranges::find_if(band, damaged); first != band.end())
    return fmt::format("up to {} bytes before the start of", band.end() - first);
  return std::nullopt;
}

Ports::Ports(const Problem& problem, Device& device) : device_(device) {
  for (const Array& input : problem.inputs)
    inputs.push_back(input ? Buffer(device, input.bytes().size()) : Buffer());
  for (const auto& [dtype, shape] : problem.outputs) outputs.emplace_back(device, byteCount(dtype, shape));
  upload(problem);
}

void Ports::upload(const Problem& problem) const {
  for (std::size_t port = 0; port < inputs.size(); ++port) {
    if (problem.inputs[port])
      device_.copy(inputs[port].data(), problem.inputs[port].bytes().data(), inputs[port].bytes());
  }
}

void Ports::fillOutputs(std::uint8_t byte) const {
  for (const Buffer& output : outputs) output.fill(byte);
}

Array Ports::fetch(const Buffer& buffer, DType dtype, const Shape& shape) const {
  Array array(dtype, shape);
  device_.copy(array.bytes().data(), buffer.data(), buffer.bytes());
  return array;
}

Outputs Ports::download(const Problem& problem) const {
  Outputs arrays;
  for (std::size_t port = 0; port < outputs.size(); ++port)
    arrays.push_back(fetch(outputs[port], problem.outputs[port].dtype, problem.outputs[port].shape));
  return arrays;
}

std::optional<std::size_t> Ports::changedInput(const Problem& problem) const {
  for (std::size_t port = 0; port < inputs.size(); ++port) {
    const Array& input = problem.inputs[port];
    if (input && fetch(inputs[port], input.dtype(), input.shape()) != input) return port;
  }
  return std::nullopt;
}

}  // namespace ks
