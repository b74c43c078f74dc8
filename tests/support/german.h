#pragma once

#include "tests/support/files.h"

namespace ks::test {

/// Compiles de_DE.UTF-8 into the scratch folder, for LOCPATH. False where the system has no sources for it.
inline bool makeGermanLocale(const Scratch& scratch) {
  const std::string command =
      "localedef -i de_DE -f UTF-8 '" + scratch.path("de_DE.UTF-8") + "' >/dev/null 2>&1";
  return std::system(command.c_str()) == 0;  // NOLINT(cert-env33-c): a fixed command
}

}  // namespace ks::test
