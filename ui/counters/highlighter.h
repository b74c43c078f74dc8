#pragma once

#include <QStringList>
#include <functional>
#include <string>

namespace ks::ui {

/// Each line of a CUDA or Python source as HTML, by Pygments. Empty if there is no `pygmentize`. `waiting` is
/// called often, and may throw to end it.
QStringList highlightedLines(const std::string& path, const std::string& text, bool isDark,
                             const std::function<void()>& waiting);

}  // namespace ks::ui
