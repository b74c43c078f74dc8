// The user's kernels and ops in the window, here and through a launcher.
#include <QTest>
#include <QTreeWidget>

#include "tests/ui/driver.h"
#include "ui/models/settings.h"
#include "ui/models/text.h"
#include "ui/widgets/scene_widget.h"

namespace ks::test {
namespace {

using ui::CaseTable;

class UserCode : public Window {
 protected:
  std::string details() const { return find<QPlainTextEdit>("problem-details")->toPlainText().toStdString(); }

  const Edits flat{{"dx * dx + dy * dy + dz * dz", "dx * dx + dy * dy"}};
};

TEST_F(UserCode, EachSaveRunsAgainAgainstTheLastBuild) {
  launchOnSweep(600);
  drop({starter(scratch, "fps", "mine.cpp", flat)});
  waitForAnswer("mine is wrong");
  EXPECT_TRUE(find("picks-difference")->isVisible());

  starter(scratch, "fps", "mine.cpp");
  waitForAnswer("In the baseline run it failed");
  EXPECT_EQ(cell("mine", CaseTable::kBaseline), "fixed");

  scratch.write("mine.cpp", "\n\nnonsense\n");
  waitForAnswer("mine failed: mine.cpp does not compile: mine.cpp:3:1: error");
  EXPECT_TRUE(text("history-title").starts_with("mine.cpp, step 3"));
  click("copy-case-log");
  EXPECT_TRUE(mentions(clipboard(), scratch.path("mine.cpp:3:")));
  click("history-diff");
  EXPECT_TRUE(mentions(find<QPlainTextEdit>("changes-text")->toPlainText().toStdString(), "+nonsense"));
  find("changes")->close();

  // A run that the user starts is refused, as on the command line.
  click("run");
  waitFor([&] { return find("problem")->isVisible() && find("run")->isEnabled(); });
  EXPECT_TRUE(mentions(details(), "mine.cpp:3:"));
  click("copy-problem");
  EXPECT_TRUE(mentions(clipboard(), "mine.cpp:3:"));

  // As an editor that saves by renaming.
  fs::rename(starter(scratch, "fps", "mine.tmp.cpp"), scratch.path("mine.cpp"));
  waitForAnswer("Against the baseline's");
  EXPECT_FALSE(find("problem")->isVisible());
  EXPECT_FALSE(find("outdated")->isVisible());
  ASSERT_EQ(find<QListWidget>("runs")->count(), 1);
  EXPECT_TRUE(find<QListWidget>("runs")->item(0)->text().endsWith("4 steps"));
}

TEST_F(UserCode, ABadStepFarFromTheCloudIsInView) {
  std::string cloud = "0 0 0\n0 300 0\n0 0 400\n";
  for (int i = 1; i < 100; ++i) cloud += std::to_string(i % 10) + " " + std::to_string(i / 10) + " 0\n";
  launch({scratch.write("far.xyz", cloud), starter(scratch, "fps", "mine.cpp", flat)});
  waitForAnswer("step 1 picks point 1");
  EXPECT_GT(pixelsOfHue(picture("picks-kernel"), 120), 30);
}

TEST_F(UserCode, AKernelChoosesItsOpAndItsConstantsAreSwept) {
  launchOnSweep(600, {starter(scratch, "knn", "mine.cpp")});
  waitForAnswer("mine is");
  EXPECT_EQ(find<QComboBox>("op")->currentText(), "knn");
  type("param-CHUNK", "1 64");
  runToCompletion();
  EXPECT_NE(cell("mine[CHUNK=64]", CaseTable::kMedian), "");

  find<QListWidget>("own-code")->item(0)->setCheckState(Qt::Unchecked);
  EXPECT_EQ(window->findChild<QWidget*>("param-CHUNK"), nullptr);
  runToCompletion();
  EXPECT_EQ(rows(), 4);
}

TEST_F(UserCode, ANewKernelIsWrittenAndRun) {
  launchOnSweep(600);
  answerDialog(scratch.path("fresh.cpp"), [&] { press("Ctrl+N"); });
  waitForAnswer("fresh is identical");
}

TEST_F(UserCode, AStressedFailureShowsItsAuditsAndItsCommand) {
  launchOnSweep(600);
  window->findChild<QAction*>("stress")->trigger();
  drop({starter(scratch, "fps", "mine.cpp", flat)});
  waitForAnswer("mine is wrong");
  window->page()->tabs()->setCurrentIndex(3);
  QTest::mouseClick(find("copy-replay"), Qt::LeftButton);
  EXPECT_TRUE(mentions(clipboard(), "--kernel " + scratch.path("mine.cpp")));
  clickRow("cpu");
  EXPECT_FALSE(find("replay")->isVisible());
  EXPECT_TRUE(mentions(text("evidence"), "audits passed"));
  EXPECT_GT(find<QTreeWidget>("audits")->topLevelItemCount(), 5);
}

TEST_F(UserCode, AnOpsFolderRunsOnGeneratedTensors) {
  fs::create_directory(scratch.path("op"));
  for (const std::string name : {"spec.json", "reference.py", "loop.cpp"})
    fs::copy(sourceFile("examples/swiglu/" + name), scratch.path("op"));
  launchOnSweep(600);
  drop({scratch.path("op")});
  waitForAnswer("loop is");
  EXPECT_EQ(find<QComboBox>("op")->currentText(), "swiglu");
  EXPECT_EQ(find<QListWidget>("inputs")->currentItem()->text(), "generated tensors");
  answerDialog(scratch.path("fresh.py"), [&] { press("Ctrl+N"); });
  waitForAnswer("fresh is");
  EXPECT_TRUE(text("history-title").starts_with("fresh.py, step 1"));
}

TEST_F(UserCode, ARunOfAnOpWhoseFolderIsNotOpenStillNamesThatOp) {
  const std::string folder = sourceFile("examples/swiglu");
  ASSERT_EQ(kernelscope({"run", folder, "--variant", "loop", "--set", "rows=8", "--device", "cpu", "--quick",
                         "--out", scratch.path("run")})
                .code,
            0);
  launch({scratch.path("run")});
  waitFor([&] { return rows() == 2 && find<QComboBox>("device")->count() > 0; });
  const auto* ops = find<QComboBox>("op");
  EXPECT_EQ(ops->currentText(), "swiglu");
  EXPECT_EQ(find<QLineEdit>("param-rows")->text(), "8");
  click("run");
  EXPECT_TRUE(mentions(text("problem"), "open " + folder));

  drop({scratch.writeSweep("sweep.bin", 600)});
  waitFor([&] { return ops->currentText() == "fps"; });
  EXPECT_EQ(ops->findText("swiglu"), -1);
}

TEST_F(UserCode, TheDevicePickerConnectsThroughALauncher) {
  launchOnSweep(600);
  auto* devices = find<QComboBox>("device");
  const auto connectThrough = [&](const QString& launcher) {
    QTest::keyClick(devices, Qt::Key_End);
    type("launcher", launcher);
    QTest::keyClick(find("launcher"), Qt::Key_Return);
    waitFor([&] { return !find("stop")->isEnabled(); });
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
  };
  connectThrough("sh -c 'echo no allocation >&2'");
  EXPECT_TRUE(mentions(text("problem") + details(), "no allocation"));
  EXPECT_TRUE(devices->currentText().startsWith("cpu"));

  connectThrough("env FAR=1");
  EXPECT_TRUE(devices->currentText().endsWith("through env FAR=1"));
  drop({starter(scratch, "fps", "mine.cpp")});
  waitForAnswer("mine is identical");
  EXPECT_EQ(window->page()->run()->manifest.request.placement.launcher, "env ...");
  EXPECT_EQ(ui::remembered().value("launcher").toString(), "env ...");
  ui::remembered().setValue("launcher", "env NEAR=1");
  launchOnSweep(600);
  EXPECT_EQ(ui::remembered().value("launcher").toString(), "env ...");
}

TEST_F(UserCode, NothingIsRenderedWhileAGpuIsTimed) {
  constexpr int kPickHue = 37;
  launchOnSweep(600);
  runToCompletion();
  ui::SceneWidget::setPaused(true);
  find<ui::SceneWidget>("picks-kernel")->refresh();
  EXPECT_EQ(pixelsOfHue(picture("picks-kernel"), kPickHue), 0);
  ui::SceneWidget::setPaused(false);
  EXPECT_GT(pixelsOfHue(picture("picks-kernel"), kPickHue), 100);
}

}  // namespace
}  // namespace ks::test
