#include "profiling/io/location.h"

#include <algorithm>

#include "profiling/base/json_fields.h"

namespace ks {

Argv InputLocation::arguments() const {
  Argv all;
  for (const auto& path : paths) all.insert(all.end(), {"--input", path.string()});
  for (const InputFlag& flag : inputFlags()) {
    if (flag.takesFile()) {
      for (const auto& file : flag.get(options)) all.insert(all.end(), {"--" + flag.name, file});
    } else {
      std::ranges::copy(flag.words(options), std::back_inserter(all));
    }
  }
  return all;
}

InputLocation InputLocation::fromArguments(const Argv& arguments) {
  InputLocation location;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    const bool hasNext = i + 1 < arguments.size();
    const auto takesFile = [&](const InputFlag& flag) {
      return flag.takesFile() && argument == "--" + flag.name;
    };
    if (hasNext && argument == "--input") {
      location.paths.emplace_back(arguments[++i]);
    } else if (hasNext && std::ranges::any_of(inputFlags(), takesFile)) {
      applyFlag(location.options, argument + "=" + arguments[++i]);
    } else {
      applyFlag(location.options, argument);
    }
  }
  return location;
}

// Each option is stored under its flag's name, with a value for each time that the flag is given.
void mapFields(auto& field, InputLocation& location) {
  field("paths", location.paths);
  for (const InputFlag& flag : inputFlags()) {
    std::vector<std::string> values = flag.get(location.options);
    field.ifPresent(flag.name.c_str(), values);
    if constexpr (std::remove_reference_t<decltype(field)>::kReads) {
      for (const auto& value : values) flag.set(location.options, value);
    }
  }
}

Json toJson(const InputLocation& location) { return encodeFields(location); }
void fromJson(const Json& json, InputLocation& location) { decodeFields(json, location); }

}  // namespace ks
