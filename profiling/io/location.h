#pragma once

#include <filesystem>
#include <vector>

#include "kernels/core/json.h"
#include "profiling/base/process.h"
#include "profiling/io/options.h"

namespace ks {

/// What opens an input again: its files or its folder, and the options that it was read with.
struct InputLocation {
  std::vector<std::filesystem::path> paths{};  ///< none for the cloud of the built-in pair
  InputOptions options{};

  /// As arguments of a command: `--input` for each path, and then the options.
  Argv arguments() const;
  /// The reverse of arguments(). Other arguments are passed over. Throws InputError for a damaged value.
  static InputLocation fromArguments(const Argv& arguments);
};

Json toJson(const InputLocation& location);
void fromJson(const Json& json, InputLocation& location);

}  // namespace ks
