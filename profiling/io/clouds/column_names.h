// What a table's header says.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace ks {

/// The columns of x, y and z.
using Axes3 = std::array<int, 3>;

/// The sets of columns whose names could be those of x, y and z; one if the names settle it. "X", "x [m]",
/// "pos_x", "X1 (m)", "Easting" and "Points_m_XYZ:0" all name the first.
std::vector<Axes3> axesNamed(const std::vector<std::string>& names);
/// Whether the names only number the columns, as pandas' "0,1,2" and R's "V1,V2,V3" do, perhaps after a row
/// index. It is also true if there are no names.
bool areGenericNames(const std::vector<std::string>& names);
/// What data frames call the row labels that they write first.
bool isRowIndexName(std::string_view name);
bool namesDegrees(std::string_view name);

}  // namespace ks
