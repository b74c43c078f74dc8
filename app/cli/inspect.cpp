#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include <nlohmann/json.hpp>
#include "app/cli/commands.h"
#include "app/cli/print_diagnosis.h"
#include "kernels/core/error.h"
#include "profiling/counters/ncu_report.h"
#include "profiling/supervisor/open_target.h"
#include "profiling/supervisor/results.h"

namespace ks::cli {

// A line a second, so none for most files.
Progress reportSlowReading(const std::filesystem::path& path) {
  using Clock = std::chrono::steady_clock;
  return [path, last = Clock::now()](double share) mutable {
    if (Clock::now() - last < std::chrono::seconds(1)) return;
    last = Clock::now();
    fmt::print(stderr, "reading {}: {:.0f}%\n", path.string(), 100 * share);
  };
}

std::vector<std::shared_ptr<const Input>> loadInputs(const Arguments& arguments) {
  const InputOptions& options = arguments.inputOptions;
  std::vector<std::shared_ptr<const Input>> inputs;
  for (const auto& item : classifyPaths({arguments.paths.begin(), arguments.paths.end()}, options)) {
    if (item.isRun)
      throw InputError(item.path.string() +
                       (isResultsFile(item.path) ? " holds results" : " is a run folder") +
                       ", not an input; `open` shows it");
    if (item.isTrace)
      throw InputError(item.path.string() +
                       " is named like a trace, not an input; `trace` and `open` show it");
    inputs.push_back(std::make_shared<Input>(item.load(reportSlowReading(item.path))));
  }
  const auto has = [&](const char* kind) {
    return std::ranges::any_of(inputs, [&](const auto& input) { return input->kind == kind; });
  };
  if (options.asCloud && inputs.empty()) throw InputError("--as-cloud needs a stereo pair as the input");
  for (const InputFlag& flag : inputFlags()) {
    if (flag.get(options).empty()) continue;
    if (flag.forPairs && !has(kPair) && !options.asCloud)
      throw InputError(fmt::format("--{} needs a left image as the input", flag.name));
    if (!flag.forPairs && !has(kCloud) && !has(kTensors))
      throw InputError(fmt::format(
          "--{} needs {} as the input", flag.name,
          flag.name == "columns" || flag.name == "dtype" ? "a raw .bin cloud" : "a cloud or tensors"));
  }
  if (!options.ports.empty() && !options.arrayFor("points") &&
      std::ranges::all_of(inputs, [](const auto& input) { return input->tensors.empty(); }))
    throw InputError("--port needs a file of named arrays as the input");
  return inputs;
}

int inspect(const Arguments& arguments) {
  if (std::ranges::any_of(arguments.paths, isNcuReport)) {
    if (arguments.paths.size() > 1)
      throw InputError("inspect takes one report of Nsight Compute's at a time");
    printNcuReport(loadResults(arguments.paths[0]), arguments.json);
    return kFine;
  }
  const auto inputs = loadInputs(arguments);
  if (inputs.size() > 1)
    throw InputError("inspect takes one input: a pair, a folder, or the clouds of one batch");
  const auto& input = inputs.at(0);
  if (arguments.json) {
    fmt::print("{}\n", dump(toJson(input->facts), 2));
    return kFine;
  }
  fmt::print("{}\n", input->name);
  for (const auto& line : describeInput(input->facts)) fmt::print("  {}\n", line);
  return kFine;
}

}  // namespace ks::cli
