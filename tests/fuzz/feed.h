// One way into every parser that is written here, for libFuzzer and for the seeded test alike. A case is a
// file's name, a newline, and its bytes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ks::test {

/// Whether a parser took it. Whatever is thrown but a refusal comes through.
bool feedReaders(std::string_view testCase);
/// A valid case of some format.
std::string validCase(std::uint64_t seed);

}  // namespace ks::test
