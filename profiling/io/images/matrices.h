// The numbers in a YAML or XML file, as OpenCV's FileStorage and ROS write them.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace ks {

/// Keyed by the top-level name, in lower case. A matrix is its `data`, and a scalar is a list of one value. A
/// value that is not a number is NaN.
using Matrices = std::map<std::string, std::vector<double>>;

/// These throw InputError, or MachineError in a build without yaml-cpp or pugixml.
Matrices readYamlMatrices(std::string_view text);
Matrices readXmlMatrices(std::string_view text);

}  // namespace ks
