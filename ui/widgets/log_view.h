#pragma once

#include <QPlainTextEdit>

namespace ks::ui {

/// What a compiler or the worker printed: read-only, in a fixed font, and hidden while blank.
class LogView : public QPlainTextEdit {
  Q_OBJECT

 public:
  LogView(const QString& name, const QString& accessibleName);
  void setLog(const QString& log);
  /// The height that shows its lines, up to `maxLines` of them.
  int heightFor(int maxLines) const;
};

/// Puts what `text` gives on the clipboard, and says for a moment that it has.
QWidget* copyButton(const QString& name, std::function<QString()> text);

}  // namespace ks::ui
