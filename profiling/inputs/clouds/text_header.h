// A line of a text cloud, as cells; and the header's names.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "profiling/inputs/clouds/cloud.h"

namespace ks {

using Cells = std::vector<std::string_view>;
/// Which cell holds each Column, or -1.
using Places = std::array<int, kColumns>;

/// Trimmed and unquoted. A space stands for any run of white space.
void splitCells(std::string_view line, char separator, Cells& cells);

/// Nothing unless all three axes are named. "X", "x [m]", "pos_x", "Easting" and "Points:0" all name the
/// first.
std::optional<Places> findPlaces(const Cells& names);
bool namesDegrees(std::string_view name);

}  // namespace ks
