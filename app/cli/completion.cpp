#include "app/cli/completion.h"

#include <fmt/format.h>

#include "profiling/base/process.h"
#include "profiling/base/version.h"

namespace ks::cli {
namespace {

// From its help, which has them as "a|b" or "{a,b}". A word with a capital in it stands for anything.
std::vector<std::string> choicesOf(const CLI::Option& option) {
  std::string type = option.get_type_name();
  if (const std::size_t set = type.find(":{"); set != std::string::npos) {
    return CLI::detail::split(type.substr(set + 2, type.size() - set - 3), ',');
  }
  if (type.find('|') == std::string::npos) return {};
  if (type.ends_with(":N")) type.back() = '0';
  return CLI::detail::split(type, '|');
}

std::vector<std::string> flagsOf(const CLI::App& command) {
  std::vector<std::string> flags;
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_group().empty()) continue;
    for (const auto& name : option->get_lnames()) flags.push_back("--" + name);
  }
  return flags;
}

std::vector<std::string> candidates(const CLI::App& app, const Argv& words) {
  const auto commands = app.get_subcommands({});
  if (words.size() == 1) {
    if (words[0].starts_with('-')) return flagsOf(app);
    std::vector<std::string> names;
    names.reserve(commands.size());
    for (const CLI::App* command : commands) names.push_back(command->get_name());
    return names;
  }
  const auto found = std::ranges::find(commands, words[0], &CLI::App::get_name);
  if (found == commands.end()) return {};
  const CLI::App& command = **found;
  const std::string& before = words[words.size() - 2];
  if (const CLI::Option* option = before.starts_with("--") ? command.get_option_no_throw(before) : nullptr) {
    if (before == "--variant") return {"cpu", "cuda", "cuda-basic"};
    if (option->get_expected_min() > 0) return choicesOf(*option);
  }
  if (words.back().starts_with('-')) return flagsOf(command);
  if (command.get_option_no_throw("OP") != nullptr) return splitAsShell(kOpNames);
  const CLI::Option* shell = command.get_option_no_throw("SHELL");
  return shell != nullptr ? choicesOf(*shell) : std::vector<std::string>{};
}

}  // namespace

void printCompletions(const CLI::App& app, const Argv& words) {
  if (words.empty()) return;
  for (const auto& candidate : candidates(app, words)) {
    if (candidate.starts_with(words.back())) fmt::print("{}\n", candidate);
  }
}

}  // namespace ks::cli
