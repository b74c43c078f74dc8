#pragma once

#include <QString>
#include <filesystem>
#include <string>

namespace ks::ui {

inline QString qt(const std::string& text) { return QString::fromStdString(text); }
inline std::filesystem::path toPath(const QString& text) { return text.toStdString(); }

/// Tool tips guess at markup, so a user's text has to be escaped to stay text.
inline QString plainTip(const QString& text) {
  return text.isEmpty() ? text : "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

}  // namespace ks::ui
