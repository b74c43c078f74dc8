#include "ui/window/python_dialog.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

#include "ui/models/settings.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

constexpr const char* kLocalPythonKey = "python";
constexpr const char* kRemotePythonKey = "remote-python";

}  // namespace

PythonDialog::PythonDialog(QWidget* parent) : QDialog(parent) {
  setAttribute(Qt::WA_DeleteOnClose);
  setWindowTitle(tr("Python environment"));
  setMinimumWidth(600);
  const auto field = [](const char* key) {
    auto* edit = new QLineEdit(remembered().value(key).toString());
    edit->setObjectName(key);
    edit->setClearButtonEnabled(true);
    edit->setPlaceholderText(tr("the one that came with KernelScope"));
    return edit;
  };
  QLineEdit* local = field(kLocalPythonKey);
  QLineEdit* remote = field(kRemotePythonKey);
  auto* browse = new QPushButton(tr("&Browse…"));
  browse->setAutoDefault(false);
  auto* row = new QHBoxLayout;
  row->addWidget(local);
  row->addWidget(browse);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
  auto* form = new QFormLayout(this);
  form->addRow(mutedLabel(
      tr("Give the folder of a virtual or conda environment, or its python. The package kernelscope must be "
         "installed in it: run pip install --no-build-isolation . in KernelScope's source folder."),
      true));
  form->addRow(tr("On this machine"), row);
  form->addRow(tr("On a &remote machine"), remote);
  form->addRow(buttons);
  connect(browse, &QPushButton::clicked, this, [this, local] {
    const QString folder =
        QFileDialog::getExistingDirectory(this, tr("Choose the environment's folder"), local->text());
    if (!folder.isEmpty()) local->setText(folder);
  });
  connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  connect(this, &QDialog::accepted, this, [local, remote] {
    for (const QLineEdit* edit : {local, remote})
      remembered().setValue(edit->objectName(), edit->text().trimmed());
  });
}

std::string PythonDialog::chosenFor(const Placement& placement) {
  return remembered()
      .value(placement.launcher.empty() ? kLocalPythonKey : kRemotePythonKey)
      .toString()
      .toStdString();
}

}  // namespace ks::ui
