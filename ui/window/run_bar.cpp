#include "ui/window/run_bar.h"

#include "ui/models/settings.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/style.h"
#include "ui/window/python_dialog.h"

namespace ks::ui {

RunBar::RunBar(const QList<QAction*>& opening, QComboBox* baseline, QAction* report)
    : QToolBar(tr("Tool bar")),
      run_(addCommand("run", tr("&Run"), "Ctrl+R", tr("Check and time the op's kernels on the input"))),
      runAll_(addCommand("run-all", tr("Run &all ops that fit"), "Ctrl+Shift+R",
                         tr("Run every op that takes this kind of input"))),
      sweep_(
          addCommand("sweep", tr("S&weep the size"), "Ctrl+J",
                     tr("Run the op on clouds of several sizes, to find the size from which the GPU wins"))),
      record_(addCommand("record", tr("Record &trace"), "Ctrl+T",
                         tr("Run, and then once more under Nsight Systems"))),
      profile_(addCommand("profile", tr("Pro&file"), "Ctrl+P",
                          tr("Run, and have Nsight Compute say why the selected row is not faster"))),
      sample_(addCommand("sample", tr("Run the &built-in sample"), "",
                         tr("Sampling, ball query and attention on a street scene"))),
      stop_(addCommand("stop", tr("&Stop"), "Esc", tr("End the run, the reading or the export"))),
      rerun_(addSwitch("rerun", tr("Rerun when a &parameter changes, if the run is short"))),
      quick_(addSwitch("quick", tr("&Quick: take only a few samples"))),
      stress_(addSwitch("stress", tr("Stress: the long set of &edge cases"))),
      sanitize_(addSwitch("sanitize", tr("Under &compute-sanitizer"))),
      keepFull_(addSwitch("keep-full", tr("&Keep whole arrays"))),
      compile_(addSwitch("torch-compile", tr("Add the op under t&orch.compile"))),
      backward_(addSwitch("backward", tr("Check a problem file's &gradients too"))) {
  menu_->insertSeparator(rerun_);
  menu_->insertSeparator(compile_);
  menu_->addAction(tr("P&ython environment…"), this, [this] { (new PythonDialog(window()))->open(); })
      ->setObjectName("python");
  rerun_->setChecked(remembered().value("rerun", true).toBool());
  connect(rerun_, &QAction::toggled, this, [](bool on) { remembered().setValue("rerun", on); });
  runAll_->setIconText(tr("Run all"));
  sweep_->setIconText(tr("Sweep size"));
  record_->setIconText(tr("Record"));
  sample_->setIcon(run_->icon());
  setObjectName("tool-bar");
  setMovable(false);
  toggleViewAction()->setVisible(false);
  setIconSize({16, 16});
  setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  addActions(opening);
  addSeparator();
  closeTrace_->setObjectName("close-trace");
  closeTrace_->setIcon(icon("close"));
  closeTrace_->setVisible(false);
  addAction(closeTrace_);
  const qsizetype shared = actions().size();
  addChoice("op", tr("Op"), op_);
  addChoice("device", tr("Device"), device_);
  addActions({run_, runAll_, sweep_, record_, profile_, stop_});
  addSeparator();
  addChoice("baseline", tr("Baseline"), baseline);
  addAction(report);
  forOps_ = actions().sliced(shared);
  forOps_.removeOne(stop_);
  for (QAction* action : actions()) {
    if (action->objectName().isEmpty()) continue;
    widgetForAction(action)->setObjectName(action->objectName());
    widgetForAction(action)->setFocusPolicy(Qt::TabFocus);
  }
}

void RunBar::showOnlyForTrace(bool only) {
  closeTrace_->setVisible(only);
  for (QAction* action : forOps_) action->setVisible(!only);
}

QAction* RunBar::addCommand(const QString& name, const QString& text, const char* keys, const QString& tip) {
  QAction* action = menu_->addAction(icon(name), text, QKeySequence(keys));
  action->setObjectName(name);
  action->setStatusTip(tip);
  action->setToolTip(tip + "  (" + action->shortcut().toString(QKeySequence::NativeText) + ")");
  return action;
}

void RunBar::addChoice(const QString& name, const QString& label, QComboBox* choice) {
  choice->setObjectName(name);
  choice->setAccessibleName(label);
  // Its width stays, so that the buttons do not move as it fills.
  choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  choice->setMinimumContentsLength(8);
  choice->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  choice->setMaximumWidth(40 * fontMetrics().averageCharWidth());
  choice->setMaxVisibleItems(24);
  QLabel* title = plainLabel(label);
  title->setContentsMargins(8, 0, 4, 0);
  title->setMinimumWidth(title->sizeHint().width());
  addWidget(title);
  addWidget(choice);
}

QAction* RunBar::addSwitch(const QString& name, const QString& label) {
  QAction* action = menu_->addAction(label);
  action->setObjectName(name);
  action->setCheckable(true);
  return action;
}

Request RunBar::request() const {
  Request request;
  request.quick = quick_->isChecked();
  request.stress = stress_->isChecked();
  request.keep = keepFull_->isChecked() ? Keep::Full : Keep::Views;
  request.placement.sanitize = sanitize_->isChecked();
  request.backward = backward_->isChecked();
  if (compile_->isChecked()) request.variants = {kTorchCompile};
  device_->addTo(request);
  request.placement.python = PythonDialog::chosenFor(request.placement);
  return request;
}

}  // namespace ks::ui
