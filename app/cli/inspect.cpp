#include <fmt/format.h>

#include <algorithm>

#include "app/cli/commands.h"
#include "kernels/api/error.h"

namespace ks::cli {

std::vector<std::shared_ptr<const Input>> loadInputs(const Arguments& arguments) {
  const InputOptions& options = arguments.inputOptions;
  std::vector<std::shared_ptr<const Input>> inputs;
  inputs.reserve(arguments.paths.size());
  for (const auto& path : arguments.paths)
    inputs.push_back(std::make_shared<Input>(loadInput(path, options)));
  const auto has = [&](const char* kind) {
    return std::ranges::any_of(inputs, [&](const auto& input) { return input->kind == kind; });
  };
  if (!(options.right.empty() && options.truth.empty()) && !has(kPair))
    throw InputError("--right and --truth need a left image as the input");
  if (options.truthScale && options.truth.empty()) throw InputError("--truth-scale needs --truth");
  if (options.columns && !has(kCloud)) throw InputError("--columns needs a raw .bin cloud as the input");
  return inputs;
}

int inspect(const Arguments& arguments) {
  const auto input = loadInputs(arguments).at(0);
  if (arguments.json) {
    fmt::print("{}\n", dump(input->facts, 2));
    return kFine;
  }
  fmt::print("{}\n", input->name);
  for (const auto& line : describeInput(input->facts)) fmt::print("  {}\n", line);
  return kFine;
}

}  // namespace ks::cli
