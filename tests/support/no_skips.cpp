// With KERNELSCOPE_TEST_NO_SKIPS set, a GoogleTest test that skips fails.
#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>

namespace {

class SkipFails : public testing::EmptyTestEventListener {
  // It exits before GoogleTest prints the mark by which CTest would know a skip.
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.skipped()) return;
    std::printf("KERNELSCOPE_TEST_NO_SKIPS is set, and the test skipped: %s\n", result.message());
    std::fflush(nullptr);
    std::_Exit(EXIT_FAILURE);
  }
};

// It runs before main(), which is GoogleTest's own in most of the test programs.
[[gnu::constructor]] void installListener() {
  const char* value = std::getenv("KERNELSCOPE_TEST_NO_SKIPS");
  if (value != nullptr && *value != '\0') testing::UnitTest::GetInstance()->listeners().Append(new SkipFails);
}

}  // namespace
