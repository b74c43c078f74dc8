#pragma once

#include "kernels/core/op.h"
#include "profiling/worker/device.h"

namespace ks {

/// Memory between two guard bands, which show a write past either end. Under compute-sanitizer there are
/// none, so that it sees every access past the end.
class Buffer {
 public:
  Buffer() = default;
  Buffer(Device& device, std::size_t bytes);

  void* data() const { return memory_.get(); }
  const Memory& memory() const { return memory_; }
  std::size_t bytes() const { return bytes_; }
  void fill(std::uint8_t byte) const;
  /// Such as "4 bytes past the end of", if a band has been written to.
  std::optional<std::string> overrun() const;

 private:
  Device* device_ = nullptr;
  Memory memory_;
  std::size_t bytes_ = 0;
  std::size_t guardBytes_ = 0;
};

/// A problem's inputs and outputs in a device's memory. Variants that are timed against each other share
/// them, since a buffer's address alone can change a time.
class Ports {
 public:
  /// By port, how many times its first axis is repeated. Empty for once each.
  struct Copies {
    std::vector<std::int64_t> inputs, outputs;
  };

  Ports(const Problem& problem, Device& device, Copies copies = {});

  /// Of a problem with the same shapes.
  void upload(const Problem& problem) const;
  void fillOutputs(std::uint8_t byte) const;
  /// `count` copies, from `first`, of each output that is repeated.
  Outputs download(const Problem& problem, std::int64_t first = 0, std::int64_t count = 1) const;
  /// The first input whose bytes are not the problem's.
  std::optional<std::size_t> changedInput(const Problem& problem) const;

  std::vector<Buffer> inputs;  ///< an absent port's is empty
  std::vector<Buffer> outputs;
  std::vector<Shape> inputShapes, outputShapes;

 private:
  Array fetch(const Buffer& buffer, DType dtype, const Shape& shape, std::size_t offset = 0) const;

  Device& device_;
  Copies copies_;
};

}  // namespace ks
