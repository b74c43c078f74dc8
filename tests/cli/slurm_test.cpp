// A worker behind a real srun, in a cluster of one node that the test starts on the loopback address.
#include <fcntl.h>
#include <fmt/format.h>
#include <pwd.h>

#include <csignal>
#include <ranges>

#include "profiling/base/files.h"
#include "tests/support/port.h"
#include "tests/support/program.h"

namespace ks::test {
namespace {

constexpr const char* kConfiguration = R"(ClusterName=test
SlurmctldHost=localhost
SlurmctldPort={0}
SlurmdPort={1}
SlurmUser={2}
SlurmdUser={2}
AuthInfo=socket={3}munge
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation={3}
SlurmdSpoolDir={3}
SlurmctldPidFile={3}slurmctld.pid
SlurmdPidFile={3}slurmd.pid
ProctrackType=proctrack/linuxproc
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=localhost CPUs=2 State=IDLE
PartitionName=all Nodes=ALL Default=YES
)";

fs::path daemonNamed(const std::string& name) { return findProgram({name, "/usr/sbin/" + name}); }

class Slurm : public testing::Test {
 protected:
  void SetUp() override {
    for (const char* name : {"munged", "slurmctld", "slurmd", "srun"}) {
      if (daemonNamed(name).empty()) GTEST_SKIP() << "there is no " << name;
    }
    if (geteuid() != 0) GTEST_SKIP() << "slurmd needs root";
    const std::string configuration = scratch.write(
        "slurm.conf",
        fmt::format(kConfiguration, freePort(), freePort(), getpwuid(geteuid())->pw_name, scratch.path("")));
    variable = "SLURM_CONF=" + configuration;
    const std::string key = scratch.path("key");
    ASSERT_TRUE(runToCompletion({daemonNamed("mungekey"), "--create", "--keyfile", key}, {}).succeeded());
    start({daemonNamed("munged"), "--foreground", "--force", "--socket", scratch.path("munge"), "--key-file",
           key, "--pid-file", scratch.path("munged.pid"), "--seed-file", scratch.path("seed")});
    ASSERT_TRUE(eventually([&] { return fs::exists(scratch.path("munge")); })) << readFile(log);
    start({daemonNamed("slurmctld"), "-D", "-f", configuration});
    start({daemonNamed("slurmd"), "-D", "-f", configuration, "-N", "localhost"});
    ASSERT_TRUE(eventually([&] { return slurm({"srun", "--immediate=2", "true"}).succeeded(); }))
        << readFile(log);
  }

  void TearDown() override {
    if (!daemons.empty()) {
      EXPECT_TRUE(eventually([&] { return slurm({"squeue", "--noheader"}).output.empty(); }))
          << "the node was not given back";
    }
    for (const pid_t daemon : std::views::reverse(daemons)) {
      kill(daemon, SIGTERM);
      waitFor(daemon);
    }
  }

  void start(const Argv& words) {
    const Descriptor output(open(log.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    daemons.push_back(spawn(words, {{{STDOUT_FILENO, output.get()}, {STDERR_FILENO, output.get()}}}));
  }

  Completed slurm(Argv words) const {
    words.insert(words.begin(), {"env", variable});
    return runToCompletion(words, {});
  }

  /// The time limit, of two minutes, turns a hang into a failure.
  Finished runThrough(const std::string& srun, const Argv& more = {}) const {
    Argv words{"run",        "fps",
               "--input",    sweep,
               "--set",      "samples=300",
               "--device",   "cpu",
               "--variant",  "cpu",
               "--quick",    "--json",
               "--out",      scratch.path("run"),
               "--launcher", srun + " --time=2"};
    words.insert(words.end(), more.begin(), more.end());
    return kernelscope(words, {variable});
  }

  Scratch scratch;
  std::string sweep = scratch.writeSweep("sweep.bin", 20'000);
  std::string log = scratch.write("daemons.log", "The daemons said:\n");
  std::string variable;
  std::vector<pid_t> daemons;
};

TEST_F(Slurm, ARunGoesThroughSrunAndACrashCostsOneRow) {
  const Finished finished = runThrough(
      "srun", {"--kernel",
               starter(scratch, "fps", "crash.cpp", {{"#pragma omp", "__builtin_trap();\n#pragma omp"}})});
  ASSERT_EQ(finished.code, 1) << finished.err;
  EXPECT_EQ(finished.json()["status"], "complete");
  EXPECT_TRUE(mentions(caseOf(finished.json(), "crash")["reason"], "signal"));
  EXPECT_EQ(caseOf(finished.json(), "cpu")["verdict"], "identical");
  EXPECT_TRUE(caseOf(finished.json(), "cpu")["median_ms"].is_number());
}

TEST_F(Slurm, TwoTasksAreRefused) {
  const Finished finished = runThrough("srun --ntasks=2");
  EXPECT_EQ(finished.code, 3);
  EXPECT_TRUE(mentions(finished.err, "--ntasks=1"));
  EXPECT_FALSE(fs::exists(scratch.path("run")));
}

}  // namespace
}  // namespace ks::test
