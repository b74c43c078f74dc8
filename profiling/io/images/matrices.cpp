#include "profiling/io/images/matrices.h"

#include <fmt/format.h>

#ifdef KS_WITH_YAML
#include <yaml-cpp/yaml.h>
#endif
#ifdef KS_WITH_XML
#include <pugixml.hpp>
#endif

#include <cmath>

#include "kernels/core/error.h"
#include "profiling/base/text.h"

namespace ks {

#ifdef KS_WITH_YAML
Matrices readYamlMatrices(std::string_view text) {
  constexpr std::size_t kMaxValues = 64;
  const auto numberOf = [](const YAML::Node& node) { return toNumber(node.Scalar()).value_or(NAN); };
  Matrices matrices;
  try {
    const YAML::Node root = YAML::Load(std::string(text));
    if (!root.IsMap()) return matrices;
    for (const auto& entry : root) {
      const YAML::Node value =
          entry.second.IsMap() && entry.second["data"] ? entry.second["data"] : entry.second;
      auto& numbers = matrices[lowerCase(entry.first.Scalar())];
      if (value.IsScalar()) numbers.push_back(numberOf(value));
      // NumPy's `tolist` gives a list for each row.
      for (std::size_t i = 0; value.IsSequence() && i < std::min(value.size(), kMaxValues); ++i) {
        const YAML::Node row = value[i];
        if (!row.IsSequence()) numbers.push_back(numberOf(row));
        for (std::size_t j = 0; row.IsSequence() && j < std::min(row.size(), kMaxValues); ++j)
          numbers.push_back(numberOf(row[j]));
      }
    }
  } catch (const YAML::Exception& error) {
    throw InputError(
        fmt::format("it is not valid YAML: {}, on line {}", excerpt(error.msg), error.mark.line + 1));
  }
  return matrices;
}
#else
Matrices readYamlMatrices(std::string_view /*text*/) {
  throw MachineError(
      "the calibration is YAML, and this build has no yaml-cpp; install it and build again, or give a K.txt");
}
#endif

#ifdef KS_WITH_XML
Matrices readXmlMatrices(std::string_view text) {
  pugi::xml_document document;
  if (const auto result = document.load_buffer(text.data(), text.size()); !result)
    throw InputError(fmt::format("it is not valid XML: {}, at byte {}", result.description(), result.offset));
  Matrices matrices;
  for (const pugi::xml_node node : document.document_element().children()) {
    auto& numbers = matrices[lowerCase(node.name())];
    for (const auto word : splitWords((node.child("data").empty() ? node : node.child("data")).child_value()))
      numbers.push_back(toNumber(word).value_or(NAN));
  }
  return matrices;
}
#else
Matrices readXmlMatrices(std::string_view /*text*/) {
  throw MachineError(
      "the calibration is XML, and this build has no pugixml; install it and build again, or give a K.txt");
}
#endif

}  // namespace ks
