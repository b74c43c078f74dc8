#include <qwt_plot.h>
#include <qwt_plot_curve.h>
#include <qwt_text.h>

#include <QPushButton>
#include <QSpinBox>
#include <QTest>

#include "tests/support/captured.h"
#include "tests/ui/driver.h"

namespace ks::test {
namespace {

std::string runOf(const Scratch& scratch, Argv words, int code = 0) {
  words.insert(words.begin(), "run");
  words.insert(words.end(), {"--variant", "cpu", "--device", "cpu", "--quick", "--out", scratch.path("run")});
  const Finished finished = kernelscope(words, {"KERNELSCOPE_WORKER=" + faultyWorker()});
  EXPECT_EQ(finished.code, code) << finished.err;
  return scratch.path("run");
}

std::string runOnAWall(const Scratch& scratch, Argv words, int code = 0) {
  const auto files = scratch.writePair(201, 101, 12);
  words.insert(words.end(),
               {"--input", files[0], "--right", files[1], "--truth", files[2], "--truth-scale", "4"});
  return runOf(scratch, words, code);
}

QList<QPointF> curveOf(const QwtPlot& chart, const QString& title) {
  QList<QPointF> points;
  for (const auto* item : chart.itemList(QwtPlotItem::Rtti_PlotCurve)) {
    const auto* curve = static_cast<const QwtPlotCurve*>(item);
    for (std::size_t i = 0; i < curve->dataSize() && curve->title().text() == title; ++i)
      points << curve->sample(static_cast<int>(i));
  }
  return points;
}

TEST_F(Window, CorrelationShowsValuesUnderTheCursorAndAClickedPixelsCurve) {
  launch({runOnAWall(scratch, {"correlation"})});
  waitFor([&] { return rows() == 2; });
  QWidget* view = find("maps-kernel");
  hover(view, QRectF(view->rect()).center());
  EXPECT_TRUE(mentions(text("maps-values"), "(100, 50): reference 12, kernel 12"));
  QTest::mouseClick(view, Qt::LeftButton, {}, {view->width() / 2, view->height() / 2});
  const auto* chart = find<QwtPlot>("maps-chart");
  EXPECT_EQ(chart->title().text(), "Matching curve of (100, 50)");
  const auto curve = curveOf(*chart, "cpu");
  ASSERT_FALSE(curve.empty());
  EXPECT_EQ(std::ranges::max(curve, {}, &QPointF::y).x(), 12);
  EXPECT_EQ(curveOf(*chart, "ground truth").value(0).x(), 12);
  find<QComboBox>("maps-quantity")->setCurrentText("Error against the ground truth");
  EXPECT_TRUE(mentions(text("maps-values"), "reference 0, kernel 0"));
}

TEST_F(Window, AWrongKernelOpensAtItsWorstErrorAndTheButtonGoesBack) {
  launch({runOnAWall(scratch, {"bias_act", "--variant", "wrong"}, 1)});
  waitFor([&] { return rows() == 3; });
  EXPECT_TRUE(mentions(text("maps-values"), "Worst, at (40, 30): 777"));
  const auto errors = curveOf(*find<QwtPlot>("maps-chart"), "wrong");
  ASSERT_FALSE(errors.empty());
  EXPECT_GT(std::ranges::max(errors, {}, &QPointF::y).y(), 500);
  QWidget* view = find("maps-difference");
  QTest::mouseDClick(view, Qt::LeftButton);
  hover(view, QRectF(view->rect()).center());
  EXPECT_TRUE(mentions(text("maps-values"), "(100, 50)"));
  QTest::mouseClick(find("maps-worst"), Qt::LeftButton);
  hover(view, QRectF(view->rect()).center());
  EXPECT_TRUE(mentions(text("maps-values"), "(40, 30)"));
  const QImage difference = picture("maps-difference");
  EXPECT_GT(difference.pixelColor(difference.rect().center()).value(), 200);

  const int chartHeight = find("maps-chart")->height();
  clickRow("reference");
  waitFor([&] { return !view->isVisible(); });
  EXPECT_EQ(find("maps-kernel")->accessibleName(), "Kernel: reference, no difference");
  EXPECT_GT(find("maps-chart")->height(), 3 * chartHeight / 2);
}

TEST_F(Window, CapturedGradientsAreShownByHeadAndLevel) {
  Random random(2);
  Arrays tensors = capturedAttention();
  tensors["gradient"] = uniform({1, 120, 8}, random);
  launch({runOf(scratch, {"ms_deform_attn_backward", "--input",
                          scratch.write("layer.safetensors", safetensorsFile(tensors))})});
  waitFor([&] { return rows() == 2; });
  find<QComboBox>("maps-quantity")->setCurrentText("Gradient of the weights");
  EXPECT_EQ(find<QSpinBox>("maps-layer")->text(), "head 0");
  for (const char* picker : {"maps-layer", "maps-level"}) {
    const QImage before = picture("maps-kernel");
    EXPECT_EQ(find<QSpinBox>(picker)->maximum(), 1);
    QTest::keyClick(find(picker), Qt::Key_Up);
    EXPECT_NE(picture("maps-kernel"), before) << picker;
  }
}

TEST_F(Window, ADamagedMapCostsOnlyThePicture) {
  const auto folder = runOnAWall(scratch, {"downsample"});
  const ks::Run run = ks::Run::load(folder);
  fs::copy_file(fs::path(folder) / run.cases[1].view.at("frame"),
                fs::path(folder) / run.cases[1].view.at("layout"), fs::copy_options::overwrite_existing);
  launch({folder});
  waitFor([&] { return rows() == 2; });
  EXPECT_TRUE(mentions(text("no-picture"), "does not fit the run"));
}

TEST_F(Window, OneButtonTurnsAPairIntoACloudThatThePointOpsRunOn) {
  const auto files = scratch.writePair(60, 20, 5);
  launch({files[0], files[1], files[2]});
  waitFor([&] { return text("input-facts").starts_with("stereo pair"); });
  QTest::mouseClick(find("to-cloud"), Qt::LeftButton);
  waitFor([&] { return text("input-facts").starts_with("1200 points"); });
  EXPECT_EQ(find<QComboBox>("op")->currentText(), "fps");
  runToCompletion();
  EXPECT_TRUE(mentions(text("answer"), "identical"));
}

}  // namespace
}  // namespace ks::test
