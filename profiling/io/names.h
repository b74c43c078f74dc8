// What the names of arrays, columns and files say about their content. Case does not matter, and only the
// part after the last slash counts.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ks {

/// The name in lower case, without the groups or keys above it.
std::string baseName(std::string_view name);
/// The name's runs of letters, in lower case.
std::vector<std::string> wordsOfName(std::string_view name);
/// "points", "xyz", "coord" and the like.
bool isPositionName(std::string_view name);
/// "data", "arr_0" or a tuple's "0", which say nothing and which no port has.
bool isAnonymous(std::string_view name);
bool isColourName(std::string_view name);
/// Whether it names something that accompanies points and is not their positions: "normals", "segment20",
/// "scan_labels", "pose".
bool isAttributeName(std::string_view name);
/// "batch" and the like, which give each point the number of its cloud.
bool isBatchIndexName(std::string_view name);

}  // namespace ks
