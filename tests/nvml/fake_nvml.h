// A stand-in for the driver's NVML, which answers as a test tells it to.
#pragma once

#include <optional>
#include <vector>

namespace ks::test {

/// A call fails where there is no value.
struct FakeNvml {
  std::optional<std::vector<unsigned>> compute, graphics;
  std::optional<unsigned long long> throttleReasons;
};

[[gnu::visibility("default")]] FakeNvml& fakeNvml();

}  // namespace ks::test
