#include "ui/window/screenshot.h"

#include <fmt/format.h>

#include <QApplication>
#include <QRegularExpression>
#include <QSaveFile>
#include <QThread>

#include "kernels/core/error.h"
#include "profiling/analysis/answer.h"
#include "profiling/report/destination.h"
#include "profiling/supervisor/results.h"
#include "ui/models/text.h"
#include "ui/widgets/scene_widget.h"
#include "ui/window/main_window.h"

namespace ks::ui {
namespace {

QSize parseSize(const QString& text) {
  const auto match = QRegularExpression("^(\\d{3,4})x(\\d{3,4})$").match(text);
  if (!match.hasMatch())
    throw InputError(fmt::format("--size must be like 1440x900, not '{}'", text.toStdString()));
  return {match.captured(1).toInt(), match.captured(2).toInt()};
}

void choose(RunPage& page, const ScreenshotOptions& options) {
  if (!options.row.isEmpty()) {
    bool isNumber = false;
    const std::size_t row = options.row.toUInt(&isNumber);
    if (!isNumber || row >= page.run()->cases.size()) {
      throw InputError(fmt::format("--case is '{}', but the run has {} cases, counted from 0",
                                   options.row.toStdString(), page.run()->cases.size()));
    }
    page.table()->selectCase(static_cast<int>(row));
  }
  if (!options.tab.isEmpty()) {
    const auto tab =
        QStringList{"result", "timing", "trace", "evidence", "roofline", "counters", "source"}.indexOf(
            options.tab);
    if (tab < 0)
      throw InputError(
          fmt::format("--tab must be result, timing, trace, evidence, roofline, counters or source, not '{}'",
                      options.tab.toStdString()));
    page.tabs()->setCurrentIndex(static_cast<int>(tab));
  }
}

}  // namespace

QSize saveScreenshot(const std::filesystem::path& folder, const ScreenshotOptions& options) {
  if (!options.file.endsWith(".png", Qt::CaseInsensitive))
    throw InputError("--out must name a .png file, not '" + options.file.toStdString() + "'");
  requireExportable(toPath(options.file), folder);
  MainWindow window;
  if (!options.size.isEmpty()) window.resize(parseSize(options.size));
  window.resetLayout();
  if (const OpenTarget item = classifyPaths({folder}, {}).at(0); item.isTrace) {
    window.flow().showTrace(folder);
  } else {
    const auto run = std::make_shared<const Run>(loadResults(folder));
    window.flow().recoverSettings(*run);
    window.flow().showRun(run);
    choose(*window.page(), options);
  }
  // No worker is asked for this machine's devices.
  const Case* row = window.page()->selected();
  window.findChild<DeviceBox*>()->setPlaceholderText(
      row != nullptr ? qt(toString(row->device) + "  " + window.page()->run()->manifest.nameOf(row->device))
                     : QString());
  window.show();
  for (const auto* view : window.findChildren<TraceView*>()) {
    for (; view->busy(); QThread::msleep(2)) QApplication::processEvents();
    if (!view->failure().isEmpty()) throw InputError(view->failure().toStdString());
  }
  // A timeline draws a few of its labels each time.
  for (int round = 0; round < 20; ++round) QApplication::processEvents();
  waitForPictures(window);
  const QPixmap picture = window.grab();
  for (const auto* view : window.findChildren<SceneWidget*>()) {
    if (!view->failure().isEmpty()) throw MachineError(view->failure().toStdString());
  }

  QSaveFile file(options.file);
  if (!file.open(QIODevice::WriteOnly) || !picture.save(&file, "PNG") || !file.commit()) {
    throw InputError(
        fmt::format("cannot write {}: {}", options.file.toStdString(), file.errorString().toStdString()));
  }
  return picture.size();
}

}  // namespace ks::ui
