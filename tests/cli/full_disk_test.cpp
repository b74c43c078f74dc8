// A build that lacks room is the machine's fault, and not the kernel's.
#include "tests/support/program.h"

namespace ks::test {
namespace {

class FullDisk : public testing::Test {
 protected:
  /// `shell` runs first, and is followed by the program.
  Completed runAfter(Argv shell, const std::string& script) const {
    shell.insert(shell.end(),
                 {"sh", "-c", script + R"( && exec "$0" "$@")", builtProgram("kernelscope"), "run", "fps",
                  "--input", sweep, "--kernel", kernel, "--device", "cpu", "--quick"});
    return runToCompletion(
        shell, scratch.path(""), {},
        {"KERNELSCOPE_CACHE=cache", "KERNELSCOPE_RUNS=runs", "LC_ALL=zh_CN.UTF-8", "LANGUAGE=zh_CN"});
  }
  static void expectLack(const Completed& done) {
    EXPECT_EQ(done.code, 3) << done.output;
    EXPECT_TRUE(mentions(done.output, "KERNELSCOPE_CACHE"));
    EXPECT_FALSE(mentions(done.output, "does not compile"));
  }
  Completed runWithCompiler(const std::string& script, const Argv& shell = {},
                            const std::string& before = "true") const {
    fs::permissions(scratch.write("c++", "#!/bin/sh\n" + script + "\nexit 1\n"), fs::perms::owner_all);
    return runAfter(shell, before + " && export KERNELSCOPE_CXX=" + forShell({scratch.path("c++")}));
  }
  static std::string mounting(const std::string& options) {
    return "mkdir -p cache && mount -t tmpfs -o " + options + " none cache";
  }

  Scratch scratch;
  std::string sweep = scratch.writeSweep("sweep.bin", 50);
  std::string kernel =
      starter(scratch, "fps", "mine.cpp",
              {{"struct Args", "__attribute__((used)) char ballast[200000] = {1};\nstruct Args"}});
};

TEST_F(FullDisk, WhereverTheCacheRunsOutTheExitCodeIsThree) {
  const Argv alone{"unshare", "--map-root-user", "--mount"};
  if (findProgram({"unshare"}).empty() ||
      !runToCompletion({alone[0], alone[1], alone[2], "sh", "-c", mounting("size=4k")}, scratch.path(""))
           .succeeded())
    GTEST_SKIP() << "no file system can be mounted here";
  // In the header, in the linker, and in the cache's own entry.
  for (const char* options : {"size=4k", "size=128k", "nr_inodes=6"})
    expectLack(runAfter(alone, mounting(options)));
  expectLack(runWithCompiler("echo 'fatbinary fatal : Could not write file'", alone, mounting("size=128k")));
  kernel = scratch.write("bad.cpp", "int broken(");
  EXPECT_EQ(runAfter(alone, mounting("size=128k")).code, 2);
}

TEST_F(FullDisk, ALimitOnTheSizeOfFilesIsTheSame) { expectLack(runAfter({}, "ulimit -f 128")); }

TEST_F(FullDisk, TheCompilerIsAskedForEnglish) {
  expectLack(runWithCompiler(R"(case ${LANGUAGE:-${LC_ALL:-$LC_MESSAGES}} in
    C) echo 'a.cpp:9:1: fatal error: error writing to a.s: No space left on device' ;;
    *) echo 'a.cpp:9:1: 致命错误：写入 a.s 时出错：设备上没有空间' ;; esac)"));
}

TEST_F(FullDisk, TheSameWordsInASourceAreACompileError) {
  kernel = scratch.write("bad.cpp", "const char* why = \"No space left on device\" oops;\n");
  EXPECT_EQ(runAfter({}, "true").code, 2);
}

}  // namespace
}  // namespace ks::test
