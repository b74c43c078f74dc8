// Traces, reports and comparisons in the window.
#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QTest>
#include <QToolTip>

#include "profiling/trace/nsys.h"
#include "tests/support/runs.h"
#include "tests/support/traces.h"
#include "tests/ui/driver.h"
#include "ui/models/text.h"

namespace ks::test {
namespace {

using ui::TraceTable;

class Traces : public Window {
 protected:
  // The window has a view for a run's trace, and one for a file's.
  template <class Widget = QWidget>
  Widget* shown(const char* name) const {
    for (auto* widget : window->findChildren<Widget*>(name)) {
      if (widget->isVisible()) return widget;
    }
    return nullptr;
  }
  void settle() const {
    waitFor([&] {
      return shown("timeline") != nullptr &&
             std::ranges::none_of(window->findChildren<ui::TraceView*>(), &ui::TraceView::busy);
    });
    QApplication::processEvents();
  }
  void openSample() {
    launch({scratch.write("a.json", kChromeTrace)});
    settle();
  }

  ui::TimelineWidget* widget() const { return shown<ui::TimelineWidget>("timeline"); }
  const ui::Timeline& timeline() const { return widget()->timeline(); }
  QTableView* table() const { return shown<QTableView>("trace-table"); }
  std::string listed(int row, int column = TraceTable::kName) const {
    return table()->model()->index(row, column).data().toString().toStdString();
  }
  static QStringList textsOf(const QTableView* view, int column) {
    QStringList texts;
    for (int row = 0; row < view->model()->rowCount(); ++row)
      texts << view->model()->index(row, column).data().toString();
    return texts;
  }
  std::string selectedName() const {
    return timeline().trace->labelOf(timeline().trace->events.at(timeline().selected));
  }
  QPoint placeOf(const std::string& label) const {
    const Trace& trace = *timeline().trace;
    for (const Event& event : trace.events) {
      if (trace.labelOf(event) == label) return widget()->placeOf(trace.indexOf(event));
    }
    throw std::runtime_error("there is no event " + label);
  }
  void dragAcross(Qt::MouseButton button, QPoint from, QPoint to) const {
    QTest::mousePress(widget()->viewport(), button, {}, from);
    QTest::mouseMove(widget()->viewport(), to);
    QTest::mouseRelease(widget()->viewport(), button, {}, to);
    settle();
  }

