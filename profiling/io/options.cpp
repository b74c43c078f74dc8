#include "profiling/io/options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <ranges>

#include "kernels/core/error.h"

namespace ks {
namespace {

using Values = std::vector<std::string>;

template <class T>
InputFlag numberFlag(const char* name, const char* valueName, const char* help, bool forPairs,
                     std::optional<T> InputOptions::* member) {
  return {name,
          valueName,
          help,
          forPairs,
          [=](const InputOptions& options) {
            const std::optional<T>& value = options.*member;
            return value ? Values{fmt::format("{}", *value)} : Values();
          },
          [=](InputOptions& options, const std::string& text) {
            T value{};
            const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
            if (error != std::errc() || end != text.data() + text.size())
              throw InputError(fmt::format("--{} must be a {}number, not '{}'", name,
                                           std::is_integral_v<T> ? "whole " : "", text));
            options.*member = value;
          }};
}

template <class Text>
InputFlag textFlag(const char* name, const char* valueName, const char* help, bool forPairs,
                   Text InputOptions::* member, const Values& choices = {}) {
  return {
      name,
      valueName,
      help,
      forPairs,
      [=](const InputOptions& options) {
        return (options.*member).empty() ? Values() : Values{options.*member};
      },
      [=](InputOptions& options, const std::string& text) {
        if (!choices.empty() && std::ranges::count(choices, text) == 0)
          throw InputError(fmt::format("--{} must be {}, not '{}'", name, fmt::join(choices, " or "), text));
        options.*member = text;
      }};
}

InputFlag pairSwitch(const char* name, const char* help, bool InputOptions::* member) {
  return {name,
          "",
          help,
          true,
          [=](const InputOptions& options) { return Values(options.*member ? 1 : 0); },
          [=](InputOptions& options, const std::string& /*text*/) { options.*member = true; }};
}

InputFlag portFlag() {
  return {"port",
          "PORT=ARRAY",
          "The array that holds a port or a parameter, or none (default: found by its name)",
          false,
          [](const InputOptions& options) { return options.ports; },
          [](InputOptions& options, const std::string& text) {
            const auto mark = text.find('=');
            if (mark == 0 || mark == std::string::npos || mark + 1 == text.size())
              throw InputError(fmt::format("--port must look like queries=new_xyz, not '{}'", text));
            options.ports.push_back(text);
          }};
}

}  // namespace

std::optional<std::string> InputOptions::arrayFor(const std::string& port) const {
  for (const auto& given : ports | std::views::reverse) {
    if (given.starts_with(port + "=")) return given.substr(port.size() + 1);
  }
  return std::nullopt;
}

std::vector<std::string> InputFlag::words(const InputOptions& options) const {
  Values all = get(options);
  for (auto& word : all) word = valueName.empty() ? "--" + name : fmt::format("--{}={}", name, word);
  return all;
}

const std::vector<InputFlag>& inputFlags() {
  using Options = InputOptions;
  static const std::vector<InputFlag> kFlags{
      numberFlag("columns", "N", "Floats in a row of a raw .bin cloud (default: inferred)", false,
                 &Options::columns),
      textFlag("dtype", "TYPE", "A raw .bin cloud's float16, float32 or float64 (default: inferred)", false,
               &Options::dtype, {"float16", "float32", "float64"}),
      textFlag("xyz", "X,Y,Z",
               "The columns of the coordinates, by name or counted from 0 (default: inferred)", false,
               &Options::xyz),
      textFlag("batch-index", "COLUMN",
               "The column that numbers a batch's clouds, or none (default: inferred)", false,
               &Options::batchIndex),
      textFlag("layout", "ORDER", "channels-first or channels-last, for arrays and text (default: inferred)",
               false, &Options::layout, {kChannelsFirst, kChannelsLast}),
      textFlag("header", "yes|no",
               "Whether a text cloud's first row of numbers names its columns (default: inferred)", false,
               &Options::header, {"yes", "no"}),
      portFlag(),
      textFlag("right", "FILE", "The right image of a pair (default: found by its name)", true,
               &Options::right),
      textFlag("truth", "FILE", "The left image's ground truth, or none (default: found by its name)", true,
               &Options::truth),
      textFlag("calib", "FILE", "The pair's calibration, or none (default: found by its name)", true,
               &Options::calibration),
      numberFlag("truth-scale", "DIVISOR",
                 "What the ground truth's values are divided by (default: inferred)", true,
                 &Options::truthScale),
      numberFlag("stereo-baseline", "METRES", "The distance between the cameras (default: the calibration's)",
                 true, &Options::baseline),
      pairSwitch("side-by-side", "The one image holds both views", &Options::sideBySide),
      pairSwitch("as-cloud", "Turn the pair's disparity into a coloured cloud, for the point ops",
                 &Options::asCloud)};
  return kFlags;
}

void applyFlag(InputOptions& options, const std::string& word) {
  const auto mark = std::min(word.find('='), word.size());
  for (const InputFlag& flag : inputFlags()) {
    if (word.substr(0, mark) == "--" + flag.name)
      flag.set(options, word.substr(std::min(mark + 1, word.size())));
  }
}

}  // namespace ks
