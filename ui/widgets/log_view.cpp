#include "ui/widgets/log_view.h"

#include <QClipboard>
#include <QFontDatabase>
#include <QGuiApplication>
#include <QPushButton>
#include <QTimer>

#include "ui/widgets/icons.h"

namespace ks::ui {

LogView::LogView(const QString& name, const QString& accessibleName) {
  setObjectName(name);
  setAccessibleName(accessibleName);
  setReadOnly(true);
  setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
  setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  hide();
}

void LogView::setLog(const QString& log) {
  setPlainText(log.trimmed());
  setVisible(!document()->isEmpty());
}

int LogView::heightFor(int maxLines) const {
  return (std::min(blockCount() + 1, maxLines) * fontMetrics().lineSpacing()) + 10;
}

QWidget* copyButton(const QString& name, std::function<QString()> text) {
  auto* button = new QPushButton(icon("copy"), LogView::tr("Copy"));
  button->setObjectName(name);
  QObject::connect(button, &QPushButton::clicked, button, [button, text = std::move(text)] {
    QGuiApplication::clipboard()->setText(text());
    button->setText(LogView::tr("Copied"));
    QTimer::singleShot(1500, button, [button] { button->setText(LogView::tr("Copy")); });
  });
  return button;
}

}  // namespace ks::ui
