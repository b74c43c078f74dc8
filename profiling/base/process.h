// Starting other programs. No word ever passes through a shell here.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>
#include "profiling/base/text.h"

namespace ks {

using Argv = std::vector<std::string>;

struct SpawnOptions {
  std::map<int, int>
      descriptors;  ///< the child's, and ours that it copies. Standard input is otherwise empty
  std::filesystem::path folder{};
  /// Without our terminal, so that Ctrl-C does not reach it, and it can be killed with its children.
  bool ownSession = false;
  std::optional<std::vector<std::string>> environment{};  ///< NAME=VALUE, in the place of ours
};

/// The first word is looked for on PATH. Throws MachineError.
pid_t spawn(Argv words, const SpawnOptions& how);

/// Waits for a child. Returns its exit code, or 128 plus the signal that ended it.
int waitFor(pid_t child);

struct Completed {
  int code;
  std::string output;  ///< standard output and error together

  bool succeeded() const { return code == 0; }
};
/// `waiting` is called every few milliseconds; if it throws, the program is killed. `variables` are
/// NAME=VALUE, and replace ours of those names.
Completed runToCompletion(const Argv& words, const std::filesystem::path& folder,
                          const std::function<void()>& waiting = {},
                          const std::vector<std::string>& variables = {});

/// The folder that holds our `bin` and `lib`.
std::filesystem::path installPrefix();
/// A program in the same folder as the running one, or else in the `bin` beside that.
std::filesystem::path siblingProgram(const std::string& name);
/// The first of the candidates that can be run, where a bare name is looked for on PATH; or else blank.
std::filesystem::path findProgram(const std::vector<std::string>& candidates);
/// Blank if it is not set.
std::string variable(const char* name);

/// Splits at spaces, minding quotes and backslashes as a shell does, and expanding nothing. Throws
/// InputError.
Argv splitAsShell(std::string_view text);

}  // namespace ks
