// Logs in other languages than English: as they were reported, and from the system's own g++, ld and bash.
#include <fmt/format.h>

#include "app/doctor/build_log.h"
#include "tests/support/german.h"
#include "tests/support/program.h"

namespace ks::test {
namespace {

Argv checksOf(const std::string& log) {
  Argv checks;
  for (const doctor::Finding& finding : doctor::diagnoseLog(log)) checks.push_back(finding.check);
  return checks;
}

TEST(TranslatedLog, NinjaPrintedItsVersionAndCompiledNothing) {
  const auto findings = doctor::diagnoseLog(
      "Compiling objects...\n1.11.1.git.kitware.jobserver-1\ng++ -shared build/temp/src/vision.o -o a.so\n"
      "g++: error: build/temp/src/vision.o: 没有那个文件或目录\n"
      "error: command '/usr/bin/g++' failed with exit code 1\n");
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].check, "missing-objects");
  EXPECT_EQ(findings[0].found, "g++: error: build/temp/src/vision.o: 没有那个文件或目录");
  EXPECT_TRUE(mentions(findings[0].cause, "never compiled build/temp/src/vision.o,"));
}

TEST(TranslatedLog, WhatCannotBeBroughtAboutHereIsKnownToo) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"x86_64-linux-gnu-g++-9: 错误：/w/a.o：没有那个文件或目录", "missing-objects"},
      {"g++: \xB4\xED\xCE\xF3\xA3\xBAx.o\xA3\xBA\xC3\xBB\xD3\xD0", "missing-objects"},
      {"FileNotFoundError: [Errno 2] Datei oder Verzeichnis nicht gefunden: 'ninja'", "missing-ninja"},
      {"error: command '/usr/local/cuda/bin/nvcc' failed: 没有那个文件或目录", "missing-toolkit"},
      {"make[1]: nvcc: Нет такого файла или каталога", "missing-toolkit"},
      {"OSError: libcudart.so.11.0: 无法打开共享对象文件: 没有那个文件或目录", "cuda-mismatch"},
      {"ImportError: libc10.so: 共有オブジェクトファイルを開けません: ありません", "missing-torch"},
      {"std_function.h:435:145: 错误：参数包未能在‘...’中被展开：", "unsupported-compiler"},
      {"make: *** [Makefile:2：a.o] 错误 137", "out-of-memory"},
      {"nvcc error   : 'cicc' died due to signal 9 (Kill signal)", "out-of-memory"}};
  for (const auto& [line, check] : cases) EXPECT_EQ(checksOf(line), Argv{check}) << line;
}

struct Build {
  const char* source;
  const char* command;
  Argv checks;
};

std::vector<Build> builds() {
  const char* compile = "g++ -c a.cpp";
  const char* link = "g++ a.cpp";
  return {{"", "g++ -shared temp/vision.o", {"missing-objects"}},
          {"", "g++ -c temp/vision.o", {"missing-objects"}},
          {"", "PATH=/absent; ninja -v", {"missing-ninja"}},
          {"", "/absent/bin/nvcc a.cu", {"missing-toolkit"}},
          {"#include <cuda_runtime.h>", "g++ -nostdinc -I. -c a.cpp", {"missing-toolkit"}},
          {"#include <THC/THC.h>", compile, {"thc-headers"}},
          {"int f() { return THCCeilDiv(1, 2); }", compile, {"thc-headers"}},
          {"void f() { AT_CHECK(1); }", compile, {"removed-macro"}},
          {"struct DeprecatedTypeProperties {} t; enum ScalarType {}; ScalarType s = t;",
           compile,
           {"type-dispatch"}},
          {"#error You need C++17 to compile PyTorch", compile, {"cxx-standard"}},
          {"void launch(); int main() { launch(); }", link, {"undefined-symbol"}},
          {"namespace c10 { void f(); } int main() { c10::f(); }", "g++ -g a.cpp", {"undefined-symbol"}},
          {"kill -KILL $$", "cp program cc1plus; g++ -B. -c a.cpp; rm cc1plus", {"out-of-memory"}},
          // These look like the causes above, and are none of them.
          {"kill -SEGV $$", "cp program cc1plus; g++ -B. -c a.cpp; rm cc1plus", {"unknown"}},
          {"int main() {}", "g++ a.cpp a.cpp", {"unknown"}},
          {"int x = ;", compile, {"unknown"}},
          {"#include <absent.h>", compile, {"unknown"}},
          {"struct DeprecatedTypeProperties {} t; enum ScalarType {};\n"
           "[[deprecated]] ScalarType f(DeprecatedTypeProperties);\n"
           "#define AT_CHECK(x) f(x)\n#define TWICE 1\n#define TWICE 2\nScalarType s = AT_CHECK(t);",
           "g++ -fdiagnostics-color=always -c a.cpp",
           {}}};
}

class RealLog : public testing::TestWithParam<const char*> {};

// Any locale but C lets LANGUAGE choose the messages.
TEST_P(RealLog, HasTheSameCausesAsInEnglish) {
  const Scratch scratch;
  if (!makeGermanLocale(scratch)) GTEST_SKIP() << "there are no sources of locales";
  const auto logOf = [&](const std::string& language, const std::string& command) {
    return runToCompletion({"env", "PATH=/usr/bin:/bin", "LOCPATH=" + scratch.path(""), "LC_ALL=de_DE.UTF-8",
                            "LANGUAGE=" + language, "bash", "-c", command},
                           scratch.path(""))
        .output;
  };
  if (logOf("de", "g++").find("Fehler") == std::string::npos) GTEST_SKIP() << "g++ has no translations";
  for (const auto& [source, command, checks] : builds()) {
    scratch.write("a.cpp", fmt::format("{}\n", source));
    fs::permissions(scratch.write("program", fmt::format("#!/bin/sh\n{}\n", source)), fs::perms::owner_all);
    const std::string log = logOf(GetParam(), command);
    EXPECT_FALSE(log.empty()) << command;
    EXPECT_EQ(checksOf(log), checks) << log;
  }
}

INSTANTIATE_TEST_SUITE_P(, RealLog,
                         testing::Values("C", "da", "de", "es", "fi", "fr", "it", "ja", "ko", "pt_BR", "ru",
                                         "sr", "sv", "tr", "uk", "vi", "zh_CN", "zh_TW"),
                         [](const auto& info) { return std::string(info.param); });

}  // namespace
}  // namespace ks::test
