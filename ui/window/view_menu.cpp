#include "ui/window/view_menu.h"

#include <QActionGroup>
#include <QApplication>
#include <QDockWidget>

#include "ui/models/settings.h"
#include "ui/widgets/theme.h"

namespace ks::ui {

ViewMenu::ViewMenu(QMainWindow* window, QTabWidget* tabs) : QMenu(tr("&View"), window), window_(window) {
  for (int tab = 0; tab < tabs->count(); ++tab)
    addAction(tabs->tabText(tab), QKeySequence(QString("Ctrl+%1").arg(tab + 1)), tabs,
              [tabs, tab] { tabs->setCurrentIndex(tab); });
  addSeparator();
  for (const auto* dock : window->findChildren<QDockWidget*>()) {
    if (dock->features().testFlag(QDockWidget::DockWidgetClosable)) addAction(dock->toggleViewAction());
  }
  addAction(tr("Go to the &next pane"), QKeySequence("F6"), this, &ViewMenu::focusNextPane);
  addAction(tr("&Hide or show all docks"), QKeySequence("F11"), this, &ViewMenu::docksToggled);
  addAction(tr("&Reset the layout"), this, &ViewMenu::resetWanted)->setObjectName("reset-layout");
  addSeparator();
  addChoice(tr("&Theme"), "theme",
            {{tr("As the &system"), ""}, {tr("&Light"), "light"}, {tr("&Dark"), "dark"}}, chooseTheme);
  addChoice(
      tr("&Language"), "language",
      {{tr("As the &system"), ""}, {"English", "en"}, {"简体中文（由模型翻译, model-translated）", "zh_CN"}},
      [this](const QString& language) {
        remembered().setValue("language", language);
        emit said(tr("The language changes when KernelScope next starts."));
      });
}

void ViewMenu::addChoice(const QString& title, const QString& key,
                         const QList<std::pair<QString, QString>>& values,
                         const std::function<void(const QString&)>& choose) {
  QMenu* menu = addMenu(title);
  auto* group = new QActionGroup(menu);
  for (const auto& [text, value] : values) {
    QAction* action = group->addAction(menu->addAction(text, this, [choose, value] { choose(value); }));
    action->setObjectName(key + "-" + value);
    action->setCheckable(true);
    action->setChecked(remembered().value(key).toString() == value);
  }
}

void ViewMenu::focusNextPane() {
  QList<QWidget*> panes{window_->centralWidget()};
  for (const auto* dock : window_->findChildren<QDockWidget*>()) {
    if (dock->isVisible()) panes << dock->widget();
  }
  const auto current = std::ranges::find_if(
      panes, [](const QWidget* pane) { return pane->isAncestorOf(QApplication::focusWidget()); });
  QWidget* pane = current == panes.end() || current + 1 == panes.end() ? panes.front() : current[1];
  QWidget* target = pane;
  do {
    if (pane->isAncestorOf(target) && target->isVisible() && target->isEnabled() &&
        (target->focusPolicy() & Qt::TabFocus) != 0)
      break;
    target = target->nextInFocusChain();
  } while (target != pane);
  target->activateWindow();
  target->setFocus(Qt::TabFocusReason);
}

}  // namespace ks::ui
