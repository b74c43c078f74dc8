#include <QTest>

#include <set>
#include "tests/ui/driver.h"
#include "ui/models/text.h"
#include "ui/pictures/result_view.h"

namespace ks::test {
namespace {

constexpr int kLookHue = 37;
constexpr int kOnlyKernelHue = 342;
constexpr int kFirstBadHue = 120;

std::string runWithAWrongVariant(const Scratch& scratch, Argv words) {
  words.insert(words.end(), {"--variant", "wrong", "--variant", "cpu", "--device", "cpu", "--quick", "--out",
                             scratch.path("run")});
  EXPECT_EQ(kernelscope(words, {"KERNELSCOPE_WORKER=" + faultyWorker()}).code, 1);
  return scratch.path("run");
}

std::string wrongPicks(const Scratch& scratch) {
  return runWithAWrongVariant(
      scratch, {"run", "fps", "--input", scratch.writeSweep("sweep.bin", 3000), "--set", "samples=100"});
}

TEST_F(Window, WrongPicksAreMarkedAndTheCamerasAreLinked) {
  launch({wrongPicks(scratch)});
  waitFor([&] { return rows() == 3; });
  EXPECT_TRUE(mentions(text("answer"), "wrong is wrong: step 50"));
  EXPECT_GT(pixelsOfHue(picture("picks-kernel"), kOnlyKernelHue), 500);
  EXPECT_EQ(pixelsOfHue(picture("picks-reference"), kOnlyKernelHue), 0);
  EXPECT_GT(pixelsOfHue(picture("picks-difference"), kFirstBadHue), 30);

  clickRow("cpu");
  EXPECT_EQ(pixelsOfHue(picture("picks-kernel"), kOnlyKernelHue), 0);
  const QImage before = picture("picks-kernel");
  QWidget* other = find("picks-reference");
  QTest::mousePress(other, Qt::LeftButton, {}, {50, 50});
  QTest::mouseMove(other, {150, 90});
  QTest::mouseRelease(other, Qt::LeftButton, {}, {150, 90});
  EXPECT_NE(picture("picks-kernel"), before);
  QTest::mouseDClick(other, Qt::LeftButton);
  EXPECT_EQ(picture("picks-kernel"), before);
}

TEST_F(Window, AClickedPixelShowsWhereItLooks) {
  launch({scratch.writeSweep("sweep.bin", 100)});
  const auto files = scratch.writePair(201, 41, 12);
  drop({files[1], files[2], files[0]});
  waitFor([&] { return text("input-facts").starts_with("stereo pair"); });
  runToCompletion();
  EXPECT_TRUE(mentions(cell("cpu", ui::CaseTable::kMetrics), "bad2 0.0"));

  const QImage before = picture("attention-right");
  QWidget* left = find("attention-left");
  QTest::mouseClick(left, Qt::LeftButton, {}, {left->width() / 2, left->height() / 2});
  EXPECT_TRUE(mentions(text("attention-looks"), "Pixel (100, 20) looks at x 88 (87.7%) on level 0"));
  EXPECT_TRUE(mentions(text("attention-values"), "ground truth 12.00"));
  const QImage after = picture("attention-right");
  const QRect roundTheMatch(after.width() * 177 / 402 - 16, after.height() / 2 - 16, 32, 32);
  EXPECT_GT(pixelsOfHue(after.copy(roundTheMatch), kLookHue),
            pixelsOfHue(before.copy(roundTheMatch), kLookHue) + 60);
  for (const char* bar : {"attention-received-colour-bar", "attention-reference-colour-bar",
                          "attention-kernel-colour-bar", "attention-difference-colour-bar"}) {
    EXPECT_TRUE(find(bar)->isVisible()) << bar;
  }
  QTest::keyClick(find("attention-level"), Qt::Key_Up);
  EXPECT_TRUE(mentions(text("attention-looks"), "x 88 (11.0%) on level 1"));
  EXPECT_NE(picture("attention-right"), after);
}

TEST_F(Window, TheDifferenceIsBrightWhereTheKernelIsWrong) {
  const auto files = scratch.writePair(200, 100, 5);
  launch(
      {runWithAWrongVariant(scratch, {"run", "ms_deform_attn", "--input", files[0], "--right", files[1]})});
  waitFor([&] { return rows() == 3; });
  find<QComboBox>("attention-quantity")->setCurrentIndex(1);
  QApplication::processEvents();
  const QImage difference = picture("attention-difference");
  const auto brightness = [&](int rowsBelowTheMiddle) {
    int sum = 0;
    for (int x = 0; x < 40; ++x)
      sum += difference.pixelColor(difference.width() / 2 + x, difference.height() / 2 + rowsBelowTheMiddle)
                 .value();
    return sum / 40;
  };
  EXPECT_LT(brightness(-30), 30);
  EXPECT_GT(brightness(30), 120);

  const std::string worst = text("attention-values");
  QTest::mouseClick(find("attention-left"), Qt::LeftButton, {}, {1, 1});
  EXPECT_NE(text("attention-values"), worst);
  QTest::mouseClick(find("attention-worst"), Qt::LeftButton);
  EXPECT_EQ(text("attention-values"), worst);
}

TEST_F(Window, ADamagedArrayCostsOnlyThePicture) {
  const auto folder = wrongPicks(scratch);
  fs::resize_file(fs::path(folder) / ks::Run::load(folder).cases[0].view.at("cloud"), 200);
  launch({folder});
  waitFor([&] { return rows() == 3; });
  EXPECT_TRUE(mentions(text("no-picture"), "cloud-"));
}

TEST(PictureKinds, EachHasAWidgetOfItsOwn) {
  std::set<std::string> classes;
  for (const PictureKind* kind : pictureKinds()) {
    const std::unique_ptr<ui::ResultView> view(ui::makeResultView(*kind));
    classes.insert(view->metaObject()->className());
  }
  EXPECT_EQ(classes.size(), pictureKinds().size());
}

TEST(Screenshot, NeedsNoDisplayAndSaysWhenThereIsNoOpenGl) {
  const Scratch scratch;
  const Argv words{"screenshot", wrongPicks(scratch), "--out", scratch.path("shot.png"),
                   "--size",     "1300x800",          "--json"};
  const Finished blind = kernelscope(
      words, {"__EGL_VENDOR_LIBRARY_FILENAMES=/nonexistent", "VTK_DEFAULT_OPENGL_WINDOW=vtkEGLRenderWindow"});
  EXPECT_EQ(blind.code, 3);
  EXPECT_TRUE(mentions(blind.err, "OpenGL"));

  const Finished finished = kernelscope(words);
  ASSERT_EQ(finished.code, 0) << finished.err;
  EXPECT_EQ(finished.json()["width"], 1300);
  const QImage image(ui::qt(scratch.path("shot.png")));
  EXPECT_EQ(image.size(), QSize(1300, 800));
  EXPECT_GT(pixelsOfHue(image, kOnlyKernelHue), 500);
}

}  // namespace
}  // namespace ks::test
