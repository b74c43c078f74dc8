// What a run and its exports must never give away, or destroy.
#include "profiling/base/files.h"
#include "tests/support/program.h"
#include "tests/support/runs.h"

namespace ks::test {
namespace {

constexpr const char* kSecret = "Zq8xKw3vJ7pY";

TEST(Redaction, EveryWayOfSettingAVariableIsHidden) {
  for (const auto& [launcher, shown] : std::vector<std::pair<std::string, std::string>>{
           {"env TOKEN=x ssh host", "env ... ssh host"},
           {"env -i token=x Api.Key='a b' srun", "env -i ... ... srun"},
           {"srun --gpus=1 --export=ALL,token=x,B=y", "srun --gpus=1 ..."},
           {"srun --export token=x", "srun --export ..."},
           {"docker run -etoken=x --env=B=y -e C=z image", "docker run ... ... -e ... image"},
           {"ssh -o SetEnv=token=x -o BatchMode=yes host", "ssh -o ... -o BatchMode=yes host"},
           {"/bin/ssh -oSetEnv=A=x -o 'SetEnv B=y' -oPort=22 host", "/bin/ssh ... -o ... -oPort=22 host"},
           {"ssh host 'cd work;token=\"a b\" exec'", "ssh host ..."},
           {R"(ssh host env token=\"a b c\" nice)", "ssh host env ... nice"},
           {"sh -c 'export token=x; exec \"$0\"'", "sh -c ..."},
           {"env 'token=x", "..."},
           {"srun  --gres=gpu:1 \"-p\" a", "srun  --gres=gpu:1 \"-p\" a"}}) {
    EXPECT_EQ(withoutVariables(launcher), shown);
    EXPECT_EQ(withoutVariables(shown), shown);
  }
}

TEST(Redaction, ALogLosesTheValuesAndKeepsTheRest) {
  const Redaction redacted("srun --export=ALL,A=1,B=first-one env 'C=x y z w'");
  Case row;
  row.log = "+ A=1 step 1: first-one, then x y z w.";
  EXPECT_EQ(redacted(row).log, "+ ... step 1: ..., then ....");
}

class Leaks : public testing::Test {
 protected:
  void expectNoneInReportsOn(const std::string& results) const {
    for (const std::string ending : {".html", ".md", ".json", ".csv"}) {
      const std::string file = scratch.path("out" + ending);
      for (const Argv& words :
           {Argv{"report", results, "--out", file}, Argv{"compare", results, results, "--out", file}}) {
        const Finished finished = kernelscope(words);
        ASSERT_EQ(finished.code, 0) << finished.err;
        EXPECT_FALSE(mentions(finished.out + readFile(file), kSecret)) << words[0] << ending;
      }
    }
  }

