#pragma once

#include <CLI/CLI.hpp>

namespace ks::cli {

/// Prints, a line each, what the last of `words` may become. Nothing means that the shell should offer files.
/// The shells' scripts ask for this with `kernelscope __complete WORD...`, so they know no command or flag.
void printCompletions(const CLI::App& app, const std::vector<std::string>& words);

}  // namespace ks::cli
