#include "tests/support/program.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <set>
#include <sstream>
#include <thread>

#include "profiling/user_code/starter.h"

namespace ks::test {
namespace {

std::vector<char*> pointersTo(Argv& words) {
  std::vector<char*> pointers;
  for (auto& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::string contents(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

struct Status {
  char state = 'Z';
  pid_t parent = 0;
};

Status statusOf(const std::string& pid) {
  const std::string stat = contents("/proc/" + pid + "/stat");
  Status status;
  std::istringstream(stat.substr(stat.rfind(')') + 1)) >> status.state >> status.parent;
  return status;
}

}  // namespace

std::string builtProgram(const std::string& name) { return KS_BIN_DIR "/" + name; }

std::string faultyWorker() { return KS_TEST_BIN_DIR "/faulty-worker"; }

std::string sourceFile(const std::string& name) { return KS_SOURCE_DIR "/" + name; }

bool hasGpu() {
  static const bool kHas = kernelscope({"list", "--json"}).json().at("devices").size() > 1;
  return kHas;
}

std::string starter(const Scratch& scratch, const std::string& op, const std::string& name,
                    const Edits& edits) {
  std::string text = starterFor(op, name);
  for (const auto& [before, after] : edits) {
    if (text.find(before) == std::string::npos) throw std::runtime_error("the starter has no " + before);
    text.replace(text.find(before), before.size(), after);
  }
  return scratch.write(name, text);
}

Command::Command(Argv arguments, Argv variables) {
  arguments.insert(arguments.begin(), builtProgram("kernelscope"));
  variables.push_back("KERNELSCOPE_RUNS=" + scratch_.path("runs"));
  variables.push_back("KERNELSCOPE_CACHE=" + scratch_.path("cache"));
  for (char** inherited = environ; *inherited != nullptr; ++inherited) variables.emplace_back(*inherited);
  // Of two with one name, getenv takes the first, and a shell the last.
  std::set<std::string> names;
  std::erase_if(variables, [&](const std::string& each) {
    return !names.insert(each.substr(0, each.find('='))).second;
  });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, scratch_.path("out").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, scratch_.path("err").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  const int error = posix_spawn(&pid_, arguments[0].c_str(), &actions, nullptr, pointersTo(arguments).data(),
                                pointersTo(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::runtime_error("cannot start " + arguments[0]);
}

Command::~Command() {
  if (pid_ < 0) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

Finished Command::wait() {
  int status = 0;
  waitpid(std::exchange(pid_, -1), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), contents(scratch_.path("out")),
          contents(scratch_.path("err"))};
}

Json caseOf(const Json& result, const std::string& variant) {
  for (const auto& row : result.at("cases")) {
    if (row.at("variant") == variant) return row;
  }
  throw std::runtime_error("there is no case of " + variant + " in " + dump(result));
}

bool eventually(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 6000; ++tries) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return false;
}

std::vector<pid_t> childrenOf(pid_t parent) {
  std::vector<pid_t> children;
  for (const auto& entry : fs::directory_iterator("/proc")) {
    const std::string name = entry.path().filename();
    if (std::isdigit(name[0]) != 0 && statusOf(name).parent == parent) children.push_back(std::stoi(name));
  }
  return children;
}

bool isRunning(pid_t pid) { return statusOf(std::to_string(pid)).state != 'Z'; }

}  // namespace ks::test
