// The four jobs of the guide, by mouse and keyboard.
#include <qwt_interval.h>
#include <qwt_text.h>

#include <QHeaderView>
#include <QTest>
#include <random>
#include <set>

#include "profiling/trace/nsys.h"
#include "tests/ui/driver.h"
#include "ui/charts/chart.h"
#include "ui/models/text.h"

namespace ks::test {
namespace {

using ui::CaseTable;

class Jobs : public Window {
 protected:
  /// A copy of a run in which `cuda` has run too: it has the answers of `cpu`, and the times that are given.
  std::string asIfFromAServer(const fs::path& folder,
                              const std::function<double(const Case&)>& millisecondsOf) const {
    ks::Run run = ks::Run::load(folder);
    fs::copy(folder, scratch.path("from-the-server"), fs::copy_options::recursive);
    std::string lines;
    for (Case& row : run.cases) {
      if (row.variant == "cuda") {
        row = Case(*sibling(run.cases, row, "cpu"));
        row.variant = "cuda";
        row.device = DeviceId::cuda(0);
        row.ranges.clear();
        for (const auto kind : {Stage::Kind::HostToDevice, Stage::Kind::DeviceToHost})
          row.stages.push_back(
              {Stage::nameOf(kind), Series::of(mode::kWarmPlain, std::vector(9, 0.75)), kind});
      }
      if (row.headline() != nullptr)
        row.timings = {
            Series::of(row.device.isCpu() ? mode::kWall : mode::kCold, std::vector(9, millisecondsOf(row)))};
      lines += dump(toJson(row)) + "\n";
    }
    scratch.write("from-the-server/cases.jsonl", lines);
    return scratch.path("from-the-server");
  }

