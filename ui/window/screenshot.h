#pragma once

#include <QSize>
#include <QString>
#include <filesystem>

namespace ks::ui {

/// As typed on the command line; blank for the default.
struct ScreenshotOptions {
  QString file, tab, row, size;
};

/// Saves a picture of the window showing a run, and returns its size. Throws InputError or MachineError.
QSize saveScreenshot(const std::filesystem::path& folder, const ScreenshotOptions& options);

}  // namespace ks::ui
