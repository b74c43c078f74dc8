// Sentences that are made without Qt, in the window's language.
#pragma once

#include <fmt/format.h>

#include <string>

namespace ks {

/// The window sets it for its own thread alone, so that run folders and reports are always in English.
inline thread_local std::string (*translator)(const char* english) = nullptr;

/// As fmt::format. The text must be a literal, which lupdate collects; no argument may be one.
/// Call it only from free functions, since lupdate files a member's text under its class.
template <class... Arguments>
std::string phrase(fmt::format_string<Arguments...> english, Arguments&&... arguments) {
  const fmt::string_view text = english;
  return fmt::vformat(translator != nullptr ? translator(text.data()) : text.data(),
                      fmt::make_format_args(arguments...));
}

}  // namespace ks
