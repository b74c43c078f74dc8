#include "tests/ui/driver.h"

#include <QApplication>
#include <QDropEvent>
#include <QMimeData>
#include <QTest>

#include "ui/models/text.h"

namespace ks::test {

void Window::launch(const Words& paths, bool faulty) {
  qputenv("KERNELSCOPE_RUNS", scratch.path("runs").c_str());
  qputenv("KERNELSCOPE_WORKER", (faulty ? faultyWorker() : builtProgram("kernelscope-worker")).c_str());
  qputenv("KERNELSCOPE_CACHE", scratch.path("cache").c_str());
  qputenv("XDG_CONFIG_HOME", scratch.path("config").c_str());
  qputenv("CUDA_VISIBLE_DEVICES", "-1");
  window = std::make_unique<ui::MainWindow>();
  new QAbstractItemModelTester(window->page()->table()->model(),
                               QAbstractItemModelTester::FailureReportingMode::Fatal, window.get());
  window->show();
  window->begin({paths.begin(), paths.end()});
  waitFor([&] { return find<QComboBox>("device")->count() > 0; });
}

void Window::waitFor(const std::function<bool()>& condition) {
  if (!QTest::qWaitFor(condition, 120'000)) throw std::runtime_error("the window never got there");
}

void Window::drop(const Words& paths) const {
  QList<QUrl> urls;
  for (const auto& path : paths) urls << QUrl::fromLocalFile(ui::qt(path));
  QMimeData data;
  data.setUrls(urls);
  QDragEnterEvent enter({400, 300}, Qt::CopyAction, &data, Qt::LeftButton, Qt::NoModifier);
  QApplication::sendEvent(window.get(), &enter);
  ASSERT_TRUE(enter.isAccepted());
  QDropEvent release({400, 300}, Qt::CopyAction, &data, Qt::LeftButton, Qt::NoModifier);
  QApplication::sendEvent(window.get(), &release);
}

void Window::type(const char* field, const QString& keys) const {
  QTest::keyClick(find(field), Qt::Key_A, Qt::ControlModifier);
  QTest::keyClicks(find(field), keys);
}

void Window::pressRun() const {
  QTest::mouseClick(find("run"), Qt::LeftButton);
  ASSERT_TRUE(find("stop")->isEnabled());
}

void Window::runToTheEnd() const {
  pressRun();
  waitFor([&] { return find("run")->isEnabled(); });
  QApplication::processEvents();
}

QModelIndex Window::indexOf(const std::string& variant, int column) const {
  const auto* model = window->page()->table()->model();
  for (int row = 0; row < rows(); ++row) {
    if (model->index(row, ui::CaseTable::kVariant).data() == ui::qt(variant))
      return model->index(row, column);
  }
  throw std::runtime_error("the table has no row of " + variant);
}

void Window::clickRow(const std::string& variant) const {
  QTableView* table = window->page()->table();
  const QModelIndex index = indexOf(variant, ui::CaseTable::kVariant);
  table->scrollTo(index);
  QTest::mouseClick(table->viewport(), Qt::LeftButton, {}, table->visualRect(index).center());
  QApplication::processEvents();
}

std::string Window::cell(const std::string& variant, int column) const {
  return indexOf(variant, column).data().toString().toStdString();
}

int pixelsOfHue(const QImage& image, int hue) {
  int count = 0;
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) {
      const QColor colour = image.pixelColor(x, y);
      if (std::abs(colour.hsvHue() - hue) < 8 && colour.hsvSaturation() > 150 && colour.value() > 140)
        ++count;
    }
  }
  return count;
}

}  // namespace ks::test
