#include "tests/ui/driver.h"

#include <QApplication>
#include <QClipboard>
#include <QDropEvent>
#include <QFileDialog>
#include <QMimeData>
#include <QTest>

#include "ui/models/settings.h"
#include "ui/models/text.h"

namespace ks::test {

void Window::launch(const Argv& paths, bool faulty) {
  qputenv("KERNELSCOPE_RUNS", scratch.path("runs").c_str());
  qputenv("KERNELSCOPE_WORKER", (faulty ? faultyWorker() : builtProgram("kernelscope-worker")).c_str());
  qputenv("KERNELSCOPE_CACHE", scratch.path("cache").c_str());
  qputenv("XDG_CONFIG_HOME", scratch.path("config").c_str());
  QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, ui::qt(scratch.path("config")));
  qputenv("CUDA_VISIBLE_DEVICES", "-1");
  if (window) window->close();
  window = nullptr;
  window = std::make_unique<ui::MainWindow>();
  const auto check = [&](QAbstractItemModel* model) {
    new QAbstractItemModelTester(model, QAbstractItemModelTester::FailureReportingMode::Fatal, model);
  };
  for (auto* model : window->findChildren<QAbstractTableModel*>()) {
    if (qobject_cast<ui::CaseTable*>(model) != nullptr || qobject_cast<ui::TraceTable*>(model) != nullptr)
      check(model);
  }
  check(window->page()->table()->model());
  check(find<QListView>("recent")->model());
  window->resetLayout();
  if (ui::remembered().contains("layout")) window->restoreLayout();
  window->show();
  ASSERT_TRUE(QTest::qWaitForWindowActive(window.get()));
  window->flow().begin({paths.begin(), paths.end()}, {});
  waitFor([&] { return find<QComboBox>("device")->count() > 0; });
}

void Window::launchOnSweep(int points, const Argv& more) {
  Argv paths{scratch.writeSweep("sweep.bin", points)};
  paths.insert(paths.end(), more.begin(), more.end());
  launch(paths);
  waitFor([&] { return text("input-facts").starts_with(std::to_string(points) + " points"); });
}

void Window::waitFor(const std::function<bool()>& condition) const {
  if (!QTest::qWaitFor(condition, 120'000))
    throw std::runtime_error("the window never got there. It says: " + text("answer") + " " +
                             text("problem"));
  ui::waitForPictures(*window);
}

QImage Window::picture(const char* name) const {
  ui::waitForPictures(*window);
  return find(name)->grab().toImage();
}

void Window::click(const char* name) const {
  ASSERT_TRUE(find(name)->isVisible() && find(name)->isEnabled()) << name;
  QTest::mouseClick(find(name), Qt::LeftButton);
}

void Window::press(const char* keys) const {
  window->activateWindow();
  ASSERT_TRUE(QTest::qWaitForWindowActive(window.get()));
  QTest::keySequence(window->focusWidget() != nullptr ? window->focusWidget() : window.get(),
                     QKeySequence(keys));
}

void Window::answerDialog(const std::string& file, const std::function<void()>& open) const {
  QTimer answering;
  QObject::connect(&answering, &QTimer::timeout, [&] {
    const auto* dialog = window->findChild<QFileDialog*>();
    if (dialog == nullptr) return;
    answering.stop();
    auto* field = dialog->findChild<QLineEdit*>("fileNameEdit");
    field->setText(ui::qt(file));
    QTest::keyClick(field, Qt::Key_Return);
  });
  answering.start(0);
  open();
  ASSERT_FALSE(answering.isActive()) << "no dialog came up";
}

std::string Window::exported(const std::string& name, const std::function<void()>& open) const {
  answerDialog(scratch.path(name), open);
  waitFor([&] { return text("status").starts_with("Exported " + scratch.path(name)); });
  return readFile(text("status").substr(std::string_view("Exported ").size()));
}

void Window::drop(const Argv& paths) const {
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

void Window::runToCompletion() const {
  pressRun();
  waitForTheEnd();
}

void Window::waitForTheEnd() const {
  waitFor([&] { return find("run")->isEnabled() && !find("stop")->isEnabled(); });
}

void Window::waitForAnswer(const std::string& part) const {
  waitFor([&] { return mentions(text("answer"), part) && find("run")->isEnabled(); });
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
  ui::waitForPictures(*window);
}

std::string Window::cell(const std::string& variant, int column) const {
  return indexOf(variant, column).data().toString().toStdString();
}

void hover(QWidget* widget, QPointF position) {
  QMouseEvent move(QEvent::MouseMove, position, widget->mapToGlobal(position), Qt::NoButton, Qt::NoButton,
                   {});
  QApplication::sendEvent(widget, &move);
}

std::string clipboard() { return QApplication::clipboard()->text().toStdString(); }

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
