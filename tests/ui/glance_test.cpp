// A kernel's history, the base of the speed-up, the items of a batch and the up axis, in the window.
#include <QInputDialog>
#include <QTest>

#include "profiling/model/run_notes.h"
#include "tests/support/runs.h"
#include "tests/ui/driver.h"
#include "ui/models/text.h"

namespace ks::test {
namespace {

using ui::CaseTable;

class Glance : public Window {
 protected:
  void TearDown() override { qunsetenv("KERNELSCOPE_RERUNS_MB"); }

  fs::path shownRun() const { return window->page()->run()->folder; }
  void waitForStep(int step) const {
    waitFor([&] { return mentions(text("history-title"), "step " + std::to_string(step)); });
    waitForTheEnd();
  }
};

TEST_F(Glance, SavesAreStepsThatCanBeDiffedNamedAndMadeTheBaseline) {
  qputenv("KERNELSCOPE_RERUNS_MB", "0");
  const auto save = [&](const std::string& remark) {
    return starter(scratch, "fps", "mine.cpp", {{"#include <math.h>", "#include <math.h>\n// " + remark}});
  };
  launchOnSweep(200);
  find<QAction>("quick")->trigger();
  drop({save("one")});
  std::vector<fs::path> steps;
  const auto takeStep = [&] {
    waitFor([&] { return window->page()->run() && std::ranges::count(steps, shownRun()) == 0; });
    waitForTheEnd();
    steps.push_back(shownRun());
  };
  takeStep();
  save("two");
  takeStep();
  ASSERT_EQ(find<QListWidget>("runs")->count(), 1);
  EXPECT_EQ(find<QListWidget>("runs")->item(0)->text(), "mine.cpp  ·  2 steps");

  EXPECT_FALSE(find("runs")->geometry().intersects(find("history")->geometry()));
  const auto topOf = [&](const char* name) { return find(name)->mapTo(window.get(), QPoint()).y(); };
  EXPECT_GE(topOf("input-facts"), topOf("inputs") + find("inputs")->height());

  click("history-diff");
  EXPECT_TRUE(
      mentions(find<QPlainTextEdit>("changes-text")->toPlainText().toStdString(), "-// one\n+// two"));
  find("changes")->close();
  click("history-name");
  find<QInputDialog>("run-name")->setTextValue("<b>tiled");
  find<QInputDialog>("run-name")->accept();
  EXPECT_TRUE(mentions(text("history-title"), "step 2  ·  <b>tiled"));
  EXPECT_EQ(RunNotes::read(steps[1]).name, "<b>tiled");

  click("history-baseline");
  save("three");
  takeStep();
  save("four");
  takeStep();
  EXPECT_EQ(window->page()->baseline()->folder, steps[1]);
  waitFor([&] { return find<QListWidget>("runs")->item(0)->text().endsWith("3 steps"); });
  for (const int step : {0, 1, 2, 3}) EXPECT_EQ(fs::exists(steps[step]), step != 2) << step;

  click("history-previous");
  waitForStep(2);
  EXPECT_EQ(cell("mine", CaseTable::kBaseline), "is the baseline");
}

TEST_F(Glance, AFaultOnTheGpuPointsToTheSanitizerAndAProvisionalRowIsNotCompared) {
  Case faulted = failedCase("cuda", "CUDA: an illegal memory access was encountered");
  faulted.ranges = {{"check", 0, 0, 1}};
  Case provisional = timedCase("reference", 9);
  provisional.isProvisional = true;
  launch({writeRun(scratch, "run", {provisional, faulted})});
  waitForAnswer("illegal memory access");
  EXPECT_TRUE(mentions(text("no-picture"), "Under compute-sanitizer"));
  window->page()->setBaseline(
      std::make_shared<const ks::Run>(ks::Run::load(writeRun(scratch, "old", {timedCase("reference", 9)}))));
  EXPECT_EQ(cell("reference", CaseTable::kBaseline), "");
}

TEST_F(Glance, TheChosenBaseReachesTheTableTheHeadlineAndTheReport) {
  std::vector cases{timedCase("reference", 54), timedCase("cuda-basic", 18), timedCase("cuda", 1),
                    timedCase("mine", 2)};
  cases[0].tensors = {{"points", {2, 4096, 3}, "float32"}};
  launch({writeRun(scratch, "run", cases)});
  waitFor([&] { return rows() == 4; });
  clickRow("cuda-basic");
  press("Ctrl+B");
  clickRow("mine");
  EXPECT_EQ(cell("cuda-basic", CaseTable::kSpeedup), "is the base");
  EXPECT_EQ(cell("mine", CaseTable::kSpeedup), "9.0×");
  EXPECT_TRUE(mentions(text("answer"),
                       "slower than cuda, which is the fastest of 4, and 9.0× faster than cuda-basic"));
  EXPECT_TRUE(find("tensors")->isVisible());
  EXPECT_TRUE(mentions(text("tensors"), "float32"));
  EXPECT_TRUE(mentions(exported("report.md", [&] { press("Ctrl+E"); }), "Speed-up over cuda-basic"));
}

TEST_F(Glance, ABatchOpensAtTheItemThatFailsAndAnyOtherCanBeChosen) {
  launch({scratch.writeSweep("a.bin", 200), scratch.writeSweep("b.bin", 300)});
  waitFor([&] { return text("input-facts").starts_with("500 points"); });
  find<QAction>("quick")->trigger();
  drop({starter(scratch, "fps", "mine.cpp", {{"a.points + 3 * b * a.N", "a.points"}})});
  waitForAnswer("mine is wrong");
  auto* item = find<QSpinBox>("result-item");
  EXPECT_EQ(item->value(), 1);
  EXPECT_TRUE(find("picks-difference")->isVisible());
  QTest::keyClick(item, Qt::Key_Down);
  waitFor([&] { return mentions(text("picks-legend"), "No difference"); });
  EXPECT_FALSE(find("picks-difference")->isVisible());
  click("result-item-failing");
  waitFor([&] { return find("picks-difference")->isVisible(); });
  EXPECT_EQ(item->value(), 1);
}

TEST_F(Glance, TheViewFromAboveLooksDownTheUpAxis) {
  launch({scratch.write("star.xyz", "0 0 0\n0 0 1\n0 0 -1\n0 1 0\n0 -1 0\n1 0 0\n-1 0 0\n")});
  waitFor([&] { return text("input-facts").starts_with("7 points"); });
  const auto topmost = [&] {
    press("Alt+2");
    QTest::keyClick(find("input-cloud"), Qt::Key_Return);
    ui::waitForPictures(*window);
    return find("input-cloud")->accessibleDescription().toStdString();
  };
  EXPECT_EQ(topmost(), "x 0,  y 0,  z 1");
  find<QAction>("input-tools-up-y")->trigger();
  EXPECT_EQ(topmost(), "x 0,  y -1,  z 0");
}

TEST_F(Glance, AReportsCloudsHaveTheWindowsUpAxis) {
  launchOnSweep(200);
  find<QAction>("quick")->trigger();
  runToCompletion();
  const auto picturesIn = [&](const std::string& name) {
    const std::string html = exported(name, [&] { press("Ctrl+E"); });
    return sha256(html.substr(html.find("data:image/png")));
  };
  const std::string upright = picturesIn("z.html");
  find<QAction>("picks-tools-up+y")->trigger();
  EXPECT_NE(picturesIn("y.html"), upright);
}

}  // namespace
}  // namespace ks::test
