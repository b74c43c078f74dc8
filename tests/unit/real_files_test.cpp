// Every real file of a kind that can be read, against the values in the data's own tables.
#include <cmath>
#include <set>

#include "profiling/base/files.h"
#include "profiling/io/input.h"
#include "tests/support/files.h"

namespace ks::test {
namespace {

void expectClose(const Json& actual, const std::string& expected) {
  EXPECT_NEAR(actual.get<double>(), std::stod(expected), 1e-9 * (1 + std::abs(std::stod(expected))));
}

void expectCloud(const Row& row) {
  SCOPED_TRACE(row.at("file"));
  const Json facts = factsOf(loadInput(realFile("clouds") / row.at("file"), {}));
  expectClose(facts["points"], row.at("points"));
  expectClose(facts["finite_points"], row.at("finite_points"));
  for (const std::string key : {"min", "max", "mean"}) {
    EXPECT_EQ(facts[key].is_null(), row.at("min_x") == "NA");
    for (int axis = 0; axis < 3 && !facts[key].is_null(); ++axis)
      expectClose(facts[key][axis], row.at(key + "_" + "xyz"[axis]));
  }
  EXPECT_EQ(static_cast<bool>(mentions(dump(facts["notes"]), "degrees")),
            static_cast<bool>(mentions(row.at("format_note"), "degrees")));
}

// A file that needs a library which this build lacks is passed over, and the test then reads as skipped.
void forEachCloud(const std::function<void(const Row&)>& check) {
  KS_NEEDS_REAL_FILES();
  const auto rows = readTable(realFile("clouds/expected.tsv"));
  ASSERT_FALSE(rows.empty());
  std::string missingLibrary;
  for (const auto& row : rows) {
    try {
      check(row);
    } catch (const MachineError& error) {
      missingLibrary = error.what();
    }
  }
  if (!missingLibrary.empty()) GTEST_SKIP() << missingLibrary;
}

TEST(RealFiles, Clouds) { forEachCloud(expectCloud); }

TEST(RealFiles, CloudsWithAHeaderAreRefusedWhenCut) {
  const Scratch scratch;
  const std::set<fs::path> counted{".ply", ".pcd", ".las", ".laz", ".stl", ".npy", ".npz", ".off"};
  forEachCloud([&](const Row& row) {
    const std::string& name = row.at("file");
    if (!counted.contains(fs::path(name).extension())) return;
    const std::string bytes = readFile(realFile("clouds") / name);
    const auto cut = scratch.write(name, bytes.substr(0, bytes.size() / 3));
    EXPECT_TRUE(mentions(inputErrorOf([&] { loadInput(cut, {}); }), name + ": it is cut short"));
  });
}

void expectPair(const Input& input, const Row& row) {
  const bool sideBySide = row.at("left") == row.at("right");
  EXPECT_EQ(factsOf(input)["width"].get<int>() * (sideBySide ? 2 : 1), std::stoi(row.at("width")));
  expectClose(factsOf(input)["height"], row.at("height"));
  ASSERT_EQ(factsOf(input)["truth"].is_null(), row.at("ground_truth") == "NA");
  if (factsOf(input)["truth"].is_null()) return;
  expectClose(factsOf(input)["truth"]["valid_pixels"], row.at("valid_pixels"));
  for (const std::string key : {"min", "max", "mean"})
    expectClose(factsOf(input)["truth"][key], row.at(key + "_disparity"));
  const auto probe = std::stol(row.at("probe_y")) * std::stol(row.at("width")) + std::stol(row.at("probe_x"));
  expectClose(input.arrays.at("truth").data<float>()[probe], row.at("probe_disparity"));
}

TEST(RealFiles, PairsOpenFromTheirLeftImageOrTheirFolder) {
  KS_NEEDS_REAL_FILES();
  const Scratch scratch;
  const auto rows = readTable(realFile("stereo/expected.tsv"));
  ASSERT_FALSE(rows.empty());
  for (const auto& row : rows) {
    SCOPED_TRACE(row.at("pair"));
    const fs::path folder = realFile("stereo") / row.at("pair");
    expectPair(loadInput(folder / row.at("left"), {}), row);
    const Input input = loadInput(folder, {});
    expectPair(input, row);
    EXPECT_EQ(factsOf(input)["calibration"].is_object(), fs::exists(folder / "calib.txt"));
    if (row.at("left") == row.at("right")) continue;
    const auto alone = scratch.write("alone.png", readFile(folder / row.at("left")));
    EXPECT_THROW(loadInput(alone, {}), LoneImage);
  }
}

}  // namespace
}  // namespace ks::test
