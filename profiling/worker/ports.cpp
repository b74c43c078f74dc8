#include "profiling/worker/ports.h"

#include <fmt/format.h>

#include <algorithm>

namespace ks {
namespace {

// A stray block of a thousand threads, each with four floats, still lands in a band.
constexpr std::size_t kGuardBytes = 16384;
constexpr std::uint8_t kGuard = 0xCB;

Shape repeated(Shape shape, std::int64_t copies) {
  if (!shape.empty()) shape[0] *= copies;
  return shape;
}

}  // namespace

Buffer::Buffer(Device& device, std::size_t bytes)
    : device_(&device),
      bytes_(bytes),
      guardBytes_(underSanitizer() && device.type() == KS_DEVICE_CUDA ? 0 : kGuardBytes) {
  device.requireFreeMemory(bytes);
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

Ports::Ports(const Problem& problem, Device& device, Copies copies)
    : device_(device), copies_(std::move(copies)) {
  copies_.inputs.resize(problem.inputs.size(), 1);
  copies_.outputs.resize(problem.outputs.size(), 1);
  for (const Array& input : problem.inputs) {
    inputShapes.push_back(repeated(input.shape(), copies_.inputs[inputs.size()]));
    inputs.push_back(input ? Buffer(device, byteCount(input.dtype(), inputShapes.back())) : Buffer());
  }
  for (const auto& [dtype, shape] : problem.outputs) {
    outputShapes.push_back(repeated(shape, copies_.outputs[outputs.size()]));
    outputs.emplace_back(device, byteCount(dtype, outputShapes.back()));
  }
  upload(problem);
}

void Ports::upload(const Problem& problem) const {
  for (std::size_t port = 0; port < inputs.size(); ++port) {
    if (!problem.inputs[port]) continue;
    const auto given = problem.inputs[port].bytes();
    auto* start = static_cast<std::byte*>(inputs[port].data());
    device_.copy(start, given.data(), given.size());
    for (auto filled = given.size(); filled < inputs[port].bytes(); filled *= 2)
      device_.copy(start + filled, start, std::min(filled, inputs[port].bytes() - filled));
  }
}

void Ports::fillOutputs(std::uint8_t byte) const {
  for (const Buffer& output : outputs) output.fill(byte);
}

Array Ports::fetch(const Buffer& buffer, DType dtype, const Shape& shape, std::size_t offset) const {
  Array array(dtype, shape);
  device_.copy(array.bytes().data(), static_cast<const std::byte*>(buffer.data()) + offset,
               array.bytes().size());
  return array;
}

Outputs Ports::download(const Problem& problem, std::int64_t first, std::int64_t count) const {
  Outputs arrays;
  for (std::size_t port = 0; port < outputs.size(); ++port) {
    const auto& [dtype, shape] = problem.outputs[port];
    arrays.push_back(copies_.outputs[port] == 1 ? fetch(outputs[port], dtype, shape)
                                                : fetch(outputs[port], dtype, repeated(shape, count),
                                                        first * byteCount(dtype, shape)));
  }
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
