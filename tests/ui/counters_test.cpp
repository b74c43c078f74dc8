// The Counters and Source tabs, on recorded counters.
#include <QTest>

#include <fmt/format.h>
#include "profiling/counters/ncu.h"
#include "tests/counters/recorded.h"
#include "tests/ui/driver.h"
#include "ui/counters/highlighter.h"
#include "ui/counters/source_table.h"
#include "ui/widgets/table_widget.h"

namespace ks::test {
namespace {

class Counters : public Window {
 protected:
  void openFlawedRun() {
    launch({writeProfiledRun(scratch, "run",
                             {{"mine", "bank_conflicts-flawed"}, {"cuda", "bank_conflicts-mended"}})});
    waitForAnswer("Bound by shared memory: 32-way bank conflicts at bank_conflicts.cu:");
  }

  std::string sourceCell(int column) const {
    return find<ui::SourceTable>("source")
        ->currentIndex()
        .siblingAtColumn(column)
        .data()
        .toString()
        .toStdString();
  }

  QStringList counterRow(const QString& label) const {
    const QTreeWidgetItem* item = find<QTreeWidget>("counters")->findItems(label, Qt::MatchExactly).value(0);
    QStringList cells;
    for (int column = 1; item != nullptr && column < item->columnCount(); ++column)
      cells << item->text(column);
    return cells;
  }