  /// As Middlebury has them: a wall at disparity 4 and, from x 100 to 149, a board at 24.
  std::string writeMiddleburyFolder() const {
    constexpr std::int64_t kWidth = 201, kHeight = 81;
    const auto texture = [](std::int64_t x, std::int64_t y, bool onBoard) {
      std::seed_seq place{x + 100, y, std::int64_t{onBoard}};
      return static_cast<std::uint8_t>(std::minstd_rand(place)() >> 8U);
    };
    Array left(DType::UInt8, {kHeight, kWidth}), right(DType::UInt8, {kHeight, kWidth});
    std::vector<float> truth;
    for (std::int64_t i = 0; i < kWidth * kHeight; ++i) {
      const auto [y, x] = std::div(i, kWidth);
      const auto isBoard = [](std::int64_t column) { return column >= 100 && column < 150; };
      left.data<std::uint8_t>()[i] = texture(x, y, isBoard(x));
      right.data<std::uint8_t>()[i] = isBoard(x + 24) ? texture(x + 24, y, true) : texture(x + 4, y, false);
      truth.push_back(isBoard(x) ? 24 : 4);
    }
    fs::create_directory(scratch.path("Board"));
    scratch.writePng("Board/im0.png", left);
    scratch.writePng("Board/im1.png", right);
    scratch.write(
        "Board/disp0.pfm",
        "Pf\n201 81\n-1\n" + std::string(reinterpret_cast<const char*>(truth.data()), 4 * truth.size()));
    return scratch.path("Board");
  }
};

TEST_F(Jobs, RunEveryPointOpFindWhereTheGpuWinsAndExportAPdf) {
  launchOnSweep(100);
  press("Ctrl+W");
  drop({scratch.writeSweep("000001.bin", 4096)});
  waitFor([&] { return mentions(text("message"), "000001.bin is ready"); });
  find<QAction>("quick")->trigger();
  click("offer-run-all");
  waitForTheEnd();
  std::set<std::string> ops;
  for (const Case& row : window->page()->run()->cases) {
    if (row.variant == "cpu" && isRight(row.judgement.verdict)) ops.insert(row.op);
  }
  EXPECT_EQ(ops, (std::set<std::string>{"fps", "ball_query", "knn", "group_points", "group_points_backward",
                                        "three_interpolate", "three_interpolate_backward",
                                        "group_channels_first", "group_channels_first_backward",
                                        "interpolate_channels_first", "interpolate_channels_first_backward",
                                        "set_abstraction", "chamfer", "chamfer_backward", "voxelize"}));
  EXPECT_GT(pixelsOfHue(picture("picks-kernel"), 37), 2000);

  click("sweep");
  waitForTheEnd();
  EXPECT_EQ(find<QLineEdit>("param-points")->text(), "64 256 1024 4096");
  for (const Case& row : window->page()->run()->cases) EXPECT_EQ(integerParam(row.params, "samples"), 64);
  EXPECT_TRUE(mentions(text("timing-crossover"), "No GPU ran"));

  drop({asIfFromAServer(window->page()->run()->folder, [](const Case& row) {
    const auto points = static_cast<double>(integerParam(row.params, "points"));
    return row.variant == "cuda" ? 0.5 : points / (row.isReference() ? 10 : 1000);
  })});
  waitFor([&] {
    return mentions(text("timing-crossover"),
                    "The GPU wins from about 500 points, and by 8.2× at 4,096 points");
  });
  EXPECT_TRUE(mentions(text("timing-crossover"), "With transfers, it wins from about 2,000 points"));
  EXPECT_GT(pixelsOfHue(picture("timing-trend"), 164), 300);
  EXPECT_TRUE(exported("report.pdf", [&] { click("export-report"); }).starts_with("%PDF-"));
  EXPECT_TRUE(
      mentions(exported("report.md", [&] { press("Ctrl+E"); }), "The GPU wins from about 500 points"));
}

TEST_F(Jobs, SeeWhyAnOccludedPixelsMatchIsWrong) {
  constexpr int kHatchHue = 309, kTrueMatchHue = 189;
  launchOnSweep(100);
  answerDialog(writeMiddleburyFolder(), [&] { click("open-folder"); });
  waitFor([&] { return text("input-facts").starts_with("stereo pair, 201 × 81"); });
  type("param-disparities", "32");
  click("offer-run");
  waitForTheEnd();

  QWidget* left = find("attention-left");
  const auto placeOf = [&](double x) {
    return QPoint(qRound((x + 0.5) * left->width() / 201), left->height() / 2);
  };
  const auto hatchRound = [&](double x) {
    return pixelsOfHue(picture("attention-left").copy(QRect(placeOf(x) - QPoint(8, 40), QSize(16, 30))),
                       kHatchHue);
  };
  EXPECT_GT(hatchRound(90), 10);
  EXPECT_EQ(hatchRound(60) + hatchRound(120), 0);
  QTest::mouseClick(left, Qt::LeftButton, {}, placeOf(90));
  EXPECT_TRUE(mentions(text("attention-why"),
                       "a nearer surface (disparity 24, against 4) covers its true match at x 86"));
  EXPECT_GT(pixelsOfHue(picture("attention-right").copy(QRect(placeOf(86) - QPoint(12, 12), QSize(24, 24))),
                        kTrueMatchHue),
            30);
  QTest::mouseClick(left, Qt::LeftButton, {}, placeOf(125));
  EXPECT_TRUE(mentions(text("attention-why"), "The match is right"));
}

TEST_F(Jobs, GoToAKernelsFirstErrorFixItAndSeeTheGain) {
  const Edits::value_type slow{
      "static KsStatus launch(const KsCall* call) {",
      "#include <unistd.h>\nstatic KsStatus launch(const KsCall* call) { usleep(20000);"};
  launchOnSweep(600);
  drop({starter(scratch, "fps", "mine.cpp", {slow, {"dx * dx + dy * dy + dz * dz", "dx * dx + dy * dy"}})});
  waitForAnswer("mine is wrong");
  const auto step = window->page()->selected()->judgement.worst.at(0).index;
  press("Ctrl+2");
  press("F8");
  EXPECT_GT(pixelsOfHue(picture("picks-kernel"), 120), 30);
  EXPECT_TRUE(text("picks-step-text").starts_with("pick " + std::to_string(step + 1) + " of"));
  EXPECT_TRUE(find("picks-kernel")
                  ->accessibleDescription()
                  .startsWith(QString("At step %1, mine picks x ").arg(step)));

  starter(scratch, "fps", "mine.cpp", {slow});
  waitForAnswer("In the baseline run it failed");
  EXPECT_EQ(text("picks-step-text"), "pick 150 of 150");
  starter(scratch, "fps", "mine.cpp");
  waitForAnswer("Against the baseline's");
  EXPECT_TRUE(cell("mine", CaseTable::kBaseline).starts_with("faster"));
  press("Ctrl+2");
  EXPECT_TRUE(find<ui::Chart>("timing-bars")->title().text().endsWith("the baseline"));
  EXPECT_GE(find<ui::Chart>("timing-bars")->axisInterval(QwtPlot::xBottom).maxValue(), 20);
}

TEST_F(Jobs, GoFromAServersSlowestRowToItsRange) {
  Argv words{"run",      "fps", "knn",     "--input", scratch.writeSweep("there.bin", 500),
             "--device", "cpu", "--quick", "--out",   scratch.path("made")};
  if (!findNsys().empty()) words.emplace_back("--nsys");
  ASSERT_EQ(kernelscope(words).code, 0);
  fs::remove(scratch.path("there.bin"));
  launch({asIfFromAServer(scratch.path("made"), [](const Case& row) {
    return row.op == "knn" && row.variant == "cpu" ? 900 : 20;
  })});
  waitFor([&] { return rows() == 8; });
  EXPECT_FALSE(find("problem")->isVisible());
  EXPECT_TRUE(mentions(text("input-facts"), "made on there.bin, which is not open here"));

  QTableView* table = window->page()->table();
  const QHeaderView* header = table->horizontalHeader();
  QTest::mouseClick(header->viewport(), Qt::LeftButton, {},
                    {header->sectionViewportPosition(CaseTable::kMedian) + 20, 5});
  table->scrollToTop();
  QTest::mouseClick(table->viewport(), Qt::LeftButton, {}, {20, 8});
  EXPECT_TRUE(mentions(text("answer"), "900 ms"));
  find<QAction>("show-in-trace")->trigger();
  const auto* widget = window->page()->tabs()->findChild<ui::TimelineWidget*>();
  const ui::Timeline& timeline = widget->timeline();
  waitFor([&] { return timeline.selected != kNoEvent; });
  const Event& range = timeline.trace->events[timeline.selected];
  EXPECT_EQ(timeline.trace->labelOf(range), "knn cpu #2");
  EXPECT_GT(timeline.view.xOf(range.end) - timeline.view.xOf(range.start), 0.7 * timeline.view.width);
  EXPECT_GT(pixelsOfHue(widget->viewport()->grab().toImage(), 7), 500);

  press("Ctrl+Down");
  EXPECT_FALSE(mentions(text("answer"), "900 ms"));
  press("Ctrl+L");
  EXPECT_EQ(timeline.trace->labelOf(timeline.trace->events[timeline.selected]), "knn cpu #2");

  press("Ctrl+W");
  EXPECT_TRUE(text("input-facts").starts_with("A street"));
}

}  // namespace
}  // namespace ks::test