  Scratch scratch;
  std::string launcher = std::string("env my_token=") + kSecret;
};

TEST_F(Leaks, ALaunchersVariableReachesTheKernelButNoFile) {
  const Edits printsAndFails{{"struct Args",
                              "#include <stdio.h>\n#include <stdlib.h>\nstatic int said = printf(\"seen "
                              "%s!\\n\", getenv(\"my_token\"));\nstruct Args"},
                             {"KS_KERNEL(fps",
                              "static KsStatus nothing(const KsCall*) { return {}; }\nKS_KERNEL(fps, "
                              "KS_DEVICE_CPU, nullptr, nothing, nullptr);\n//"}};
  const Finished finished =
      kernelscope({"run", "fps", "--input", scratch.writeSweep("a.bin", 50), "--kernel",
                   starter(scratch, "fps", "mine.cpp", printsAndFails), "--device", "cpu", "--quick",
                   "--stress", "--launcher", launcher, "--out", scratch.path("run")});
  ASSERT_EQ(finished.code, 1) << finished.err;
  EXPECT_TRUE(mentions(finished.out, "--launcher 'env ...'"));
  EXPECT_FALSE(mentions(finished.out + finished.err, kSecret));
  EXPECT_TRUE(mentions(readFile(scratch.path("run/cases.jsonl")), "seen ...!"));
  for (const auto& entry : fs::recursive_directory_iterator(scratch.path("run")))
    EXPECT_FALSE(entry.is_regular_file() && mentions(readFile(entry.path()), kSecret)) << entry.path();

  const Finished lost = kernelscope({"run", "fps", "--launcher", launcher + " false"});
  EXPECT_EQ(lost.code, 3);
  EXPECT_FALSE(mentions(lost.err, kSecret));
}

TEST_F(Leaks, ARunOrReportThatHoldsAVariableIsReadWithoutIt) {
  const std::string run = writeRun(scratch, "run", {});
  Json header = Json::parse(readFile(run + "/run.json"));
  header["request"]["launcher"] = launcher;
  header["command"] = {"kernelscope", "run", "fps", "--launcher", launcher};
  Case wrong = failedCase("mine", std::string("it said ") + kSecret);
  wrong.replay = {"failures/a.safetensors", "N=3", header["command"].get<Argv>()};
  scratch.write("run/run.json", dump(header));
  scratch.write("run/cases.jsonl", dump(toJson(wrong)) + "\n");
  expectNoneInReportsOn(run);

  wrong.judgement.reason = "step 3 is bad";
  header.erase("request");
  header.update({{"kernelscope_report", 1}, {"cases", Json::array({toJson(wrong)})}});
  expectNoneInReportsOn(scratch.write("kept.json", dump(header)));
}

class Losses : public testing::Test {
 protected:
  static void expectKept(Argv words, const std::string& file) {
    const std::string before = readFile(file);
    words.insert(words.end(), {"--out", file});
    const Finished finished = kernelscope(words);
    EXPECT_EQ(finished.code, 2) << file;
    EXPECT_TRUE(mentions(finished.err, "never overwritten"));
    EXPECT_EQ(readFile(file), before) << file;
  }
  std::string linkTo(const std::string& file, const std::string& name) const {
    fs::create_symlink(file, scratch.path(name));
    return scratch.path(name);
  }

  Scratch scratch;
  std::string run = scratch.path("run");
};

TEST_F(Losses, NoExportReplacesTheRunsInputOrItsFiles) {
  const std::string input =
      scratch.write("in.ply",
                    "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\nproperty "
                    "float z\nend_header\n0 0 0\n1 2 3\n");
  ASSERT_EQ(runToCompletion(
                {builtProgram("kernelscope"), "run", "fps", "--input", "in.ply", "--quick", "--out", run},
                scratch.path(""))
                .code,
            0);
  fs::create_hard_link(input, scratch.path("hard.ply"));
  for (const auto& file :
       {input, scratch.path("hard.ply"), linkTo(input, "soft.ply"), linkTo(run + "/cases.jsonl", "cases.ply"),
        linkTo(fs::directory_iterator(run + "/arrays")->path(), "array.ply")})
    expectKept({"export", run}, file);
  for (const auto& file : {linkTo(input, "in.json"), linkTo(run + "/run.json", "header.json")}) {
    for (const Argv& words :
         {Argv{"report", run}, {"report", run + "/run.json"}, {"compare", run, run}, {"trace", run}})
      expectKept(words, file);
  }
  fs::rename(input, scratch.path("moved.ply"));
  expectKept({"export", run}, scratch.path("moved.ply"));

  const std::string earlier = scratch.write("out.ply", "an earlier export");
  linkTo(scratch.path("moved.ply"), "out.ply.partial");
  EXPECT_EQ(kernelscope({"export", run, "--out", earlier}).code, 0);
  EXPECT_TRUE(mentions(readFile(earlier), "sampled by KernelScope"));
  EXPECT_TRUE(mentions(readFile(scratch.path("moved.ply")), "ascii"));
}

TEST_F(Losses, FilesThatWereFoundBesideTheInputAreKeptToo) {
  const auto pair = scratch.writePair(20, 10, 2);
  fs::copy(sourceFile("examples/swiglu/spec.json"), scratch.path(""));
  fs::copy(sourceFile("examples/swiglu/reference.py"), scratch.path(""));
  ASSERT_EQ(
      kernelscope({"run", scratch.path(""), "--set", "rows=2", "--quick", "--out", scratch.path("own")}).code,
      0);
  expectKept({"report", scratch.path("own")}, scratch.path("spec.json"));
  ASSERT_EQ(kernelscope({"run", "correlation", "--input", pair[0], "--quick", "--out", run}).code, 0);
  expectKept({"export", run}, linkTo(pair[2], "truth.pfm"));
  if (fs::exists(builtProgram("kernelscope-gui"))) expectKept({"screenshot", run}, pair[1]);
}

}  // namespace
}  // namespace ks::test
