#pragma once

#include <cstdlib>
#include <initializer_list>

#include "kernels/core/error.h"

namespace ks {

inline bool hasDisplay() {
  for (const char* variable : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}) {
    if (const char* value = std::getenv(variable); value != nullptr && *value != '\0') return true;
  }
  return false;
}

/// Throws MachineError where Qt would abort for want of a display.
inline void requireDisplay() {
  if (hasDisplay()) return;
  throw MachineError(
      "there is no display for the window; `kernelscope run` and `kernelscope screenshot` need none");
}

}  // namespace ks
