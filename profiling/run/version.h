#pragma once

namespace ks {

extern const char* const kVersion;
/// The compilers, build type and GPU architectures.
extern const char* const kBuild;

}  // namespace ks
