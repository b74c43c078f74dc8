#include <fmt/format.h>

#include <QAction>
#include <QComboBox>
#include <QDialog>
#include <QProgressBar>
#include <QSpinBox>
#include <QTest>
#include <clocale>

#include "profiling/base/files.h"
#include "tests/support/captured.h"
#include "tests/support/german.h"
#include "tests/ui/driver.h"
#include "ui/models/text.h"
#include "ui/widgets/saver.h"

namespace ks::test {
namespace {

constexpr int kGreenHue = 120;
constexpr int kSampleHue = 37;

TEST_F(Window, TheRowLengthOfARawCloudCanBeChanged) {
  launch({scratch.writeSweep("sweep.bin", 600)});
  waitFor([&] { return text("input-facts").starts_with("600 points"); });
  EXPECT_TRUE(mentions(text("input-facts"), "rows of 4 floats are assumed"));
  QTest::keyClick(find("input-columns"), Qt::Key_Up);
  waitFor([&] { return text("input-facts").starts_with("480 points"); });
  EXPECT_EQ(find<QListWidget>("inputs")->count(), 3);
}

std::string randomRows(const char* first, int rows) {
  Random random(1);
  std::string text;
  for (int row = 0; row < rows; ++row)
    text += fmt::format("{} {} {} {}\n", first, random.uniform(), random.uniform(), random.uniform(5, 6));
  return text;
}

TEST_F(Window, AnAmbiguousFileIsAskedAboutWithAPreviewOfEachChoice) {
  launch({scratch.write("a.txt", randomRows("0", 400))});
  const auto previews = [&] { return window->findChildren<QLabel*>("choice-facts"); };
  waitFor([&] { return previews().size() == 2 && previews()[1]->text().startsWith("400 points"); });
  EXPECT_TRUE(previews()[0]->text().contains("z from 5"));
  EXPECT_TRUE(previews()[1]->text().contains("x from 0 to 0"));
  EXPECT_TRUE(find("choice-cloud")->isVisible());
  QTest::keyClick(find("choices"), Qt::Key_Return);
  waitFor([&] { return text("input-facts").starts_with("400 points"); });
  EXPECT_TRUE(mentions(text("input-facts"), "columns not used: 0"));
}

TEST_F(Window, ARunAsksWhichTensorIsAPortAndThenGoesOn) {
  const Array points = sampleInput(kCloud).arrays.at("points").reshaped(
      {1, sampleInput(kCloud).arrays.at("points").dim(0), 3});
  launch({scratch.write(
      "a.npz", npzFile({{"points", points.everyNthRow(200)}, {"probes", points.everyNthRow(3000)}}))});
  waitFor([&] { return text("input-facts").find("probes") != std::string::npos; });
  find<QComboBox>("op")->setCurrentText("knn");
  pressRun();
  waitFor([&] { return window->findChild<QDialog*>("choices") != nullptr; });
  QTest::keyClick(find("choices"), Qt::Key_Return);
  waitForAnswer("identical");
  waitForTheEnd();
  EXPECT_TRUE(
      mentions(dump(toJson(window->page()->run()->manifest)["inputs"]), "'queries' is the array 'probes'"));
}

TEST_F(Window, AFolderShowsThePairAndWhatWasFound) {
  scratch.writePair(90, 30, 3);
  launch({scratch.path("")});
  waitFor([&] { return text("input-facts").starts_with("stereo pair, 90 × 30"); });
  EXPECT_TRUE(mentions(text("input-facts"), "found the ground truth disp.png"));
  EXPECT_TRUE(find("input-truth")->isVisible());
}

TEST_F(Window, InGermanAColouredCloudIsShownRunAndExported) {
  if (!makeGermanLocale(scratch)) GTEST_SKIP() << "localedef cannot make de_DE";
  std::string cloud;
  for (int i = 0; i < 900; ++i)
    cloud.append(std::to_string(i % 30))
        .append(".5 ")
        .append(std::to_string(i / 30))
        .append(".25 0 0 200 0\n");
  qputenv("LOCPATH", scratch.path("").c_str());
  ASSERT_NE(std::setlocale(LC_ALL, "de_DE.UTF-8"), nullptr);
  QLocale::setDefault(QLocale::German);
  launch({scratch.write("Größe 1.xyz", cloud)});
  waitFor([&] { return text("input-facts").starts_with("900 points"); });
  EXPECT_TRUE(mentions(text("input-facts"), "x from 0.5 to 29.5"));
  EXPECT_GT(pixelsOfHue(picture("input-cloud"), kGreenHue), 900);

  runToCompletion();
  EXPECT_EQ(cell("cpu", ui::CaseTable::kVerdict), "identical");
  EXPECT_EQ(pixelsOfHue(picture("picks-kernel"), kGreenHue), 0);
  QTest::keyClick(find("picks-colours"), Qt::Key_End);
  EXPECT_GT(pixelsOfHue(picture("picks-kernel"), kGreenHue), 500);

  exported("out", [&] { press("Ctrl+Shift+E"); });
  EXPECT_EQ(factsOf(loadInput(scratch.path("out.ply"), {}))["min"].get<Vector3>(), (Vector3{0.5, 0.25, 0}));
  std::setlocale(LC_ALL, "C");
  QLocale::setDefault(QLocale::c());
}

TEST_F(Window, StopCallsOffTheReadingOfALargeFile) {
  launch({scratch.writeSweep("sweep.bin", 100)});
  waitFor([&] { return text("input-facts").starts_with("100 points"); });
  std::string cloud;
  while (cloud.size() < 30'000'000) cloud += "1 2 3\n";
  // A batch of many, so that it cannot be over before Stop is pressed.
  drop(Argv(40, scratch.write("large.xyz", cloud)));
  waitFor([&] { return find("progress")->isVisible(); });
  QTest::mouseClick(find("stop"), Qt::LeftButton);
  waitFor([&] { return !find("stop")->isEnabled(); });
  EXPECT_TRUE(text("input-facts").starts_with("100 points"));
  EXPECT_FALSE(find("problem")->isVisible());
}

TEST_F(Window, CapturedAttentionChoosesItsOpAndShowsItsSamples) {
  launch({scratch.write("layer.safetensors", safetensorsFile(capturedAttention()))});
  waitFor([&] { return text("input-facts").starts_with("4 tensors"); });
  EXPECT_EQ(find<QComboBox>("op")->currentText(), "ms_deform_attn");
  runToCompletion();
  EXPECT_TRUE(mentions(text("captured-details"), "Query 54 samples (2.5, 3.5)"));
  EXPECT_GT(pixelsOfHue(picture("captured-value"), kSampleHue), 30);
  QTest::keyClick(find("captured-level"), Qt::Key_Up);
  QTest::mouseClick(find("captured-kernel"), Qt::LeftButton, {}, {1, 1});
  EXPECT_TRUE(mentions(text("captured-details"), "Query 96 samples (1.0, 1.5)"));
}

TEST_F(Window, ACapturedChoiceIsShownAndCanBeSetBackToTheDefault) {
  Random random(1);
  launch(
      {scratch.write("layer.safetensors",
                     safetensorsFile({{"x", uniform({1, 50, 8}, random)},
                                      {"bias", uniform({8}, random)},
                                      {"activation", Array::of<std::uint8_t>({4}, {'s', 'i', 'l', 'u'})}}))});
  waitFor([&] { return text("input-facts").starts_with("3 tensors"); });
  runToCompletion();
  auto* choice = find<QComboBox>("param-activation");
  EXPECT_EQ(choice->currentText(), "silu");
  QTest::keyClick(choice, Qt::Key_Home);
  waitFor([&] {
    const Case* row = window->page()->selected();
    return row != nullptr && toString(row->params.at("activation")) == "gelu";
  });
  EXPECT_EQ(choice->currentText(), "gelu");
}

TEST_F(Window, ACloudWithFeaturesKeepsTheChosenOp) {
  Random random(1);
  launchOnSweep(100);
  find<QComboBox>("op")->setCurrentText("knn");
  drop({scratch.write("scene.safetensors", safetensorsFile({{"points", uniform({50, 3}, random)},
                                                            {"features", uniform({50, 8}, random)}}))});
  waitFor([&] { return text("input-facts").starts_with("50 points"); });
  EXPECT_EQ(find<QComboBox>("op")->currentText(), "knn");
}

TEST_F(Window, ACapturedRunShowsItsOwnParametersWithoutItsInput) {
  Random random(1);
  const std::string input = scratch.write(
      "layer.safetensors",
      safetensorsFile(
          {{"x", uniform({1, 50, 8}, random)},
           {"bias", uniform({8}, random)},
           {"precision", Array::of<std::uint8_t>({8}, {'b', 'f', 'l', 'o', 'a', 't', '1', '6'})}}));
  const std::string run = scratch.path("run");
  ASSERT_EQ(kernelscope({"run", "bias_act", "--input", input, "--quick", "--out", run}).code, 0);
  fs::remove(input);
  ASSERT_EQ(kernelscope({"report", run, "--out", scratch.path("a.md")}).code, 0);
  EXPECT_TRUE(mentions(readFile(scratch.path("a.md")), "precision=bfloat16"));
  launch({run});
  waitFor([&] { return rows() > 0; });
  EXPECT_EQ(find<QComboBox>("param-precision")->currentText(), "bfloat16");

  // A new run, on another input, has what the form shows.
  type("param-shrink", "16");
  runToCompletion();
  EXPECT_NE(window->page()->run()->folder, run);
  EXPECT_EQ(toString(window->page()->selected()->params.at("precision")), "bfloat16");
}

TEST_F(Window, APictureIsNeverSavedOverAnOpenInput) {
  const auto pair = scratch.writePair(90, 30, 3);
  launch({pair[0]});
  waitFor([&] { return text("input-facts").starts_with("stereo pair"); });
  ui::Saver::of(window.get()).save(pair[1], [&](const Progress&) { writeAtomically(pair[1], "a picture"); });
  waitFor([&] { return mentions(text("problem"), "never overwritten"); });
  EXPECT_NE(readFile(pair[1]), "a picture");
}

}  // namespace
}  // namespace ks::test
