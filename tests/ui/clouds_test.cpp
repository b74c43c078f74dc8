// The controls of a cloud.
#include <QTest>

#include "tests/ui/driver.h"
#include "ui/models/text.h"

namespace ks::test {
namespace {

int litPixels(const QImage& image) {
  int count = 0;
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) count += image.pixelColor(x, y).value() > 60 ? 1 : 0;
  }
  return count;
}

class Clouds : public Window {
 protected:
  /// A square of 21 x 21 points far from the origin, with one point 3 above its middle.
  void openSquare() {
    std::string cloud = "500000 4000000 103\n";
    for (int i = 0; i < 21 * 21; ++i)
      cloud.append(std::to_string(499'990 + i % 21))
          .append(" ")
          .append(std::to_string(3'999'990 + i / 21))
          .append(" 100\n");
    launch({scratch.write("square.xyz", cloud)});
    waitFor([&] { return text("input-facts").starts_with("442 points"); });
  }
  ui::SceneWidget* view() const { return find<ui::SceneWidget>("input-cloud"); }
};

TEST_F(Clouds, AClickPicksTheForemostPointAndGivesTheFilesCoordinates) {
  openSquare();
  press("Alt+2");
  QTest::mouseClick(view(), Qt::LeftButton);
  ui::waitForPictures(*window);
  EXPECT_EQ(view()->accessibleDescription(), "x 500000,  y 4000000,  z 103");
  press("Alt+7");
  QTest::keyClick(view(), Qt::Key_Return);
  ui::waitForPictures(*window);
  EXPECT_EQ(view()->accessibleDescription(), "x 500000,  y 4000000,  z 100");
  QTest::mouseClick(view(), Qt::LeftButton, {}, {2, 2});
  ui::waitForPictures(*window);
  EXPECT_EQ(view()->accessibleDescription(), "");
}

TEST_F(Clouds, TheLookCanBeChangedAndIsRemembered) {
  openSquare();
  const auto corner = [&] {
    return litPixels(picture("input-cloud").copy(0, view()->height() - 70, 70, 70));
  };
  EXPECT_GT(corner(), 50);
  find<QAction>("input-tools-axes")->trigger();
  EXPECT_EQ(corner(), 0);

  const QImage shaded = picture("input-cloud");
  find<QAction>("input-tools-shading")->trigger();
  const QImage flat = picture("input-cloud");
  const auto lightest = [](const QImage& image, bool upper) {
    int most = 0;
    for (int y = upper ? 0 : image.height() * 2 / 3; y < (upper ? image.height() * 2 / 5 : image.height());
         ++y) {
      for (int x = 0; x < image.width() * 2 / 5; ++x) most = std::max(most, image.pixelColor(x, y).value());
    }
    return most;
  };
  EXPECT_EQ(lightest(flat, true), lightest(flat, false));
  EXPECT_LT(lightest(shaded, true), lightest(shaded, false) - 20);

  QTest::keyClick(find("input-point-size"), Qt::Key_End);
  const int large = litPixels(picture("input-cloud"));
  EXPECT_GT(large, 8 * litPixels(flat));
  openSquare();
  EXPECT_GT(litPixels(picture("input-cloud")), 4 * litPixels(flat));
  EXPECT_FALSE(find<QAction>("input-tools-shading")->isChecked());
}

TEST_F(Clouds, TheKeysMoveItAndItsPictureIsSaved) {
  openSquare();
  QTest::keyClick(view(), Qt::Key_Home);
  const QImage fitted = picture("input-cloud");
  for (const auto key : {Qt::Key_Left, Qt::Key_Plus}) {
    QTest::keyClick(view(), key);
    EXPECT_NE(picture("input-cloud"), fitted);
    press("Ctrl+0");
    EXPECT_EQ(picture("input-cloud"), fitted);
  }
  const QImage saved =
      QImage::fromData(QByteArray::fromStdString(exported("cloud", [&] { press("Ctrl+S"); })), "PNG");
  EXPECT_GT(saved.height(), view()->height());
  EXPECT_GT(pixelsOfHue(saved.copy(0, 40, saved.width(), saved.height()), 54), 4);
}

TEST_F(Clouds, ADragDrawsAnEvenShareOfALargeCloudAndRestDrawsAll) {
  constexpr int kPoints = 1'100'000;
  launchOnSweep(kPoints);
  EXPECT_EQ(view()->pointsDrawn(), kPoints);
  QTest::mousePress(view(), Qt::LeftButton, {}, {50, 50});
  QTest::mouseMove(view(), {90, 60});
  const int thin = litPixels(picture("input-cloud"));
  EXPECT_LE(view()->pointsDrawn(), ui::CloudScene::kPointsAtOnce);
  QTest::mouseRelease(view(), Qt::LeftButton, {}, {90, 60});
  const int whole = litPixels(picture("input-cloud"));
  EXPECT_EQ(view()->pointsDrawn(), kPoints);
  EXPECT_GT(whole, thin);
  EXPECT_GT(thin, whole / 4);
}

TEST_F(Clouds, WithoutOpenGlItSaysSoAndAllElseWorks) {
  // In a process of its own, since the choice of a driver is made once.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto check = [&] {
    qputenv("__EGL_VENDOR_LIBRARY_FILENAMES", "/nonexistent");
    qputenv("VTK_DEFAULT_OPENGL_WINDOW", "vtkEGLRenderWindow");
    launchOnSweep(300);
    runToCompletion();
    EXPECT_TRUE(mentions(find<ui::SceneWidget>("picks-kernel")->failure().toStdString(), "OpenGL"));
    EXPECT_EQ(cell("cpu", ui::CaseTable::kVerdict), "identical");
    press("Ctrl+2");
    EXPECT_GT(pixelsOfHue(picture("timing-bars"), 41), 100);
    press("Ctrl+3");
    waitFor([&] {
      return window->page()->tabs()->findChild<ui::TimelineWidget*>()->timeline().selected != kNoEvent;
    });
    window = nullptr;
    fs::remove_all(scratch.path(""));
    std::_Exit(HasFailure() ? 1 : 0);
  };
  EXPECT_EXIT(check(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace ks::test
