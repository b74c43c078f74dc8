// Runs the built `kernelscope` as a user would.
#pragma once

#include <sys/types.h>

#include <nlohmann/json.hpp>

#include "kernels/core/json.h"
#include "profiling/base/process.h"
#include "tests/support/files.h"

namespace ks::test {

std::string builtProgram(const std::string& name);
std::string faultyWorker();
/// A path inside the project.
std::string sourceFile(const std::string& name);

bool hasGpu();
#define KS_NEEDS_DEVICE(device) \
  if ((device) != "cpu" && !ks::test::hasGpu()) GTEST_SKIP() << "there is no GPU"

/// Each first text is replaced by the second.
using Edits = std::vector<std::pair<std::string, std::string>>;
/// Writes what `kernelscope new` would, edited, and returns its path.
std::string starter(const Scratch& scratch, const std::string& op, const std::string& name,
                    const Edits& edits = {});

struct Finished {
  int code = -1;  ///< 128 + the signal, if one ended it
  std::string out;
  std::string err;

  Json json() const { return Json::parse(out); }
};

class Command {
 public:
  /// `variables` are NAME=VALUE, and come before the inherited ones.
  explicit Command(Argv arguments, Argv variables = {});
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  ~Command();

  pid_t pid() const { return pid_; }
  Finished wait();

 private:
  Scratch scratch_;
  pid_t pid_ = -1;
};

inline Finished kernelscope(Argv arguments, Argv variables = {}) {
  return Command(std::move(arguments), std::move(variables)).wait();
}

/// The first of a result's `cases` with that variant. Throws if there is none.
Json caseOf(const Json& result, const std::string& variant);

/// Polls for up to two minutes.
bool eventually(const std::function<bool()>& condition);
std::vector<pid_t> childrenOf(pid_t parent);
bool isRunning(pid_t pid);

}  // namespace ks::test
