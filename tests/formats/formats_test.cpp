// The folders beside this file were written by each format's first release, and are never edited.
#include <fstream>

#include "profiling/base/files.h"
#include "profiling/model/run_folder.h"
#include "tests/support/program.h"

namespace ks::test {
namespace {

class StoredRun : public testing::TestWithParam<int> {
 protected:
  std::vector<Json> storedCases() const {
    std::vector<Json> rows;
    std::ifstream lines(folder + "/cases.jsonl");
    for (std::string line; std::getline(lines, line);) rows.push_back(Json::parse(line));
    return rows;
  }

  std::string folder = sourceFile("tests/formats/" + std::to_string(GetParam()));
};

// What was read may have more than what was stored, but nothing less and nothing else.
void expectKept(const Json& stored, const Json& read) {
  for (const Json& step : Json::diff(stored, read)) EXPECT_EQ(step["op"], "add") << step;
}

TEST_P(StoredRun, OpensWhole) {
  const ks::Run run = ks::Run::load(folder);
  Json manifest = Json::parse(readFile(folder + "/run.json"));
  EXPECT_EQ(manifest["format"], GetParam());
  EXPECT_TRUE(run.warnings.empty());
  // The request was stored with the device that was chosen, which now stands beside it.
  manifest["device"] = manifest["request"]["device"];
  manifest["request"].erase("device");
  manifest.erase("format");
  expectKept(manifest, toJson(run.manifest));

  const std::vector<Json> stored = storedCases();
  ASSERT_FALSE(stored.empty());
  ASSERT_EQ(run.cases.size(), stored.size());
  for (std::size_t i = 0; i < stored.size(); ++i) {
    expectKept(stored[i], toJson(run.cases[i]));
    for (const auto& arrays : {run.cases[i].outputs, run.cases[i].view}) {
      for (const auto& [name, path] : arrays) EXPECT_NO_THROW(run.array(path)) << path;
    }
  }
}

TEST_P(StoredRun, IsReportedAndCompared) {
  const Scratch scratch;
  const Finished report = kernelscope({"report", folder, "--out", scratch.path("run.html")});
  ASSERT_EQ(report.code, 0) << report.err;
  const std::string page = readFile(scratch.path("run.html"));
  for (const Json& row : storedCases()) EXPECT_TRUE(mentions(page, row["op"]));
  EXPECT_TRUE(mentions(page, "data:image/png"));

  const Finished compared = kernelscope({"compare", folder, folder, "--json"});
  ASSERT_EQ(compared.code, 0) << compared.err;
  EXPECT_EQ(compared.json()["cases"][0]["ratio"], 1.0);
}

INSTANTIATE_TEST_SUITE_P(Format, StoredRun, testing::Range(1, kRunFormat + 1),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace ks::test
