#include <regex>
#include <set>

#include "profiling/base/files.h"
#include "profiling/io/images/image.h"
#include "profiling/report/flat_pictures.h"
#include "profiling/report/writers.h"
#include "tests/support/program.h"
#include "tests/support/runs.h"

namespace ks::test {
namespace {

class Reports : public testing::Test {
 protected:
  std::string report(const std::string& run, const std::string& name, const Argv& more = {}) const {
    Argv words{"report", run, "--out", scratch.path(name)};
    words.insert(words.end(), more.begin(), more.end());
    const Finished finished = kernelscope(words);
    EXPECT_EQ(finished.code, 0) << finished.err;
    return readFile(scratch.path(name));
  }

  static int occurrences(const std::string& text, const std::string& part) {
    int count = 0;
    for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
    return count;
  }
  static bool hasWindow() { return fs::exists(builtProgram("kernelscope-gui")); }

  Scratch scratch;
};

TEST_F(Reports, ThePageIsWholeAndItsCommandReproducesTheRun) {
  const std::string run = scratch.path("run");
  const Json first =
      kernelscope({"run", "fps", "ms_deform_attn", "--input", scratch.writeSweep("my sweep.bin", 500),
                   "--input", scratch.writePair(64, 40, 5)[0], "--sweep", "samples=16,32", "--device", "cpu",
                   "--quick", "--json", "--out", run},
                  {"MY_TOKEN=Zq8xKw3vJ7pY"})
          .json();
  const std::string html = report(run, "a.html");
  std::size_t last = 0;
  for (const char* part : {"<h2>Verdicts", "identical", "<h2>Timings", "fps: time against samples",
                           "<h2>Results", "data:image/png;base64,iVBOR", "<h2>Method", "<h2>Machine",
                           "<pre>kernelscope run fps ms_deform_attn"}) {
    last = html.find(part, last);
    ASSERT_NE(last, std::string::npos) << part;
  }
  EXPECT_EQ(occurrences(html, "src=\""), occurrences(html, "src=\"data:"));
  EXPECT_EQ(occurrences(html, "src=\""), 5);
  EXPECT_EQ(occurrences(html, "href"), 0);
  for (const char* name : {"a.html", "a.md", "a.csv", "a.json"})
    EXPECT_FALSE(mentions(report(run, name), "MY_TOKEN")) << name;
  if (hasWindow()) {
    EXPECT_FALSE(mentions(html, "from above"));
    EXPECT_TRUE(report(run, "a.pdf").starts_with("%PDF-"));
  }

  Argv again = Json::parse(readFile(scratch.path("a.json"))).at("command");
  again.erase(again.begin());
  again.insert(again.end(), {"--json", "--out", scratch.path("again")});
  const Json second = kernelscope(again).json();
  ASSERT_EQ(second["cases"].size(), first["cases"].size());
  for (std::size_t i = 0; i < first["cases"].size(); ++i)
    EXPECT_EQ(second["cases"][i]["outputs"], first["cases"][i]["outputs"]);
}

TEST_F(Reports, EveryKindOfResultHasAPictureThatNeedsNoWindow) {
  ASSERT_EQ(kernelscope({"run",
                         "fps",
                         "ball_query",
                         "group_points_backward",
                         "ms_deform_attn",
                         "ms_deform_attn_backward",
                         "fused_deform_attn",
                         "fused_deform_attn_backward",
                         "correlation",
                         "corr_lookup",
                         "downsample",
                         "bev_pool",
                         "bias_act",
                         "--input",
                         scratch.writeSweep("sweep.bin", 500),
                         "--input",
                         scratch.writePair(64, 40, 5)[0],
                         "--device",
                         "cpu",
                         "--variant",
                         "cpu",
                         "--quick",
                         "--out",
                         scratch.path("run")})
                .code,
            0);
  const auto run = ks::Run::load(scratch.path("run"));
  for (const Case& row : run.cases) {
    const Report::Pictures pictures = flatPicturesOf(run, row);
    ASSERT_FALSE(pictures.empty()) << row.op;
    const Array image = readImage(pictures[0].png);
    const auto bytes = image.values<std::uint8_t>();
    EXPECT_GT(std::set(bytes.begin(), bytes.end()).size(), 3U) << row.op << " is all one colour";
  }
}

TEST_F(Reports, NamesStayText) {
  const std::string name = "=1+<script>a</script>|*b*[c](http://d),\"e\"\n# f\xFF";
  Case wrong = failedCase("@" + name, "-" + name);
  wrong.log = "TOKEN=secret";
  const std::string run =
      writeRun(scratch, "run", {timedCase("reference", 2), timedCase(name, 1), wrong}, name, name);
  const std::string html = report(run, "a.html");
  EXPECT_EQ(occurrences(html, "<script"), 0);
  EXPECT_TRUE(mentions(html, "&lt;script&gt;a"));
  const std::string markdown = report(run, "a.md");
  const std::string prose = markdown.substr(0, markdown.find("```sh"));
  for (const char* markup : {"<script", "|*b", "[c](", "http://", "\n# f"})
    EXPECT_EQ(occurrences(prose, markup), 0) << markup;
  EXPECT_TRUE(mentions(prose, R"(&lt;/script&gt;\|\*b\*\[c\])"));
  for (const std::string& csv : {report(run, "a.csv"), report(run, "b.csv", {"--samples"})}) {
    EXPECT_FALSE(std::regex_search(csv, std::regex("(^|\n|,)\"?[-=+@]"))) << csv;
    EXPECT_TRUE(mentions(csv, R"("'=1+<script>a</script>|*b*[c](http://d),""e"")"));
  }
  for (const std::string& text : {html, markdown, report(run, "a.json")})
    EXPECT_FALSE(mentions(text, "secret"));
}

TEST_F(Reports, CsvHasTheSummaryOrEverySample) {
  const std::string run = writeRun(scratch, "run", {timedCase("reference", 3), timedCase("cuda", 1.5, 0, 5)});
  EXPECT_TRUE(mentions(report(run, "a.csv"),
                       "fps,,cuda,cuda:0,samples=64,identical,cold,1.5,1.5,1.5,1.5,1.5,5,,2.0,cold,"));
  EXPECT_EQ(occurrences(report(run, "a.csv", {"--samples"}), "\r\n"), 1 + 41 + 5);
  EXPECT_EQ(toCsv({{{"a"}}, {{{"-1.5"}}, {{" =1"}}}}), "a\r\n-1.5\r\n' =1\r\n");
}

TEST_F(Reports, AFailedExportLeavesTheEarlierFile) {
  const std::string run = writeRun(scratch, "run", {timedCase("reference", 3), timedCase("cuda", 1)});
  for (const char* name : {"a.html", "a.json", "a.pdf"}) {
    const std::string file = scratch.write(name, "earlier");
    // A limit on the size of files stands in for a full disk.
    EXPECT_EQ(runToCompletion({"sh", "-c", R"(ulimit -f 1; exec "$0" report "$1" --out "$2")",
                               builtProgram("kernelscope"), run, file},
                              {})
                  .code,
              3)
        << name;
    EXPECT_EQ(readFile(file), "earlier");
    EXPECT_FALSE(fs::exists(file + ".partial"));
  }
  for (const std::string& file : {run + "/run.json", scratch.path("a.docx"), scratch.path("absent/a.html")})
    EXPECT_EQ(kernelscope({"report", run, "--out", file}).code, 2) << file;
  EXPECT_EQ(ks::Run::load(run).cases.size(), 2U);
}

TEST_F(Reports, WithoutTheWindowOnlyPdfIsRefused) {
  const std::string run = scratch.path("run");
  ASSERT_EQ(
      kernelscope({"run", "fps", "--input", scratch.writeSweep("a.bin", 300), "--quick", "--out", run}).code,
      0);
  fs::copy(builtProgram("kernelscope"), scratch.path("alone"));
  EXPECT_TRUE(runToCompletion({scratch.path("alone"), "report", run, "--out", scratch.path("a.html")}, {})
                  .succeeded());
  EXPECT_TRUE(mentions(readFile(scratch.path("a.html")), "picks, from above"));
  const Completed pdf =
      runToCompletion({scratch.path("alone"), "report", run, "--out", scratch.path("a.pdf")}, {});
  EXPECT_EQ(pdf.code, 3);
  EXPECT_TRUE(mentions(pdf.output, "write .html"));
}

}  // namespace
}  // namespace ks::test
