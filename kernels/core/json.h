#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace ks {

/// Keeps keys in the order written, so that files and `--json` read top down.
using Json = nlohmann::ordered_json;

/// Never throws: bytes that are not UTF-8, as in a file's name or a kernel's log, become U+FFFD.
std::string dump(const Json& json, int indent = -1);

}  // namespace ks
