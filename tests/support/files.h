// Fixtures that tests make for themselves, and the way to the real files.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>
#include "profiling/io/input.h"
#include "tests/support/writers.h"

namespace ks::test {

namespace fs = std::filesystem;

/// A fresh folder, removed with everything in it.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string path(const std::string& name) const { return (folder_ / name).string(); }
  /// These return the file's path.
  std::string write(const std::string& name, std::string_view bytes) const;
  /// From [H,W], [H,W,3] or [H,W,4] of uint8 or uint16.
  std::string writePng(const std::string& name, const Array& image) const;
  /// A KITTI-like sweep of a bumpy floor.
  std::string writeSweep(const std::string& name, int points) const;
  /// left.png, right.png and disp.png (times four) of random texture, shifted by `disparity`.
  std::vector<std::string> writePair(int width, int height, int disparity) const;

 private:
  fs::path folder_;
};

/// A path under $KERNELSCOPE_TEST_DATA; blank if that is not set.
fs::path realFile(const std::string& name);
#define KS_NEEDS_REAL_FILES() \
  if (ks::test::realFile("").empty()) GTEST_SKIP() << "KERNELSCOPE_TEST_DATA is not set"

/// Of a file with tabs between its cells, by the names in its first line.
using Row = std::map<std::string, std::string>;
std::vector<Row> readTable(const fs::path& path);

/// As `inspect --json` prints them.
Json factsOf(const Input& input);

testing::AssertionResult mentions(const std::string& text, const std::string& part);
/// The message of the InputError that `action` throws, or a note that it threw none.
std::string inputErrorOf(const std::function<void()>& action);

}  // namespace ks::test