  // A program that writes its arguments into the file `called`.
  std::string writeSpy(const std::string& name) const {
    std::string spy = scratch.write(
        name, "#!/bin/sh\necho \"$@\" >\"$0.part\"; mv \"$0.part\" \"$(dirname \"$0\")/called\"\n");
    fs::permissions(spy, fs::perms::owner_all);
    return spy;
  }
  std::string whatTheSpyWasGiven() const {
    waitFor([&] { return fs::exists(scratch.path("called")); });
    return readFile(scratch.path("called"));
  }
};

TEST_F(Counters, TheSourceTabOpensOnTheHottestLineAndShowsItsSassOnRequest) {
  openFlawedRun();
  press("Ctrl+7");
  waitFor([&] { return find("source")->isVisible(); });
  EXPECT_TRUE(mentions(sourceCell(ui::SourceTable::kText), "the flaw shows here"));
  EXPECT_GT(std::stoi(sourceCell(ui::SourceTable::kSamples)), 40);
  EXPECT_TRUE(mentions(sourceCell(ui::SourceTable::kExcess), "32.0× wavefronts"));
  EXPECT_TRUE(mentions(text("source-note"), "Pad each row"));
  EXPECT_FALSE(find("sass")->isVisible());
  click("show-sass");
  const auto* sass = find<QTreeWidget>("sass");
  EXPECT_TRUE(sass->isVisible());
  EXPECT_FALSE(sass->findItems("LDS", Qt::MatchStartsWith, sass->columnCount() - 1).empty());
  EXPECT_FALSE(find("open-editor")->isEnabled());
}

TEST_F(Counters, TheEditorOpensAtTheLine) {
  const std::string run = writeProfiledRun(scratch, "run", {{"mine", "fp64-flawed"}});
  const Case row = Run::load(run).cases[0];
  const std::string listing = run + "/" + row.counters.value_or(CaseCounters()).listing;
  const std::string file = scratch.write("my {line} kernel.cu", "text");
  writeAtomically(
      listing,
      QString::fromStdString(readFile(listing)).replace("/examples/fp64.cu", file.c_str()).toStdString());
  qputenv("KERNELSCOPE_EDITOR", (writeSpy("editor") + " +{line} {file}").c_str());
  launch({run});
  waitForAnswer("double precision");
  press("Ctrl+7");
  waitFor([&] { return find("source")->isVisible(); });
  click("open-editor");
  EXPECT_EQ(whatTheSpyWasGiven(), fmt::format("+{} {}\n", row.diagnosis.at(0).line, file));
  qunsetenv("KERNELSCOPE_EDITOR");
}

TEST_F(Counters, StandBesideTheFastestVariantAndOpenInNsightCompute) {
  openFlawedRun();
  press("Ctrl+6");
  EXPECT_TRUE(mentions(text("diagnosis"), "of the time is at stake"));
  const QStringList excess = counterRow("Excess shared wavefronts");
  ASSERT_EQ(excess.size(), 2);
  EXPECT_GT(std::stod(excess[0].toStdString()), 90);
  EXPECT_LT(std::stod(excess[1].toStdString()), 10);
  EXPECT_EQ(counterRow("DRAM bytes over minimum traffic").size(), 2);
  for (const char* name : {"memory-diagram", "throughput", "stalls"})
    EXPECT_TRUE(find(name)->isVisible()) << name;
  writeSpy("ncu-ui");
  qputenv("KERNELSCOPE_NCU", writeSpy("ncu").c_str());
  click("open-ncu");
  EXPECT_TRUE(mentions(whatTheSpyWasGiven(), "/counters/mine-"));
  qunsetenv("KERNELSCOPE_NCU");
  emit find<QLabel>("diagnosis")->linkActivated("0");
  waitFor([&] { return find("source")->isVisible(); });
  EXPECT_TRUE(mentions(sourceCell(ui::SourceTable::kText), "the flaw shows here"));
}

TEST_F(Counters, SayWhatChangedSinceTheBaseline) {
  launch({writeProfiledRun(scratch, "old", {{"mine", "bank_conflicts-flawed"}}),
          writeProfiledRun(scratch, "new", {{"mine", "bank_conflicts-mended"}})});
  waitFor([&] { return find<QComboBox>("baseline")->count() == 3; });
  press("Ctrl+6");
  QTest::keyClick(find("baseline"), Qt::Key_End);
  waitFor([&] { return counterRow("Duration").size() == 3; });
  EXPECT_TRUE(counterRow("Duration")[2].startsWith('-'));
  EXPECT_TRUE(mentions(text("diagnosis"), "Gone since the baseline: bank conflicts"));
}

TEST_F(Counters, ARowWithoutThemSaysHowToGetThemAndADamagedListingIsNamed) {
  const std::string run = writeProfiledRun(scratch, "run", {{"mine", "fp64-flawed"}});
  writeAtomically(run + "/" + Run::load(run).cases[0].counters.value_or(CaseCounters()).listing, "{");
  launch({writeRun(scratch, "plain", {timedCase("cuda", 1)})});
  waitForAnswer("cuda");
  press("Ctrl+7");
  EXPECT_TRUE(mentions(text("source-message"), "Press Profile"));
  drop({run});
  waitFor([&] { return mentions(text("source-message"), "is damaged"); });
}

TEST_F(Counters, TheProfileButtonAsksForThem) {
  launchOnSweep(300);
  press("Ctrl+P");
  waitForTheEnd();
  EXPECT_TRUE(window->page()->run()->manifest.request.ncu);
  EXPECT_EQ(window->page()->tabs()->currentIndex(), ui::RunPage::kCounters);
}

TEST_F(Counters, AReportOfNsightComputesOpensOnItsLongestLaunch) {
  KS_NEEDS_REAL_FILES();
  if (findNcu().empty()) GTEST_SKIP() << "there is no ncu";
  launch({realFile("ncu/three_kernels.ncu-rep")});
  waitForAnswer("daxpy_kernel takes 249 µs. Bound by DRAM bandwidth");
  EXPECT_EQ(rows(), 3);
  EXPECT_TRUE(find("memory-diagram")->isVisible());
  EXPECT_TRUE(find("open-ncu")->isEnabled());
}

TEST(Highlighter, KeepsTheLinesAndTheirText) {
  const QStringList lines = ui::highlightedLines("a.cu", "\n/* <b>\r\n */ __global__ void f();\n", false, {});
  if (lines.isEmpty()) GTEST_SKIP() << "there is no pygmentize";
  ASSERT_GE(lines.size(), 3);
  EXPECT_TRUE(lines[1].contains("&lt;b&gt;"));
  EXPECT_TRUE(lines[2].contains(">__global__</span>"));
}

}  // namespace
}  // namespace ks::test