  void exportAs(const char* action, const std::string& name) const {
    exported(name, [&] { window->findChild<QAction*>(action)->trigger(); });
  }
};

TEST_F(Traces, AKernelHighlightsItsLaunchAndHasAToolTip) {
  openSample();
  const int redHue = 7;
  const auto redRound = [&](QPoint place) {
    return pixelsOfHue(widget()->viewport()->grab(QRect(place - QPoint(60, 9), QSize(120, 18))).toImage(),
                       redHue);
  };
  const QPoint kernel = placeOf("second<float>");
  EXPECT_EQ(widget()->viewport()->grab().toImage().pixelColor(kernel).hsvHue() / 20, 10);
  QTest::mouseClick(widget()->viewport(), Qt::LeftButton, {}, kernel);
  EXPECT_EQ(selectedName(), "second<float>");
  EXPECT_GT(redRound(widget()->placeOf(timeline().trace->events[timeline().selected].link)), 80);
  EXPECT_EQ(redRound(placeOf("cudaLaunchKernel")), 0);

  QHelpEvent help(QEvent::ToolTip, kernel, widget()->viewport()->mapToGlobal(kernel));
  QApplication::sendEvent(widget()->viewport(), &help);
  for (const char* part :
       {"second&lt;float&gt;", "grid 4×2×1", "launched by cudaLaunchKernel", "in step two"})
    EXPECT_TRUE(mentions(QToolTip::text().toStdString(), part));
}

TEST_F(Traces, TheWheelZoomsAtTheCursorAndARightDragPans) {
  openSample();
  const QPoint at = placeOf("step two");
  const double before = timeline().view.right - timeline().view.left;
  QWheelEvent wheel(at, {}, {}, {0, 240}, Qt::NoButton, Qt::NoModifier, Qt::NoScrollPhase, false);
  QApplication::sendEvent(widget()->viewport(), &wheel);
  EXPECT_LT(timeline().view.right - timeline().view.left, before / 1.5);
  EXPECT_NEAR(placeOf("step two").x(), at.x(), 6);
  const int zoomed = placeOf("step two").x();
  dragAcross(Qt::RightButton, at, at + QPoint(50, 0));
  EXPECT_NEAR(placeOf("step two").x(), zoomed + 50, 1);
  QTest::keyClick(widget(), Qt::Key_Home);
  EXPECT_EQ(placeOf("step two"), at);
}

TEST_F(Traces, ASpanAndASearchFilterTheTableWhichSorts) {
  openSample();
  EXPECT_EQ(table()->model()->rowCount(), 4);
  EXPECT_EQ(listed(0, TraceTable::kTotal), "300 µs");
  QHeaderView* header = table()->horizontalHeader();
  QTest::mouseClick(header->viewport(), Qt::LeftButton, {},
                    {header->sectionViewportPosition(TraceTable::kName) + 20, 5});
  EXPECT_EQ(listed(0), "<b>first</b> \"é\"");

  dragAcross(Qt::LeftButton, placeOf("second<float>") - QPoint(30, 0), placeOf("second<float>"));
  ASSERT_EQ(table()->model()->rowCount(), 1);
  EXPECT_EQ(listed(0, TraceTable::kShare), "100.0%");
  QTest::mouseClick(widget()->viewport(), Qt::LeftButton, {}, {400, widget()->viewport()->height() - 3});
  settle();

  QTest::keyClicks(shown("trace-search"), "STEP");
  EXPECT_EQ(table()->model()->rowCount(), 2);
  for (const char* next : {"step one", "step two", "step one"}) {
    QTest::keyClick(shown("trace-search"), Qt::Key_Return);
    EXPECT_EQ(selectedName(), next);
  }
}

TEST_F(Traces, AKernelHasItsShortNameAndItsWholeOneOnHover) {
  openSample();
  EXPECT_EQ(listed(0), "second<float>");
  EXPECT_TRUE(
      mentions(table()->model()->index(0, TraceTable::kName).data(Qt::ToolTipRole).toString().toStdString(),
               "void ns::second&lt;float&gt;(int)"));
}

TEST_F(Traces, AModelOpensOnItsOperatorsWhichCanBeSortedSearchedAndFound) {
  launch({scratch.write(
      "a.json", TorchTrace().call("aten::relu", 0, "clamp", 100).call("aten::mm", 20, "gemm", 300).text())});
  settle();
  auto* operators = shown<QTableView>("trace-operators");
  ASSERT_NE(operators, nullptr);
  EXPECT_EQ(textsOf(operators, 7), (QStringList{"aten::mm", "aten::relu"}));
  EXPECT_EQ(textsOf(operators, 2), (QStringList{"75.0%", "25.0%"}));
  operators->sortByColumn(1, Qt::AscendingOrder);
  EXPECT_EQ(textsOf(operators, 7), (QStringList{"aten::relu", "aten::mm"}));
  operators->setCurrentIndex(operators->model()->index(1, 0));
  QTest::keyClick(operators, Qt::Key_Return);
  EXPECT_EQ(selectedName(), "aten::mm");
  QTest::keyClicks(shown("trace-search"), "relu");
  EXPECT_EQ(textsOf(operators, 7), QStringList{"aten::relu"});
}

TEST_F(Traces, AnOlderTraceIsComparedPerStepAndExported) {
  const std::string before = scratch.write(
      "old.json", TorchTrace().call("aten::mm", 0, "gemm", 100).call("aten::mm", 20, "gemm", 100).text());
  launch({scratch.write("new.json", TorchTrace().call("aten::mm", 0, "gemm", 150).text())});
  settle();
  answerDialog(scratch.write("empty.json", TorchTrace().text()),
               [&] { QTest::mouseClick(shown("trace-compare"), Qt::LeftButton); });
  settle();
  EXPECT_TRUE(mentions(shown<QLabel>("trace-notes")->text().toStdString(), "no GPU work to compare"));
  answerDialog(before, [&] { QTest::mouseClick(shown("trace-compare"), Qt::LeftButton); });
  settle();
  EXPECT_EQ(textsOf(find<QTableView>("kernel-changes"), 0), QStringList{"-50.0 µs"});
  QTest::keyClick(find("old-steps"), Qt::Key_Up);
  EXPECT_EQ(textsOf(find<QTableView>("operator-changes"), 1), QStringList{"+50.0%"});
  EXPECT_TRUE(mentions(exported("change.md", [&] { click("export-trace-comparison"); }),
                       "per step went from 100 µs to 150 µs"));
  EXPECT_TRUE(exported("change.pdf", [&] { click("export-trace-comparison"); }).starts_with("%PDF-"));
}

TEST_F(Traces, ReadingCanBeCancelledAndAnErrorIsShownInPlace) {
  openSample();
  drop({scratch.path("a.json")});
  QTest::mouseClick(shown("trace-cancel"), Qt::LeftButton);
  QTest::qWait(50);
  EXPECT_TRUE(mentions(shown<QLabel>("trace-message")->text().toStdString(), "cancelled"));
  drop({scratch.write("cut.json", std::string(kChromeTrace).substr(0, 300))});
  waitFor([&] { return shown<QLabel>("trace-message")->text().contains("cut short"); });
}

TEST_F(Traces, ACaseAndItsRangeSelectEachOther) {
  launch({scratch.writeSweep("sweep.bin", 500)});
  waitFor([&] { return text("input-facts").starts_with("500 points"); });
  runToCompletion();
  window->page()->tabs()->setCurrentIndex(ui::RunPage::kTrace);
  settle();
  EXPECT_EQ(selectedName(), "fps cpu #1");
  clickRow("reference");
  settle();
  EXPECT_EQ(selectedName(), "fps reference #1");
  const Event& range = timeline().trace->events[timeline().selected];
  EXPECT_GT(timeline().view.xOf(range.end) - timeline().view.xOf(range.start), 0.7 * timeline().view.width);

  QTest::keyClicks(shown("trace-search"), "cpu #1");
  QTest::keyClick(shown("trace-search"), Qt::Key_Return);
  EXPECT_EQ(window->page()->selected()->variant, "cpu");
  EXPECT_FALSE(shown("trace-nsight")->isEnabled());

  exportAs("export-trace", "trace");
  EXPECT_TRUE(mentions(readFile(scratch.path("trace.json")), "\"fps cpu #1\""));
  exportAs("export-report", "a.pdf");
  EXPECT_TRUE(readFile(scratch.path("a.pdf")).starts_with("%PDF-"));
}

TEST_F(Traces, OneButtonRecordsAndAnotherStartsNsight) {
  if (findNsys().empty()) GTEST_SKIP() << "there is no nsys";
  fs::permissions(
      scratch.write("nsys-ui", "#!/bin/sh\necho \"$@\" > \"$0.part\" && mv \"$0.part\" \"$0.said\"\n"),
      fs::perms::owner_all);
  qputenv("PATH", (scratch.path("") + ":" + variable("PATH")).c_str());
  launch({scratch.writeSweep("sweep.bin", 500)});
  waitFor([&] { return text("input-facts").starts_with("500 points"); });
  QTest::mouseClick(find("record"), Qt::LeftButton);
  waitFor([&] { return find("run")->isEnabled(); });
  settle();
  EXPECT_EQ(timeline().trace->format, "Nsight Systems");
  QTest::mouseClick(shown("trace-nsight"), Qt::LeftButton);
  EXPECT_EQ(QApplication::clipboard()->text(), "fps cpu #1");
  waitFor([&] { return fs::exists(scratch.path("nsys-ui.said")); });
  EXPECT_EQ(readFile(scratch.path("nsys-ui.said")),
            (window->page()->run()->folder / kNsysReport).string() + "\n");
}

TEST_F(Traces, TheBaselineGivesAnOutcomeAnIntervalAndWarnings) {
  launch({writeRun(scratch, "old", {timedCase("cuda", 10)}, "Card B"),
          writeRun(scratch, "new", {timedCase("cuda", 12)})});
  waitFor([&] { return find<QComboBox>("baseline")->count() == 3; });
  QTest::keyClick(find("baseline"), Qt::Key_End);
  waitFor([&] { return cell("cuda", ui::CaseTable::kBaseline).starts_with("slower"); });
  EXPECT_EQ(cell("cuda", ui::CaseTable::kBaseline), "slower: +20% (+18% to +22%) ⚠");
  EXPECT_TRUE(mentions(text("answer"), "Against the baseline's 10.0 ms, it is 1.20× slower."));
  exportAs("export-comparison", "change.md");
  EXPECT_TRUE(mentions(readFile(scratch.path("change.md")), "the GPU differs: Card B, then Card A"));
}

TEST_F(Traces, AnotherBenchmarksResultsAreCharted) {
  launch({scratch.write(
      "a.json",
      R"({"context": {}, "benchmarks": [{"name": "BM/8", "real_time": 10}, {"name": "BM/16", "real_time": 20}]})")});
  waitFor([&] { return rows() == 2; });
  EXPECT_EQ(cell("16", ui::CaseTable::kVerdict), "not checked");
  EXPECT_GT(pixelsOfHue(picture("timing-bars"), 202), 100);
}

TEST(Timeline, ItsCostFollowsThePixelsAndNoEventIsLost) {
  std::vector<Event> row(1'000'000);
  for (std::int64_t i = 0; i < std::ssize(row); ++i) row[i] = {.start = 10 * i, .end = 10 * i + 4};
  row.back().end = 20'000'000;
  std::size_t pieces = 0, events = 0;
  double widest = 0;
  ui::forEachPiece(row, {0, 20'000'000, 1000}, [&](const ui::Piece& piece) {
    ++pieces;
    events += piece.events.size();
    if (piece.events.size() > 1) widest = std::max(widest, piece.to - piece.from);
  });
  EXPECT_EQ(events, row.size());
  EXPECT_LT(pieces, 200U);
  EXPECT_LE(widest, 3.001);
}

}  // namespace
}  // namespace ks::test
