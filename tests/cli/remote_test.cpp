// A worker behind a real sshd, which the test starts on the loopback address with keys of its own.
#include <fmt/format.h>
#include <sys/wait.h>

#include <csignal>

#include "profiling/base/files.h"
#include "profiling/model/protocol.h"
#include "profiling/model/run_folder.h"
#include "profiling/trace/nsys.h"
#include "tests/support/port.h"
#include "tests/support/program.h"

namespace ks::test {
namespace {

void signalDescendants(pid_t parent, int signal) {
  for (const pid_t child : childrenOf(parent)) {
    if (fs::read_symlink(fmt::format("/proc/{}/exe", child)).filename().string().starts_with("sshd")) {
      signalDescendants(child, signal);
      kill(child, signal);
    }
  }
}

pid_t workerUnder(pid_t parent) {
  for (const pid_t child : childrenOf(parent)) {
    if (fs::read_symlink(fmt::format("/proc/{}/exe", child)).filename() == "kernelscope-worker") return child;
    if (const pid_t found = workerUnder(child); found > 0) return found;
  }
  return 0;
}

class Remote : public testing::Test {
 protected:
  void SetUp() override {
    const auto sshd = findProgram({"sshd", "/usr/sbin/sshd"});
    if (sshd.empty() || findProgram({"ssh"}).empty()) GTEST_SKIP() << "it needs ssh and sshd";
    const std::string key = scratch.path("key");
    ASSERT_TRUE(runToCompletion({"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key}, {}).succeeded());
    const int port = freePort();
    const std::string config = scratch.write(
        "sshd_config",
        fmt::format(
            "ListenAddress 127.0.0.1:{0}\nHostKey {1}\nAuthorizedKeysFile {1}.pub\nStrictModes no\nPidFile "
            "none\n"
            "PasswordAuthentication no\nKbdInteractiveAuthentication no\nSetEnv KERNELSCOPE_CACHE={2} "
            "KERNELSCOPE_NSYS={3}\n"
            "ForceCommand echo Welcome; eval \"$SSH_ORIGINAL_COMMAND\"\n",
            port, key, scratch.path("far"), findNsys().string()));
    if (const auto checked = runToCompletion({sshd, "-t", "-f", config}, {}); !checked.succeeded())
      GTEST_SKIP() << checked.output;
    server = spawn({sshd, "-D", "-q", "-f", config}, {});
    launcher = fmt::format(
        "ssh -F none -p {} -i {} -o IdentitiesOnly=yes -o IdentityAgent=none -o StrictHostKeyChecking=no -o "
        "UserKnownHostsFile=/dev/null -o LogLevel=ERROR 127.0.0.1",
        port, key);
    ASSERT_TRUE(
        eventually([&] { return runToCompletion(splitAsShell(launcher + " true"), {}).succeeded(); }));
  }

  void TearDown() override {
    if (server <= 0) return;
    kill(server, SIGTERM);
    waitpid(server, nullptr, 0);
  }

  Argv arguments(const Argv& more) const {
    Argv words{"run", "fps",       "--input", sweep,     "--launcher", launcher, "--device",
               "cpu", "--variant", "cpu",     "--quick", "--json",     "--out",  scratch.path("run")};
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }

  /// A kernel that hangs at 99 samples, after a first group that is finished.
  Argv hangingLater() const {
    return arguments({"--sweep", "samples=10,99", "--kernel",
                      starter(scratch, "fps", "mine.cpp",
                              {{"#include <math.h>", "#include <math.h>\n#include <unistd.h>"},
                               {"  const Args args(*call);\n#pragma",
                                "  const Args args(*call);\n  if (args.S == 99) pause();\n#pragma"}})});
  }

  pid_t hungWorker() const {
    EXPECT_TRUE(eventually([&] {
      return isRunFolder(scratch.path("run")) && ks::Run::load(scratch.path("run")).cases.size() == 4;
    }));
    return workerUnder(server);
  }

  void expectLostButKept(const Finished& finished) const {
    EXPECT_EQ(finished.code, 3);
    EXPECT_TRUE(mentions(finished.err, "the connection through 'ssh"));
    EXPECT_TRUE(mentions(finished.err, "kept in " + scratch.path("run")));
    EXPECT_EQ(finished.json()["status"], "disconnected");
    EXPECT_EQ(finished.json()["cases"].size(), 4U);
    EXPECT_TRUE(caseOf(finished.json(), "mine")["median_ms"].is_number());
  }

  Scratch scratch;
  std::string sweep = scratch.writeSweep("sweep.bin", 600);
  std::string launcher;
  pid_t server = -1;
};

TEST_F(Remote, AKernelAndItsHeadersAreBuiltThere) {
  fs::create_directory(scratch.path("far away"));
  scratch.write("far away/part.h", "#include <stdio.h>\n");
  const std::string kernel =
      starter(scratch, "fps", "mine.cpp",
              {{"struct Args", "// kernelscope: flags '-Ifar away'\n#include <part.h>\nstruct Args"},
               {"#pragma omp", "puts(__FILE__);\n#pragma omp"}});
  const Finished finished = kernelscope(arguments({"--kernel", kernel}));
  ASSERT_EQ(finished.code, 0) << finished.err;
  EXPECT_EQ(caseOf(finished.json(), "mine")["verdict"], "identical");
  EXPECT_TRUE(mentions(caseOf(finished.json(), "mine")["log"], scratch.path("far") + "/sent-"));
  EXPECT_EQ(kernelscope({"run", sourceFile("examples/swiglu"), "--variant", "loop", "--set", "rows=8",
                         "--quick", "--launcher", launcher})
                .code,
            0);
}

TEST_F(Remote, AnErrorNamesTheFileAsItIsHere) {
  const Finished finished = kernelscope(arguments({"--kernel", scratch.write("bad.cpp", "\nnonsense\n")}));
  EXPECT_EQ(finished.code, 2);
  EXPECT_TRUE(mentions(finished.err, "\n" + scratch.path("bad.cpp") + ":2:"));
}

TEST_F(Remote, ACrashOrAHangThereCostsOneRow) {
  Argv words = hangingLater();
  words.insert(words.end(),
               {"--timeout", "3", "--kernel",
                starter(scratch, "fps", "crash.cpp", {{"#pragma omp", "__builtin_trap();\n#pragma omp"}})});
  const Json result = kernelscope(words).json();
  EXPECT_EQ(result["status"], "complete");
  EXPECT_TRUE(mentions(caseOf(result, "crash")["reason"], "signal"));
  EXPECT_EQ(result["cases"][5]["verdict"], "timeout");
  EXPECT_EQ(result["cases"][7]["verdict"], "identical");
}

TEST_F(Remote, ADroppedConnectionKeepsTheFinishedCases) {
  Command command(hangingLater());
  const pid_t worker = hungWorker();
  signalDescendants(server, SIGKILL);
  expectLostButKept(command.wait());
  EXPECT_TRUE(eventually([&] { return !isRunning(worker); }));
}

TEST_F(Remote, SoDoesOneThatFallsSilent) {
  Command command(hangingLater());
  hungWorker();
  signalDescendants(server, SIGSTOP);
  expectLostButKept(command.wait());
  signalDescendants(server, SIGKILL);
}

TEST_F(Remote, TheFarMachinesNsysRecordsAndItsFilesComeHere) {
  if (findNsys().empty()) GTEST_SKIP() << "there is no nsys";
  const Finished finished =
      kernelscope(arguments({"--nsys"}), {"KERNELSCOPE_NSYS=" + scratch.path("absent")});
  ASSERT_EQ(finished.code, 0) << finished.err;
  EXPECT_TRUE(mentions(readFile(scratch.path("run/trace.sqlite")), "fps cpu #1"));
}

TEST_F(Remote, AnotherVersionIsNamed) {
  const auto errorWith = [&](const std::string& frame) {
    const std::string worker =
        scratch.write("worker", fmt::format("#!/bin/sh\ncat {}\nread line\n", scratch.write("hello", frame)));
    fs::permissions(worker, fs::perms::owner_all);
    const Finished finished = kernelscope(arguments({"--worker", worker}));
    EXPECT_EQ(finished.code, 3);
    return finished.err;
  };
  std::string hello = encode({Catalogue{.machine = {.kernelscope = "9.9.9"}}});
  EXPECT_TRUE(mentions(errorWith(hello), "is version 9.9.9"));
  hello[8] = 77;
  EXPECT_TRUE(mentions(errorWith(hello), "protocol version 77"));
  EXPECT_TRUE(mentions(kernelscope(arguments({"--worker", "/no/such worker"})).err,
                       "there is no /no/such worker there"));
  EXPECT_FALSE(fs::exists(scratch.path("run")));
}

TEST(Launcher, OneThatTakesItsWordsAsTheyAreWorksToo) {
  EXPECT_FALSE(kernelscope({"list", "--json", "--launcher", "env 'A=b c'"}).json()["ops"].empty());
  const Finished failed = kernelscope({"list", "--launcher", "sh -c 'echo no allocation >&2'"});
  EXPECT_EQ(failed.code, 3);
  EXPECT_TRUE(mentions(failed.err, "no allocation"));
  EXPECT_EQ(kernelscope({"list", "--launcher", "ssh 'open"}).code, 2);
}

TEST(Launcher, OneThatStartsTwoTasksIsRefused) {
  const Finished finished = kernelscope(
      {"list", "--launcher", R"(sh -c 'read -r line; echo "$line" | "$0" & echo "$line" | "$0"; wait')"});
  EXPECT_EQ(finished.code, 3);
  EXPECT_TRUE(mentions(finished.err, "more than one task"));
}

}  // namespace
}  // namespace ks::test
