// Runs the built `kernelscope` as a user would.
#pragma once

#include <sys/types.h>

#include <nlohmann/json.hpp>

#include "kernels/api/json.h"
#include "tests/support/files.h"

namespace ks::test {

using Words = std::vector<std::string>;

std::string builtProgram(const std::string& name);
std::string faultyWorker();

struct Finished {
  int code = -1;  ///< 128 + the signal, if one ended it
  std::string out;
  std::string err;

  Json json() const { return Json::parse(out); }
};

class Command {
 public:
  /// `variables` are NAME=VALUE, and come before the inherited ones.
  explicit Command(Words arguments, Words variables = {});
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  ~Command();

  pid_t pid() const { return pid_; }
  Finished wait();

 private:
  Scratch scratch_;
  pid_t pid_ = -1;
};

inline Finished kernelscope(Words arguments, Words variables = {}) {
  return Command(std::move(arguments), std::move(variables)).wait();
}

/// The first of a result's `cases` with that variant. Throws if there is none.
Json caseOf(const Json& result, const std::string& variant);

/// Polls for up to two minutes.
bool eventually(const std::function<bool()>& condition);
std::vector<pid_t> childrenOf(pid_t parent);
bool isRunning(pid_t pid);

}  // namespace ks::test
