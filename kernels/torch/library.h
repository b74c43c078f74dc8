#pragma once

#include <string>

namespace ks {

std::string torchVersion();
int torchThreads();

}  // namespace ks
