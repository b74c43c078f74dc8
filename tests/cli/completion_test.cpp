#include "tests/support/program.h"

namespace ks::test {
namespace {

std::string completedInBash(const Argv& typed) {
  const char* script = R"(source <("$1" completion bash)
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _kernelscope "$1"
    printf %s "${COMPREPLY[*]}")";
  Argv words{"bash", "-c", script, "bash", builtProgram("kernelscope")};
  words.insert(words.end(), typed.begin(), typed.end());
  return runToCompletion(words, {}).output;
}

TEST(Completion, OffersCommandsFlagsOpsAndChoices) {
  EXPECT_EQ(completedInBash({"comp"}), "compare completion");
  EXPECT_EQ(completedInBash({"run", "fps", "--qu"}), "--quick");
  EXPECT_EQ(completedInBash({"run", "--quick", "ms"}), "ms_deform_attn ms_deform_attn_backward");
  EXPECT_EQ(completedInBash({"run", "fps", "--keep", ""}), "full views");
  EXPECT_EQ(completedInBash({"bench", "--device", ""}), "cpu cuda:0");
  EXPECT_EQ(completedInBash({"completion", "z"}), "zsh");
}

TEST(Completion, LeavesFilesToTheShell) {
  EXPECT_EQ(completedInBash({"run", "fps", "--input", ""}), "");
  EXPECT_EQ(completedInBash({"open", ""}), "");
  EXPECT_EQ(kernelscope({"completion", "csh"}).code, 2);
}

}  // namespace
}  // namespace ks::test
