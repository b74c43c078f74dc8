// `open` and `screenshot` check what they can, then hand the process over to kernelscope-gui.
#include <fmt/format.h>

#include <algorithm>

#include <nlohmann/json.hpp>
#include "app/cli/commands.h"
#include "app/display.h"
#include "kernels/core/error.h"
#include "profiling/base/process.h"
#include "profiling/supervisor/open_target.h"
#include "profiling/supervisor/results.h"
#include "profiling/trace/readers.h"
#include "profiling/user_code/kernel_file.h"
#include "profiling/user_code/op_folder.h"
#include "profiling/user_code/problem_file.h"
#include "profiling/user_code/tools.h"

namespace ks::cli {
namespace {

std::string windowProgram() {
  const auto program = siblingProgram("kernelscope-gui");
  if (!std::filesystem::exists(program)) {
    throw MachineError(fmt::format(
        "{}; get it with `packaging/run` in KernelScope's source folder, which takes the same arguments, or "
        "copy the run folder to a machine that has one",
        isWheel() ? "pip installs no window" : "this build has no window (it needs Qt 6, VTK and Qwt)"));
  }
  return program.string();
}

[[noreturn]] void become(std::vector<std::string> words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  std::fflush(stdout);
  execv(pointers[0], pointers.data());
  throw MachineError(fmt::format("cannot start {}: {}", words[0], lastSystemError()));
}

}  // namespace

int open(const Arguments& arguments) {
  const InputOptions& options = arguments.inputOptions;
  Json opened = Json::array();
  for (const auto& item : classifyPaths({arguments.paths.begin(), arguments.paths.end()}, options)) {
    if (item.isRun) {
      opened.push_back(
          {{"kind", "run"}, {"folder", item.path.string()}, {"cases", loadResults(item.path).cases.size()}});
    } else if (item.isTrace) {
      const File readable(item.path);
      opened.push_back({{"kind", "trace"}, {"path", item.path.string()}});
    } else if (item.isCode) {
      const bool isOp = isOpFolder(item.path);
      opened.push_back({{"kind", isOp || ProblemFile::isAt(item.path) ? "op" : "kernel"},
                        {"path", isOp ? OpFolder::read(item.path).path.string()
                                      : KernelFile::read(item.path.string()).name()}});
    } else {
      try {
        opened.push_back(toJson(item.load().facts));
      } catch (const AmbiguousInput&) {
        if (arguments.json || !hasDisplay()) throw;  // otherwise the window asks
      }
    }
  }
  std::vector<std::string> words{windowProgram()};
  requireDisplay();
  if (arguments.json) fmt::print("{}\n", dump({{"opened", opened}}, 2));
  for (const InputFlag& flag : inputFlags())
    std::ranges::copy(flag.words(options), std::back_inserter(words));
  words.emplace_back("--");
  words.insert(words.end(), arguments.paths.begin(), arguments.paths.end());
  become(std::move(words));
}

int screenshot(const Arguments& arguments) {
  const std::string& path = arguments.paths.at(0);
  if (!isTraceFile(path)) loadResults(path);
  std::vector<std::string> words{windowProgram(), "--screenshot=" + arguments.request.out.string()};
  words.insert(words.end(), arguments.windowFlags.begin(), arguments.windowFlags.end());
  if (arguments.json) words.emplace_back("--json");
  words.insert(words.end(), {"--", path});
  become(std::move(words));
}

}  // namespace ks::cli
