#pragma once

#include <QSettings>

namespace ks::ui {

/// What the window remembers: kernelscope/window.conf, in the user's configuration folder.
inline QSettings remembered() { return QSettings("kernelscope", "window"); }

}  // namespace ks::ui
