#include <fmt/format.h>

#include <QApplication>
#include <QCommandLineParser>
#include <QFileInfo>
#include <QLoggingCategory>
#include <QSettings>
#include <algorithm>

#include <nlohmann/json.hpp>
#include "app/display.h"
#include "app/exit_code.h"
#include "profiling/base/version.h"
#include "ui/models/text.h"
#include "ui/scene/opengl.h"
#include "ui/widgets/theme.h"
#include "ui/window/main_window.h"
#include "ui/window/printing.h"
#include "ui/window/screenshot.h"

namespace {

using ks::ui::qt;
using ks::ui::toPath;

void addOptions(QCommandLineParser& parser) {
  parser.setApplicationDescription(
      "KernelScope's window. `kernelscope open` and `kernelscope screenshot` start it.");
  parser.addPositionalArgument(
      "PATH", "A cloud, the images of a pair, a kernel, a trace, or the folder of an op or a run",
      "[PATH...]");
  for (const ks::InputFlag& flag : ks::inputFlags())
    parser.addOption({qt(flag.name), qt(flag.help), qt(flag.valueName)});
  parser.addOptions(
      {{"screenshot", "Save a picture of the run PATH, and exit", "FILE.png"},
       {"tab", "The screenshot's tab", "NAME"},
       {"case", "The screenshot's row", "N"},
       {"size", "The screenshot's size", "WxH"},
       {"report", "Write a report on the run PATH, and exit", "FILE"},
       {"before", "The run that the report compares it with", "PATH"},
       {"baseline", "The run that the report sets its times against", "PATH"},
       {"speedup-over", "The base of the report's speed-ups", "VARIANT", qt(std::string(ks::kReference))},
       {"up-axis", "The up axis of the report's clouds", "AXIS", "+z"},
       {"threshold", "The share of a slowdown that is a regression", "SHARE"},
       {"steps", "The steps in each of two traces that the report compares", "OLD,NEW"},
       {"opengl", "Draw once, name OpenGL's renderer, and exit"},
       {"json", "Describe the screenshot as JSON"}});
  parser.addHelpOption();
  parser.addVersionOption();
}

int takeScreenshot(const QCommandLineParser& parser) {
  if (parser.positionalArguments().size() != 1) throw ks::InputError("a screenshot needs one run folder");
  const QString file = QFileInfo(parser.value("screenshot")).absoluteFilePath();
  const QSize size =
      ks::ui::saveScreenshot(toPath(QFileInfo(parser.positionalArguments().front()).canonicalFilePath()),
                             {file, parser.value("tab"), parser.value("case"), parser.value("size")});
  const ks::Json described{{"file", file.toStdString()}, {"width", size.width()}, {"height", size.height()}};
  fmt::print("{}\n", parser.isSet("json") ? ks::dump(described, 2) : file.toStdString());
  return ks::kFine;
}

int writeReport(const QCommandLineParser& parser) {
  if (parser.positionalArguments().size() != 1) throw ks::InputError("a report needs one run");
  ks::ui::printReport(
      {toPath(parser.positionalArguments().front()), toPath(parser.value("report")),
       toPath(parser.value("before")),
       parser.isSet("threshold") ? parser.value("threshold").toDouble() : ks::kDefaultThreshold, false,
       ks::StepCounts::parse(parser.value("steps").toStdString()), toPath(parser.value("baseline")),
       parser.value("speedup-over").toStdString(), parser.value("up-axis").toStdString()});
  return ks::kFine;
}

int showWindow(const QCommandLineParser& parser) {
  ks::InputOptions options;
  for (const ks::InputFlag& flag : ks::inputFlags()) {
    if (!parser.isSet(qt(flag.name))) continue;
    for (const QString& value : flag.valueName.empty() ? QStringList{""} : parser.values(qt(flag.name)))
      flag.set(options, toPath(value).string());
  }
  std::vector<std::filesystem::path> paths;
  for (const auto& path : parser.positionalArguments()) paths.push_back(toPath(path));

  ks::ui::MainWindow window;
  window.restoreLayout();
  window.show();
  window.flow().begin(paths, options);
  return QApplication::exec();
}

int run(int argc, char** argv) {
  const bool windowless = std::any_of(argv + 1, argv + argc, [](std::string_view word) {
    return word.starts_with("--screenshot") || word.starts_with("--report") || word == "--help" ||
           word == "--version" || word == "--opengl";
  });
  if (windowless) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    // Its pictures are the same for everyone: it reads nothing that the window remembers, and is in English.
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, "/dev/null");
    // That platform warns of every window manager's feature that it lacks.
    QLoggingCategory::setFilterRules("default.warning=false");
  }
  ks::requireDisplay();
  const QApplication application(argc, argv);
  QApplication::setApplicationName("KernelScope");
  QApplication::setApplicationVersion(ks::kVersion);
  ks::ui::applyStyle();
  if (!windowless) ks::ui::applyLanguage();
  QCommandLineParser parser;
  addOptions(parser);
  if (!parser.parse(QApplication::arguments())) throw ks::InputError(parser.errorText().toStdString());
  parser.process(application);
  if (parser.isSet("opengl")) {
    fmt::print("renderer: {}\n", ks::ui::nameOpenGl());
    return ks::kFine;
  }
  if (parser.isSet("report")) return writeReport(parser);
  return parser.isSet("screenshot") ? takeScreenshot(parser) : showWindow(parser);
}

}  // namespace

int main(int argc, char** argv) { return ks::guardedMain(run, argc, argv); }
