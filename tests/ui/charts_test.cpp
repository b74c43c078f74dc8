#include <QApplication>
#include <QSvgRenderer>
#include <QTest>
#include <QToolTip>
#include <numeric>

#include "tests/support/runs.h"
#include "tests/ui/driver.h"
#include "ui/charts/chart.h"
#include "ui/widgets/theme.h"

namespace ks::test {
namespace {

constexpr int kCudaHue = 164;

class Charts : public Window {
 protected:
  /// Two runs, of which the newer is shown and the older is its baseline.
  void openRuns() {
    std::vector cases{timedCase("cuda-basic", 400), timedCase("cuda", 2), timedCase("<b>mine", 8)};
    for (Case& row : cases) row.roofline = RooflineData{4e9, 1e9, 5e10, 2.5e9};
    launch({writeRun(scratch, "old", {timedCase("cuda", 30)}), writeRun(scratch, "new", cases)});
    waitFor([&] { return find<QComboBox>("baseline")->count() == 3; });
    QTest::keyClick(find("baseline"), Qt::Key_End);
    waitFor([&] { return cell("cuda", ui::CaseTable::kBaseline).starts_with("faster"); });
  }

  QPointF placeIn(const char* chart, double x, double y) const {
    QApplication::processEvents();
    return {find<ui::Chart>(chart)->transform(QwtPlot::xBottom, x),
            find<ui::Chart>(chart)->transform(QwtPlot::yLeft, y)};
  }
  std::string tipAt(const char* chart, double x, double y) const {
    hover(find<ui::Chart>(chart)->canvas(), placeIn(chart, x, y));
    return QToolTip::text().toStdString();
  }
};

TEST_F(Charts, PointsOnALogAxisHaveValuesAndABaselineAndChooseTheirRow) {
  openRuns();
  press("Ctrl+2");
  EXPECT_NEAR(placeIn("timing-bars", 10, 0).x(),
              std::midpoint(placeIn("timing-bars", 1, 0).x(), placeIn("timing-bars", 100, 0).x()), 1);
  for (const char* part : {"median 2.00 ms", "of 41 samples", "baseline 30.0 ms"})
    EXPECT_TRUE(mentions(tipAt("timing-bars", 1.5, 1), part));
  EXPECT_TRUE(mentions(tipAt("timing-bars", 4, 2), "&lt;b&gt;mine"));
  QWidget* canvas = find<ui::Chart>("timing-bars")->canvas();
  const auto inkRound = [&](double x) {
    const QRect square(placeIn("timing-bars", x, 1).toPoint() - QPoint(9, 9), QSize(19, 19));
    return pixelsOfHue(canvas->grab(square).toImage(), kCudaHue);
  };
  EXPECT_GT(inkRound(2), 50);
  EXPECT_EQ(inkRound(8), 0);
  EXPECT_GT(inkRound(30), 10);

  QTest::mouseClick(canvas, Qt::LeftButton, {}, placeIn("timing-bars", 50, 0).toPoint());
  waitFor([&] { return window->page()->selected()->variant == "cuda-basic"; });
  for (const auto key : {Qt::Key_Right, Qt::Key_Right, Qt::Key_Return}) QTest::keyClick(canvas, key);
  waitFor([&] { return window->page()->selected()->variant == "cuda"; });
}

TEST_F(Charts, TheyAreSavedAsSvgAndPng) {
  openRuns();
  press("Ctrl+2");
  waitFor([&] { return find("timing-bars")->width() > 300; });
  const std::string svg = exported("charts.svg", [&] { click("timing-save"); });
  EXPECT_TRUE(QSvgRenderer(QByteArray::fromStdString(svg)).isValid());
  for (const char* part : {"#009e73", "Median and quartiles", "&lt;b&gt;mine"})
    EXPECT_TRUE(mentions(svg, part));
  const std::string png = exported("bars.png", [&] { find("timing-bars")->actions().front()->trigger(); });
  const QImage image = QImage::fromData(QByteArray::fromStdString(png), "PNG");
  EXPECT_GT(image.width(), 2 * find("timing-bars")->width());
  EXPECT_GT(pixelsOfHue(image, kCudaHue), 300);

  answerDialog(scratch.path("bars.gif"), [&] { click("timing-save"); });
  waitFor([&] { return find("problem")->isVisible(); });
  EXPECT_TRUE(mentions(text("problem"), "not as bars.gif"));
}

TEST_F(Charts, TheRooflinePlacesEachCaseUnderItsRoof) {
  openRuns();
  press("Ctrl+5");
  EXPECT_EQ(text("roofline-sentence"),
            "By the textbook algorithm's count, cuda reaches 2 TFLOP/s. That does not say what bounds it.");
  EXPECT_TRUE(mentions(tipAt("roofline", 4, 1e10), "10 GFLOP/s at 4 FLOP/byte"));
  EXPECT_GT(pixelsOfHue(picture("roofline"), kCudaHue), 60);
}

TEST_F(Charts, TheyFollowTheThemeWhichIsRemembered) {
  openRuns();
  press("Ctrl+2");
  const auto paper = [&] {
    ui::waitForPictures(*window);
    return find<ui::Chart>("timing-bars")
        ->canvas()
        ->grab()
        .toImage()
        .pixelColor(placeIn("timing-bars", 200, 1.5).toPoint())
        .value();
  };
  EXPECT_GT(paper(), 220);
  find<QAction>("theme-dark")->trigger();
  EXPECT_LT(paper(), 70);
  const QImage tabs = find("tabs")->grab().toImage();
  EXPECT_LT(tabs.pixelColor(4, tabs.height() / 2).value(), 70) << "muted text must stand out on it";
  launch({scratch.path("new")});
  EXPECT_TRUE(find<QAction>("theme-dark")->isChecked());
  ui::chooseTheme({});
}

}  // namespace
}  // namespace ks::test
