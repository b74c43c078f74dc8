#pragma once

#include <string>
#include <string_view>

namespace ks {

/// Converts text between two encodings, by iconv's names. Throws InputError if it is not valid in the first.
/// The result may be up to `growth` times as long.
std::string convertText(std::string_view bytes, const char* from, const char* to, double growth);

}  // namespace ks
