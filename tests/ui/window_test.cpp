#include <qwt_plot.h>
#include <qwt_text.h>
#include <unistd.h>

#include <QTest>

#include "tests/ui/driver.h"
#include "ui/models/text.h"

namespace ks::test {
namespace {

using ui::CaseTable;

constexpr int kPickHue = 37;

TEST_F(Window, OpensAFileByMenuRunsAndShowsTheTableAndPicture) {
  launch({scratch.writeSweep("first.bin", 100)});
  const auto sweep = scratch.writeSweep("<b>mine.bin", 6000);
  answerDialog(sweep, [&] { click("open"); });
  waitFor([&] { return text("input-facts").starts_with("6000 points"); });
  EXPECT_EQ(find<QLabel>("message")->textFormat(), Qt::PlainText);
  EXPECT_TRUE(mentions(text("message"), "<b>mine.bin"));

  type("param-samples", "200");
  runToCompletion();
  ASSERT_EQ(rows(), 4);
  EXPECT_EQ(cell("cpu", CaseTable::kVerdict), "identical");
  EXPECT_EQ(cell("cpu", CaseTable::kMode), "CPU wall clock");
  EXPECT_TRUE(mentions(cell("cpu", CaseTable::kProblem), "samples=200"));
  EXPECT_EQ(cell("cuda", CaseTable::kVerdict), "skipped");
  EXPECT_NE(cell("cuda", CaseTable::kNote), "");
  EXPECT_TRUE(mentions(text("answer"), "cpu is identical to the reference"));
  EXPECT_GT(pixelsOfHue(picture("picks-kernel"), kPickHue), 200 * 10);
  EXPECT_GT(pixelsOfHue(picture("picks-reference"), kPickHue), 200 * 10);
  EXPECT_FALSE(find("picks-difference")->isVisible());
}

TEST_F(Window, TheFirstLaunchRunsTheSampleAndTheNextListsThatRun) {
  launch({});
  waitFor([&] { return rows() == 12 && find("run")->isEnabled(); });
  EXPECT_TRUE(mentions(text("answer"), "identical"));
  EXPECT_GT(pixelsOfHue(picture("picks-kernel"), kPickHue), 2000);
  launch({});
  waitFor([&] { return find<QListWidget>("runs")->count() == 1; });
  EXPECT_TRUE(find("start")->isVisible());
  EXPECT_FALSE(find("stop")->isEnabled());
}

TEST_F(Window, EachNewRunTakesThePlaceOfTheOneBefore) {
  launch({scratch.writeSweep("sweep.bin", 300)});
  waitFor([&] { return text("input-facts").starts_with("300 points"); });
  for (const std::string samples : {"10", "20", "30"}) {
    type("param-samples", ui::qt(samples));
    runToCompletion();
    EXPECT_TRUE(mentions(cell("cpu", CaseTable::kProblem), "samples=" + samples));
    EXPECT_EQ(find<QListWidget>("runs")->currentRow(), 0);
  }
}

TEST_F(Window, TheInputFollowsTheOpAndTheRunAndItsPreviewFollowsIt) {
  launch({scratch.writeSweep("first.bin", 300)});
  waitFor([&] { return text("input-facts").starts_with("300 points"); });
  runToCompletion();
  drop({scratch.writeSweep("second.bin", 400)});
  waitFor([&] { return text("input-facts").starts_with("400 points"); });
  auto* runs = find<QListWidget>("runs");
  EXPECT_TRUE(runs->item(0)->text().startsWith("fps_first.bin"));
  runs->setCurrentRow(0);
  waitFor([&] { return rows() == 4; });
  EXPECT_TRUE(text("input-facts").starts_with("300 points"));

  auto* inputs = find<QListWidget>("inputs");
  QTest::mouseClick(inputs->viewport(), Qt::LeftButton, {},
                    inputs->visualItemRect(inputs->currentItem()).center());
  find<QComboBox>("op")->setCurrentText("correlation");
  EXPECT_TRUE(mentions(text("message"), "built-in street pair is ready"));
  find<QComboBox>("op")->setCurrentText("fps");
  EXPECT_TRUE(mentions(text("message"), "first.bin is ready"));
  EXPECT_EQ(inputs->currentItem()->text(), "first.bin");
}

TEST_F(Window, WhatIsRefusedOrGoneDoesNotStayChosen) {
  launch({scratch.writeSweep("sweep.bin", 301)});
  waitFor([&] { return text("input-facts").starts_with("301 points"); });
  QTest::keyClick(find("input-columns"), Qt::Key_Up);
  waitFor([&] { return find("problem")->isVisible() && !find("stop")->isEnabled(); });
  EXPECT_TRUE(mentions(text("problem"), "rows are not 5 floats long"));
  EXPECT_EQ(find<QSpinBox>("input-columns")->value(), 4);

  runToCompletion();
  fs::remove_all(window->page()->run()->folder);
  QTest::keyClick(find("baseline"), Qt::Key_Down);
  EXPECT_TRUE(mentions(text("problem"), "moved or deleted"));
  EXPECT_EQ(find<QComboBox>("baseline")->currentText(), "none");
  EXPECT_EQ(find<QListWidget>("runs")->count(), 0);
}

TEST_F(Window, SlotsThatAShortCloudCannotFillAreNoDifference) {
  launch({scratch.writeSweep("a.bin", 20), scratch.writeSweep("b.bin", 400)});
  waitFor([&] { return text("input-facts").starts_with("420 points"); });
  runToCompletion();
  EXPECT_TRUE(mentions(text("picks-legend"), "20 picked"));
  EXPECT_FALSE(find("picks-difference")->isVisible());
}

TEST_F(Window, BadFilesAndParametersAreExplainedInPlaceAndCostNothing) {
  launch({scratch.writeSweep("sweep.bin", 300)});
  waitFor([&] { return text("input-facts").starts_with("300 points"); });
  runToCompletion();
  drop({scratch.write("empty.ply", "")});
  waitFor([&] { return find("problem")->isVisible(); });
  EXPECT_TRUE(mentions(text("problem"), "empty.ply is empty"));
  type("param-samples", "301");
  runToCompletion();
  EXPECT_TRUE(mentions(text("problem"), "samples is 301"));
  EXPECT_EQ(rows(), 4);
  EXPECT_EQ(find<QListWidget>("runs")->count(), 1);
}

TEST_F(Window, StopEndsAHungKernelAndKeepsTheRowsSoFar) {
  launch({scratch.writeSweep("sweep.bin", 300)}, true);
  waitFor([&] { return text("input-facts").starts_with("300 points"); });
  pressRun();
  waitFor([&] { return text("status").starts_with("fps hang"); });
  EXPECT_TRUE(window->findChild<QProgressBar*>()->isVisible());
  QTest::mouseClick(find("stop"), Qt::LeftButton);
  waitFor([&] { return find("run")->isEnabled(); });
  EXPECT_EQ(cell("exit", CaseTable::kVerdict), "crashed");
  EXPECT_EQ(cell("chatter", CaseTable::kVerdict), "identical so far");
  EXPECT_EQ(window->page()->run()->manifest.status, RunStatus::Stopped);
  EXPECT_LE(childrenOf(getpid()).size(), 1U) << "only the spare worker may be left";
  clickRow("exit");
  click("copy-case-log");
  EXPECT_TRUE(mentions(clipboard(), cell("exit", CaseTable::kNote)));
}

TEST_F(Window, OneDroppedImageAsksForItsPartner) {
  launch({scratch.writeSweep("sweep.bin", 300)});
  const auto files = scratch.writePair(60, 20, 3);
  fs::rename(files[0], scratch.path("one.png"));
  drop({scratch.path("one.png")});
  waitFor([&] { return window->findChild<QWidget*>("pair-right") != nullptr; });
  type("pair-right", ui::qt(files[1]));
  QTest::keyClick(find("pair-right"), Qt::Key_Return);
  waitFor([&] { return text("input-facts").starts_with("stereo pair, 60 × 20"); });
  EXPECT_EQ(find<QComboBox>("op")->currentText(), "ms_deform_attn");
}

TEST_F(Window, ChartsShowTheTimesASweepAndTheBaseline) {
  launch({scratch.writeSweep("sweep.bin", 2000)});
  waitFor([&] { return text("input-facts").starts_with("2000 points"); });
  type("param-samples", "20 80");
  runToCompletion();
  ASSERT_EQ(rows(), 8);
  window->page()->tabs()->setCurrentIndex(1);
  QApplication::processEvents();
  const int cpuHue = 41;
  EXPECT_GT(pixelsOfHue(picture("timing-bars"), cpuHue), 100);
  EXPECT_GT(pixelsOfHue(picture("timing-distribution"), cpuHue), 100);
  EXPECT_EQ(find<QwtPlot>("timing-trend")->title().text(), "Time against samples");

  QTest::keyClick(find("baseline"), Qt::Key_Down);
  waitFor([&] { return cell("cpu", CaseTable::kBaseline) == "is the baseline"; });
}

}  // namespace
}  // namespace ks::test
