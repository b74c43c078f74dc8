#pragma once

#include <functional>
#include <string>

namespace ks {

std::string torchVersion();
int torchThreads();
/// Gives the GPU memory that no tensor uses back to the driver.
void emptyTorchCache();
/// The most that libtorch held on this GPU during `work`, beyond what it held before.
std::size_t torchPeakBytes(int gpu, const std::function<void()>& work);

}  // namespace ks
