#include "ui/window/help_menu.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QMenuBar>
#include <QMessageBox>
#include <QTreeWidget>
#include <QVBoxLayout>

#include "profiling/base/version.h"
#include "ui/widgets/style.h"

namespace ks::ui {

HelpMenu::HelpMenu(QMainWindow* window) : QMenu(tr("&Help"), window), window_(window) {
  addAction(tr("&Keys and mouse"), QKeySequence("F1"), this, &HelpMenu::showKeys);
  addAction(tr("&About KernelScope"), this, &HelpMenu::showAbout);
}

void HelpMenu::showKeys() {
  auto* list = new QTreeWidget;
  list->setObjectName("keys");
  list->setAccessibleName(tr("Keys and mouse"));
  list->setHeaderHidden(true);
  list->setColumnCount(2);
  const auto addGroup = [list](const QString& title, const QList<QStringList>& lines) {
    auto* group = new QTreeWidgetItem(list, {title});
    QFont bold = list->font();
    bold.setBold(true);
    group->setFont(0, bold);
    for (const QStringList& line : lines) new QTreeWidgetItem(group, line);
  };
  addGroup(tr("Pictures"), {{tr("Turn a cloud, or pan an image"), tr("drag, or the arrows")},
                            {tr("Pan"), tr("right-drag, or Shift and the arrows")},
                            {tr("Zoom"), tr("scroll, or + and -")},
                            {tr("Fit"), tr("double-click, or Home")},
                            {tr("Pick"), tr("click, or Enter for the middle")},
                            {tr("Standard views"), "Alt+1 … Alt+7"}});
  addGroup(tr("Charts"),
           {{tr("Values"), tr("hover, or the arrows")}, {tr("Select a mark's row"), tr("click, or Enter")}});
  addGroup(tr("A kernel's history"),
           {{tr("The step before"), "Alt+Left"}, {tr("The step after"), "Alt+Right"}});
  addGroup(tr("Timeline"), {{tr("Zoom"), tr("scroll, or + and -")},
                            {tr("Pan"), tr("right-drag, or the arrows")},
                            {tr("Fit"), tr("double-click, or Home")},
                            {tr("Search"), "Ctrl+F"}});
  for (const QAction* menu : window_->menuBar()->actions()) {
    QList<QStringList> lines;
    for (const QAction* action : menu->menu()->actions()) {
      if (!action->shortcut().isEmpty())
        lines.append({spokenText(*action), action->shortcut().toString(QKeySequence::NativeText)});
    }
    addGroup(spokenText(*menu), lines);
  }
  list->expandAll();
  list->resizeColumnToContents(0);

  auto* dialog = new QDialog(window_);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(list->accessibleName());
  dialog->resize(90 * fontMetrics().averageCharWidth(), 36 * fontMetrics().height());
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  auto* layout = new QVBoxLayout(dialog);
  layout->addWidget(list);
  layout->addWidget(buttons);
  dialog->show();
}

void HelpMenu::showAbout() {
  QMessageBox::about(window_, tr("About KernelScope"),
                     tr("KernelScope %1 checks and times CUDA operators for point clouds and stereo.\n\n"
                        "It is built on Qt, VTK, Qwt and libtorch. The Chinese text is model-translated.")
                         .arg(kVersion));
}

}  // namespace ks::ui
