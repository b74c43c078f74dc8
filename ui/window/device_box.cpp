#include "ui/window/device_box.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

#include "profiling/model/redaction.h"
#include "ui/models/settings.h"
#include "ui/models/text.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

constexpr int kLauncherRole = Qt::UserRole + 1;
constexpr int kWorkerRole = Qt::UserRole + 2;

void remember(const Placement& placement) {
  remembered().setValue("launcher", qt(withoutVariables(placement.launcher)));
  remembered().setValue("worker", qt(placement.worker));
}

}  // namespace

DeviceBox::DeviceBox()
    : typed_{remembered().value("launcher").toString().toStdString(),
             remembered().value("worker").toString().toStdString()} {
  if (withoutVariables(typed_.launcher) != typed_.launcher) remember(typed_);
  setPlaceholderText(tr("looking…"));
  connect(this, &QComboBox::activated, this, [this](int index) {
    if (currentData().isValid()) {
      chosen_ = index;
    } else {
      setCurrentIndex(chosen_);
      askForLauncher();
    }
  });
}

void DeviceBox::addDevices(const Catalogue& catalogue, const Placement& placement) {
  const QString launcher = qt(placement.launcher);
  if (count() == 0) addItem(tr("Remote…"));
  for (int index = count() - 2; index >= 0; --index) {
    if (itemData(index, kLauncherRole) == launcher) removeItem(index);
  }
  chosen_ = count() - 1;
  for (const DeviceInfo& device : catalogue.machine.devices) {
    const QString id = qt(toString(device.id));
    const int index = count() - 1;
    const QString title = id + "  " + qt(device.name);
    insertItem(index, launcher.isEmpty() ? title : tr("remote %1, through %2").arg(title, launcher), id);
    setItemData(index, launcher, kLauncherRole);
    setItemData(index, qt(placement.worker), kWorkerRole);
    setItemData(index, plainTip(itemText(index)), Qt::ToolTipRole);
  }
  setCurrentIndex(chosen_);
  setToolTip(catalogue.whyNoGpu.empty()
                 ? QString()
                 : plainTip(tr("There is no GPU to choose: %1.").arg(qt(catalogue.whyNoGpu))));
}

void DeviceBox::addTo(Request& request) const {
  request.device = DeviceId::parse(currentData().toString().toStdString());
  request.placement.launcher = currentData(kLauncherRole).toString().toStdString();
  request.placement.worker = currentData(kWorkerRole).toString().toStdString();
}

void DeviceBox::askForLauncher() {
  auto* dialog = new QDialog(window());
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(tr("Use a remote GPU"));
  dialog->setMinimumWidth(480);
  auto* form = new QFormLayout(dialog);
  form->addRow(mutedLabel(tr("The remote command runs a program on the other machine without asking for a "
                             "password. That machine needs a build of this version of KernelScope."),
                          true));
  const auto field = [&](const QString& name, const std::string& text, const QString& label,
                         const QString& hint) {
    auto* edit = new QLineEdit(qt(text));
    edit->setObjectName(name);
    edit->setPlaceholderText(hint);
    form->addRow(label, edit);
    return edit;
  };
  QLineEdit* launcher =
      field("launcher", typed_.launcher, tr("&Remote command"), tr("ssh host, or srun --gpus=1"));
  QLineEdit* worker = field("worker", typed_.worker, tr("&Worker there"),
                            tr("kernelscope-worker, at the same path or in PATH"));
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  QPushButton* accept = buttons->addButton(tr("Connect"), QDialogButtonBox::AcceptRole);
  form->addRow(buttons);
  accept->setDefault(true);
  const auto follow = [=] { accept->setEnabled(!launcher->text().trimmed().isEmpty()); };
  follow();
  connect(launcher, &QLineEdit::textChanged, dialog, follow);
  connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  connect(dialog, &QDialog::accepted, this, [this, launcher, worker] {
    typed_ = {launcher->text().trimmed().toStdString(), worker->text().trimmed().toStdString()};
    remember(typed_);
    emit remoteWanted(typed_);
  });
  dialog->open();
}

}  // namespace ks::ui
