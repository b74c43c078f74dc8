// Every real file of a kind that can be read, against the values in the data's own tables.
#include <cmath>
#include <fstream>
#include <set>
#include <sstream>

#include "profiling/inputs/file.h"
#include "profiling/inputs/input.h"
#include "tests/support/files.h"

namespace ks::test {
namespace {

using Row = std::map<std::string, std::string>;

std::vector<Row> readTable(const fs::path& path) {
  std::ifstream file(path);
  std::vector<std::string> names;
  std::vector<Row> rows;
  for (std::string line; std::getline(file, line);) {
    std::vector<std::string> cells;
    std::istringstream stream(line);
    for (std::string cell; std::getline(stream, cell, '\t');) cells.push_back(cell);
    if (names.empty()) {
      names = cells;
      continue;
    }
    Row& row = rows.emplace_back();
    for (std::size_t i = 0; i < cells.size(); ++i) row[names.at(i)] = cells[i];
  }
  return rows;
}

void expectClose(const Json& actual, const std::string& expected) {
  EXPECT_NEAR(actual.get<double>(), std::stod(expected), 1e-9 * (1 + std::abs(std::stod(expected))));
}

std::vector<Row> readableClouds() {
  const std::set<fs::path> endings{".bin", ".ply", ".pcd", ".xyz", ".asc", ".csv", ".pts", ".txt"};
  auto rows = readTable(realFile("clouds/expected.tsv"));
  std::erase_if(rows,
                [&](const Row& row) { return !endings.contains(fs::path(row.at("file")).extension()); });
  return rows;
}

TEST(RealFiles, Clouds) {
  KS_NEEDS_REAL_FILES();
  const auto rows = readableClouds();
  ASSERT_FALSE(rows.empty());
  for (const auto& row : rows) {
    SCOPED_TRACE(row.at("file"));
    const Json facts = loadInput(realFile("clouds") / row.at("file"), {}).facts;
    expectClose(facts["points"], row.at("points"));
    expectClose(facts["finite_points"], row.at("finite_points"));
    for (const std::string key : {"min", "max", "mean"}) {
      for (int axis = 0; axis < 3; ++axis) expectClose(facts[key][axis], row.at(key + "_" + "xyz"[axis]));
    }
  }
}

TEST(RealFiles, CloudsWithAHeaderAreRefusedWhenCut) {
  KS_NEEDS_REAL_FILES();
  int tried = 0;
  for (const auto& row : readableClouds()) {
    const std::string& name = row.at("file");
    if (!name.ends_with(".ply") && !name.ends_with(".pcd")) continue;
    const std::string bytes = readFile(realFile("clouds") / name);
    EXPECT_TRUE(
        mentions(inputErrorOf([&] { readCloud(bytes.substr(0, bytes.size() / 3), name, {}); }), "cut short"))
        << name;
    ++tried;
  }
  EXPECT_GT(tried, 0);
}

TEST(RealFiles, Pairs) {
  KS_NEEDS_REAL_FILES();
  int tried = 0;
  for (const auto& row : readTable(realFile("stereo/expected.tsv"))) {
    if (!row.at("left").ends_with(".png") || row.at("ground_truth") == "NA") continue;
    SCOPED_TRACE(row.at("pair"));
    const fs::path folder = realFile("stereo") / row.at("pair");
    const Input input = loadInput(folder / row.at("left"),
                                  {folder / row.at("right"), folder / row.at("ground_truth"), {}, {}});
    expectClose(input.facts["width"], row.at("width"));
    expectClose(input.facts["height"], row.at("height"));
    expectClose(input.facts["truth"]["valid_pixels"], row.at("valid_pixels"));
    for (const std::string key : {"min", "max", "mean"})
      expectClose(input.facts["truth"][key], row.at(key + "_disparity"));
    const auto probe =
        std::stol(row.at("probe_y")) * std::stol(row.at("width")) + std::stol(row.at("probe_x"));
    expectClose(input.arrays.at("truth").data<float>()[probe], row.at("probe_disparity"));
    ++tried;
  }
  EXPECT_GT(tried, 0);
}

}  // namespace
}  // namespace ks::test
