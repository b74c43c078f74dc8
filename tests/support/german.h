#pragma once

#include "profiling/base/process.h"
#include "tests/support/files.h"

namespace ks::test {

/// Compiles de_DE.UTF-8 into the scratch folder, for LOCPATH. False where the system has no sources for it.
inline bool makeGermanLocale(const Scratch& scratch) {
  return !findProgram({"localedef"}).empty() &&
         runToCompletion({"localedef", "-i", "de_DE", "-f", "UTF-8", scratch.path("de_DE.UTF-8")}, {})
             .succeeded();
}

}  // namespace ks::test
