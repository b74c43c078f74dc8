// A stand-in for NVIDIA's driver library, whose answers a test chooses. It runs no kernel.
#pragma once

#include <optional>

namespace ks::test {

struct FakeDriver {
  int version = 0;                ///< 12040 for CUDA 12.4
  std::optional<int> capability;  ///< 90 for sm_90; absent if the thread has no context
};

FakeDriver& fakeDriver();

}  // namespace ks::test
