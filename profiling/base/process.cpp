#include "profiling/base/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <sstream>
#include <utility>

#include <dlfcn.h>
#include <link.h>
#include "kernels/core/error.h"
#include "profiling/base/descriptor.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

std::vector<char*> pointersTo(Argv& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

Argv environmentWith(const std::vector<std::string>& variables) {
  Argv all = variables;
  for (char** ours = environ; *ours != nullptr; ++ours) {
    const std::string_view name(*ours, std::string_view(*ours).find('=') + 1);
    if (std::ranges::none_of(variables, [&](const std::string& given) { return given.starts_with(name); }))
      all.emplace_back(*ours);
  }
  return all;
}

}  // namespace

pid_t spawn(Argv words, const SpawnOptions& how) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const auto& [theirs, ours] : how.descriptors) posix_spawn_file_actions_adddup2(&actions, ours, theirs);
  if (!how.descriptors.contains(STDIN_FILENO))
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!how.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, how.folder.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t ignoredByUs;
  sigemptyset(&ignoredByUs);
  sigaddset(&ignoredByUs, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &ignoredByUs);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | (how.ownSession ? POSIX_SPAWN_SETSID : 0));

  const auto arguments = pointersTo(words);
  std::vector<std::string> variables = how.environment.value_or(Argv());
  const auto environment = pointersTo(variables);
  pid_t pid = -1;
  const int error = posix_spawnp(&pid, arguments[0], &actions, &attributes, arguments.data(),
                                 how.environment ? environment.data() : environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw MachineError(fmt::format("cannot start {}: {}", words[0], std::generic_category().message(error)));
  return pid;
}

int waitFor(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

Completed runToCompletion(const Argv& words, const fs::path& folder, const std::function<void()>& waiting,
                          const std::vector<std::string>& variables) {
  std::array<int, 2> ends{-1, -1};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw MachineError("cannot make a pipe: " + lastSystemError());
  const Descriptor ours(ends[0]);
  Descriptor theirs(ends[1]);
  const pid_t pid = spawn(words, {{{STDOUT_FILENO, theirs.get()}, {STDERR_FILENO, theirs.get()}},
                                  folder,
                                  false,
                                  environmentWith(variables)});
  theirs = Descriptor();
  std::string output;
  std::array<char, 4096> chunk{};
  try {
    for (ssize_t got = 1; got > 0 || (got < 0 && errno == EINTR);) {
      if (waiting) waiting();
      if (pollfd watched{ours.get(), POLLIN, 0}; poll(&watched, 1, 20) <= 0) continue;
      got = read(ours.get(), chunk.data(), chunk.size());
      if (got > 0) output.append(chunk.data(), got);
    }
  } catch (...) {
    kill(pid, SIGKILL);
    waitFor(pid);
    throw;
  }
  return {waitFor(pid), output};
}

namespace {

// The file that holds this code: the program, or the worker's library, which Python may have loaded.
fs::path ownFile() {
  Dl_info symbol{};
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&ownFile), &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  return *object->l_name != '\0' ? fs::weakly_canonical(object->l_name) : fs::read_symlink("/proc/self/exe");
}

}  // namespace

fs::path installPrefix() { return ownFile().parent_path().parent_path(); }

fs::path siblingProgram(const std::string& name) {
  const fs::path beside = ownFile().replace_filename(name);
  const fs::path found = findProgram({beside, installPrefix() / "bin" / name});
  return found.empty() ? beside : found;
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

fs::path findProgram(const std::vector<std::string>& candidates) {
  for (const auto& name : candidates) {
    if (name.empty()) continue;
    std::istringstream folders(name.find('/') == std::string::npos ? variable("PATH") : ".");
    for (std::string folder; std::getline(folders, folder, ':');) {
      if (const fs::path path = fs::path(folder) / name; access(path.c_str(), X_OK) == 0)
        return fs::absolute(path);
    }
  }
  return {};
}

Argv splitAsShell(std::string_view text) {
  Argv words;
  bool inWord = false;
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
      inWord = false;
      continue;
    }
    if (!std::exchange(inWord, true)) words.emplace_back();
    if (c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else {
      words.back() += c == '\\' && quote != '\'' && i + 1 < text.size() ? text[++i] : c;
    }
  }
  if (quote != 0) throw InputError(fmt::format("a quote is not closed in: {}", text));
  return words;
}

}  // namespace ks
