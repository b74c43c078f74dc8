#include <qwt_plot.h>
#include <qwt_plot_curve.h>
#include <qwt_text.h>

#include <QPushButton>
#include <QSlider>
#include <QSpinBox>
#include <QTabWidget>
#include <QTest>

#include "tests/ui/driver.h"

namespace ks::test {
namespace {

constexpr int kOrangeHue = 37;
constexpr int kOnlyKernelHue = 342;
constexpr int kOnlyReferenceHue = 201;

class PointPictures : public Window {
 protected:
  /// Opens a run on a flat grid of 41 x 41 points, a unit apart, whose first is the middle one.
  void openRun(Argv words, int expectedRows, int code = 0) {
    std::string grid = "0 0 0\n";
    for (int i = 0; i < 41 * 41; ++i) {
      if (i != 840)
        grid.append(std::to_string(i % 41 - 20))
            .append(" ")
            .append(std::to_string(i / 41 - 20))
            .append(" 0\n");
    }
    words.insert(words.begin(), "run");
    words.insert(words.end(), {"--input", scratch.write("grid.xyz", grid), "--variant", "cpu", "--device",
                               "cpu", "--quick", "--out", scratch.path("run")});
    // On a busy machine, threads that wait for each other can put a call over the time budget, and then its
    // stages are not timed.
    const Finished finished =
        kernelscope(words, {"KERNELSCOPE_WORKER=" + faultyWorker(), "OMP_NUM_THREADS=1"});
    ASSERT_EQ(finished.code, code) << finished.err;
    launch({scratch.path("run")});
    waitFor([&] { return rows() == expectedRows; });
  }

  void showTimings() const {
    window->page()->findChild<QTabWidget*>()->setCurrentIndex(1);
    QApplication::processEvents();
  }
};

TEST_F(PointPictures, TheSliderReplaysThePicks) {
  openRun({"fps", "--set", "samples=200"}, 2);
  const QImage whole = picture("picks-kernel");
  auto* slider = find<QSlider>("picks-step");
  QTest::keyClick(slider, Qt::Key_Home);
  for (int i = 0; i < 4; ++i) QTest::keyClick(slider, Qt::Key_Right);
  EXPECT_EQ(text("picks-step-text"), "pick 5 of 200");
  const int early = pixelsOfHue(picture("picks-kernel"), kOrangeHue);
  EXPECT_GT(early, 20);
  EXPECT_LT(early, pixelsOfHue(whole, kOrangeHue) / 10);

  QTest::mouseClick(find("picks-replay"), Qt::LeftButton);
  waitFor([&] { return !find<QPushButton>("picks-replay")->isChecked(); });
  EXPECT_EQ(text("picks-step-text"), "pick 200 of 200");
  EXPECT_EQ(pixelsOfHue(picture("picks-kernel"), kOrangeHue), pixelsOfHue(whole, kOrangeHue));
}

TEST_F(PointPictures, AClickedCentreShowsItsBallAndNeighbours) {
  openRun({"ball_query", "--set", "samples=9", "--set", "radius=1.5"}, 2);
  auto* chosen = find<QSpinBox>("neighbours-chosen");
  chosen->setValue(1);  // a corner
  EXPECT_TRUE(mentions(text("neighbours-details"), "neighbours 4  ·  radius 1.5  ·  points 1, 2, 42, 43"));
  const int atTheCorner = pixelsOfHue(picture("neighbours-close-up"), kOrangeHue);

  QWidget* view = find("neighbours-kernel");
  QTest::mouseClick(view, Qt::LeftButton, {}, view->rect().center() + QPoint(5, -4));
  EXPECT_EQ(chosen->value(), 0);
  EXPECT_TRUE(mentions(text("neighbours-details"), "neighbours 9"));
  EXPECT_GT(pixelsOfHue(picture("neighbours-close-up"), kOrangeHue), 2 * atTheCorner);
  EXPECT_GT(atTheCorner, 30);

  auto* quantity = find<QComboBox>("neighbours-quantity");
  EXPECT_EQ(quantity->currentText(), "Centres by neighbours");
  const int byCount = pixelsOfHue(picture("neighbours-kernel"), kOrangeHue);
  QTest::keyClick(quantity, Qt::Key_Down);
  EXPECT_GT(pixelsOfHue(picture("neighbours-kernel"), kOrangeHue), byCount + 50);
}

TEST_F(PointPictures, AWrongBallIsChosenAndItsMissingNeighboursMarked) {
  openRun({"ball_query", "--set", "samples=9", "--set", "radius=1.5", "--variant", "wrong"}, 3, 1);
  EXPECT_TRUE(mentions(text("answer"), "passes over point"));
  EXPECT_TRUE(mentions(text("neighbours-legend"), "4 only in the reference"));
  EXPECT_TRUE(mentions(text("neighbours-details"), "neighbours 5, not 9"));
  EXPECT_GT(pixelsOfHue(picture("neighbours-close-up"), kOnlyReferenceHue), 100);
  EXPECT_GT(pixelsOfHue(picture("neighbours-kernel"), kOnlyKernelHue), 50);

  auto* chosen = find<QSpinBox>("neighbours-chosen");
  const int wrong = chosen->value();
  chosen->setValue(wrong + 1);
  click("neighbours-error");
  EXPECT_EQ(chosen->value(), wrong);
  const QImage view = picture("neighbours-kernel");
  EXPECT_GT(view.pixelColor(view.rect().center()).lightness(), 200);
}

TEST_F(PointPictures, EveryOpHasAPicture) {
  const Argv ops{"knn",
                 "group_points",
                 "group_points_backward",
                 "three_interpolate",
                 "three_interpolate_backward",
                 "group_channels_first",
                 "group_channels_first_backward",
                 "interpolate_channels_first",
                 "interpolate_channels_first_backward",
                 "chamfer",
                 "chamfer_backward",
                 "voxelize",
                 "set_abstraction"};
  openRun(ops, 2 * static_cast<int>(ops.size()));
  for (int row = 1; row < rows(); row += 2) {
    window->page()->table()->selectRow(row);
    ui::waitForPictures(*window);
    EXPECT_TRUE(find("neighbours-kernel")->isVisible()) << ops.at(row / 2) << ": " << text("no-picture");
    EXPECT_NE(text("neighbours-details"), "");
  }
  showTimings();
  waitFor([&] { return find("timing-stages")->isVisible(); });
}

TEST_F(PointPictures, EachSweptParameterIsChartedThoughDefaultsFollowIt) {
  openRun({"ball_query", "--sweep", "points=200,400,800", "--sweep", "radius=1,2"}, 12);
  showTimings();
  auto* chart = find<QwtPlot>("timing-trend");
  const auto pointsOfACurve = [&] {
    return static_cast<const QwtPlotCurve*>(chart->itemList(QwtPlotItem::Rtti_PlotCurve).at(0))->dataSize();
  };
  EXPECT_EQ(chart->title().text(), "Time against points");
  EXPECT_EQ(pointsOfACurve(), 3U);
  QTest::keyClick(find("timing-axis"), Qt::Key_Down);
  EXPECT_EQ(chart->title().text(), "Time against radius");
  EXPECT_EQ(pointsOfACurve(), 2U);
}

}  // namespace
}  // namespace ks::test
