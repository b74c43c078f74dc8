// The numbers in a YAML or XML file, as OpenCV's FileStorage and ROS write them.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace ks {

/// By the key of the top level, in lower case. A matrix is its `data`, and a number is a list of one. What is
/// no number is NaN.
using Matrices = std::map<std::string, std::vector<double>>;

/// These throw InputError, or MachineError in a build without yaml-cpp or pugixml.
Matrices readYamlMatrices(std::string_view text);
Matrices readXmlMatrices(std::string_view text);

}  // namespace ks
