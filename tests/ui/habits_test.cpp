// What a window that stays open all day must do.
#include <malloc.h>
#include <unistd.h>

#include <QAccessible>
#include <QApplication>
#include <QDockWidget>
#include <QMenuBar>
#include <QTest>
#include <QTranslator>
#include <set>

#include "profiling/base/language.h"
#include "tests/ui/driver.h"
#include "ui/models/text.h"
#include "ui/widgets/theme.h"

namespace ks::test {
namespace {

using ui::CaseTable;
using Habits = Window;

TEST_F(Habits, TheStartPageOpensRecentFilesAsTheyWereRead) {
  launchOnSweep(600);
  QTest::keyClick(find("input-columns"), Qt::Key_Up);
  waitFor([&] { return text("input-facts").starts_with("480 points"); });
  drop({scratch.writeSweep("gone.bin", 50)});
  waitFor([&] { return text("input-facts").starts_with("50 points"); });
  fs::remove(scratch.path("gone.bin"));

  launch({});
  auto* recent = find<QListView>("recent");
  ASSERT_EQ(recent->model()->rowCount(), 2);
  const auto clickFirst = [&] { QTest::mouseClick(recent->viewport(), Qt::LeftButton, {}, {20, 10}); };
  clickFirst();
  waitFor([&] { return mentions(text("problem"), "gone.bin has been moved or deleted"); });
  clickFirst();
  waitFor([&] { return text("input-facts").starts_with("480 points"); });

  press("Ctrl+W");
  EXPECT_EQ(find<QListWidget>("inputs")->count(), 2);
  find<QAction>("quick")->trigger();
  click("start-sample");
  waitFor([&] { return rows() > 0; });
  EXPECT_TRUE(mentions(window->page()->run()->folder.string(), "sample"));
}

TEST_F(Habits, DocksAreWhereTheyWereLeft) {
  launchOnSweep(100);
  window->addDockWidget(Qt::RightDockWidgetArea, find<QDockWidget>("params-dock"));
  find<QDockWidget>("runs-dock")->close();
  press("F11");
  EXPECT_FALSE(find("params-dock")->isVisible());
  launchOnSweep(100);
  EXPECT_TRUE(find("params-dock")->isVisible());
  EXPECT_EQ(window->dockWidgetArea(find<QDockWidget>("params-dock")), Qt::RightDockWidgetArea);
  EXPECT_FALSE(find("runs-dock")->isVisible());
  find<QAction>("reset-layout")->trigger();
  EXPECT_EQ(window->dockWidgetArea(find<QDockWidget>("params-dock")), Qt::LeftDockWidgetArea);
  EXPECT_TRUE(find("runs-dock")->isVisible());
}

TEST_F(Habits, ABuiltInOpGetsARowForTorchCompile) {
  qputenv("TORCHDYNAMO_DISABLE", "1");  // compiling would take most of a minute
  launchOnSweep(100);
  find<QAction>("quick")->trigger();
  find<QAction>("torch-compile")->trigger();
  runToCompletion();
  EXPECT_EQ(cell("torch.compile", CaseTable::kVerdict), "identical");
  EXPECT_EQ(cell("cpu", CaseTable::kVerdict), "identical");
  qunsetenv("TORCHDYNAMO_DISABLE");
}

TEST_F(Habits, AChangedParameterRunsAgainUnlessItIsRefusedOrThatIsOff) {
  launchOnSweep(300);
  find<QAction>("quick")->trigger();
  runToCompletion();
  EXPECT_EQ(find<QLineEdit>("param-samples")->placeholderText(), "auto: 75");
  type("param-samples", "12");
  waitFor([&] { return find<QListWidget>("runs")->count() == 2 && find("run")->isEnabled(); });
  EXPECT_EQ(cell("cpu", CaseTable::kProblem), "samples=12");

  const auto staysOutOfDate = [&](const QString& typed) {
    type("param-samples", typed);
    waitFor([&] { return find("outdated")->isVisible(); });
    EXPECT_FALSE(find("stop")->isEnabled());
  };
  staysOutOfDate("12x");
  EXPECT_TRUE(mentions(text("param-error"), "not '12x'"));
  type("param-samples", "12");
  waitFor([&] { return !find("outdated")->isVisible(); });
  find<QAction>("rerun")->trigger();
  staysOutOfDate("13");
}

TEST_F(Habits, ARunBringsBackItsParametersAndItsFileAndAChangedFileIsReadAgain) {
  ASSERT_EQ(kernelscope({"run", "knn", "--input", scratch.writeSweep("a.bin", 200), "--set", "neighbours=3",
                         "--quick", "--out", scratch.path("run")})
                .code,
            0);
  launch({scratch.path("run")});
  waitFor([&] { return text("input-facts").starts_with("200 points"); });
  EXPECT_EQ(find<QLineEdit>("param-neighbours")->text(), "3");
  EXPECT_TRUE(find("neighbours-kernel")->isVisible());
  scratch.writeSweep("a.bin", 240);
  runToCompletion();
  EXPECT_EQ(toString(window->page()->selected()->params.at("points")), "240");
  EXPECT_EQ(cell("cpu", CaseTable::kProblem), "neighbours=3");
}

TEST_F(Habits, ACopiedCommandRunsItsRowAlone) {
  launchOnSweep(200, {starter(scratch, "knn", "it's mine.cpp")});
  waitForAnswer("mine is");
  find<QAction>("quick")->trigger();
  type("param-CHUNK", "1 64");
  type("param-neighbours", "2 5");
  runToCompletion();
  const auto& cases = window->page()->run()->cases;
  for (const std::string variant : {"reference", "cpu", "it's mine[CHUNK=64]"}) {
    const auto row = std::ranges::find_if(
        cases, [&](const Case& each) { return each.group == 1 && each.variant == variant; });
    window->page()->table()->selectCase(static_cast<int>(row - cases.begin()));
    press("Ctrl+Shift+C");
    Argv words = splitAsShell(clipboard());
    ASSERT_EQ(words.at(0), "kernelscope");
    words.erase(words.begin());
    words.emplace_back("--json");
    const Finished finished = kernelscope(words);
    ASSERT_EQ(finished.code, 0) << clipboard() << finished.err;
    EXPECT_EQ(finished.json()["cases"].size(), variant == "reference" ? 1U : 2U) << clipboard();
    EXPECT_EQ(caseOf(finished.json(), variant)["params"], toJson(row->params));
  }
}

TEST_F(Habits, SkippedCasesCanBeLeftOut) {
  launchOnSweep(100);
  runToCompletion();
  find<QAction>("show-skipped")->trigger();
  EXPECT_EQ(rows(), 2);
  press("Ctrl+Up");
  EXPECT_TRUE(window->page()->selected()->isReference());
}

TEST_F(Habits, EveryControlHasANameAndIsReachedByTab) {
  const auto check = [&] {
    ui::waitForPictures(*window);
    std::set<const QWidget*> reached;
    for (int i = 0; i < 120; ++i) {
      press("Tab");
      reached.insert(window->focusWidget());
    }
    for (QWidget* widget : window->findChildren<QWidget*>()) {
      if (!widget->isVisible() || !widget->isEnabled() || (widget->focusPolicy() & Qt::TabFocus) == 0 ||
          widget->focusProxy() != nullptr)
        continue;
      const std::string which =
          widget->metaObject()->className() + (" " + widget->objectName().toStdString());
      EXPECT_NE(QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name), "") << which;
      EXPECT_TRUE(reached.contains(widget)) << which;
    }
  };
  launchOnSweep(300);
  check();
  find<QAction>("quick")->trigger();
  for (const char* op : {"fps", "knn", "ms_deform_attn", "correlation"}) {
    if (std::string_view(op) == "ms_deform_attn") {
      drop(scratch.writePair(64, 32, 3));
      waitFor([&] { return text("input-facts").starts_with("stereo pair"); });
    }
    find<QComboBox>("op")->setCurrentText(op);
    runToCompletion();
    check();
  }
  for (const char* tab : {"Ctrl+2", "Ctrl+3", "Ctrl+4", "Ctrl+5", "Ctrl+W"}) {
    press(tab);
    waitFor(
        [&] { return std::ranges::none_of(window->findChildren<ui::TraceView*>(), &ui::TraceView::busy); });
    check();
  }
  std::set<QKeySequence> keys;
  for (const QAction* menu : window->menuBar()->actions()) {
    for (const QAction* action : menu->menu()->actions())
      EXPECT_TRUE(action->shortcut().isEmpty() || keys.insert(action->shortcut()).second)
          << action->text().toStdString();
  }
}

TEST_F(Habits, ClosingMidRunLeavesNoProcessAndARunThatOpens) {
  launch({scratch.writeSweep("sweep.bin", 300)}, true);
  waitFor([&] { return text("input-facts").starts_with("300 points"); });
  pressRun();
  waitFor([&] { return text("status").starts_with("fps hang"); });
  const std::string folder = window->page()->run()->folder;
  ASSERT_FALSE(childrenOf(getpid()).empty());
  press("Ctrl+Q");
  EXPECT_FALSE(window->isVisible());
  window = nullptr;
  EXPECT_TRUE(childrenOf(getpid()).empty());
  launch({folder});
  waitFor([&] { return mentions(text("status"), "not run to its end"); });
  EXPECT_EQ(cell("chatter", CaseTable::kVerdict), "identical so far");
}

TEST_F(Habits, InChineseTheWindowIsTranslatedAndTheRunFolderIsNot) {
  launchOnSweep(100);
  find<QAction>("language-zh_CN")->trigger();
  ui::applyLanguage();
  launch({scratch.path("sweep.bin")});
  waitFor([&] { return text("input-facts").starts_with("100 个点"); });
  EXPECT_EQ(window->page()->tabs()->tabText(0), "结果");
  runToCompletion();
  EXPECT_TRUE(mentions(text("answer"), "cpu 与参考实现完全一致"));
  EXPECT_EQ(cell("cpu", CaseTable::kVerdict), "完全一致");
  answerDialog(scratch.path("a.csv"), [&] { press("Ctrl+E"); });
  waitFor([&] { return text("status").starts_with("已导出"); });
  for (const fs::path& file :
       {window->page()->run()->folder / "cases.jsonl", fs::path(scratch.path("a.csv"))})
    EXPECT_FALSE(ui::qt(readFile(file)).contains(QRegularExpression("\\p{Han}"))) << file;
  qDeleteAll(qApp->findChildren<QTranslator*>());
  translator = nullptr;
}

TEST_F(Habits, TwoHundredCyclesOfOpenRunAndCloseLeaveMemoryFlat) {
  const auto usage = [&] {
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    const auto entries = [](const char* folder) { return std::distance(fs::directory_iterator(folder), {}); };
    const auto heap = mallinfo2();
    return std::tuple(static_cast<std::int64_t>(heap.uordblks + heap.hblkhd), entries("/proc/self/fd"),
                      entries("/proc/self/task"), window->findChildren<QObject*>().size());
  };
  launchOnSweep(20'000);
  find<QAction>("quick")->trigger();
  type("param-samples", "8");
  const auto cycle = [&](int times) {
    for (int i = 0; i < times; ++i) {
      drop({scratch.path("sweep.bin")});
      waitForTheEnd();
      runToCompletion();
      ASSERT_EQ(rows(), 4);
      press(std::array{"Ctrl+2", "Ctrl+3", "Ctrl+4", "Ctrl+5"}.at(i % 4));
      QApplication::processEvents();
      press("Ctrl+1");
      ui::waitForPictures(*window);
      press("Ctrl+W");
    }
    QTest::qWait(200);
  };
  cycle(20);
  const auto [bytes, files, threads, objects] = usage();
  cycle(180);
  const auto [bytesAfter, filesAfter, threadsAfter, objectsAfter] = usage();
  // A kept cloud would be 240 kB a cycle, and a kept run 50.
  EXPECT_LT(bytesAfter - bytes, 180 * 10'000);
  EXPECT_LE(filesAfter, files);
  EXPECT_LE(threadsAfter, threads);
  EXPECT_LE(objectsAfter, objects);
  RecordProperty("growth_bytes", std::to_string(bytesAfter - bytes));
}

}  // namespace
}  // namespace ks::test
