#pragma once

#include "ui/widgets/param_form.h"
#include "ui/window/code_list.h"
#include "ui/window/exports.h"
#include "ui/window/file_menu.h"
#include "ui/window/history_panel.h"
#include "ui/window/input_list.h"
#include "ui/window/problem_banner.h"
#include "ui/window/run_bar.h"
#include "ui/window/run_list.h"
#include "ui/window/status_line.h"

namespace ks::ui {

/// The window's parts, which know nothing of each other. The window places and owns them.
struct Parts {
  explicit Parts(QWidget* window) : saver(Saver::of(window)), files(new FileMenu(window)) {}

  Saver& saver;
  FileMenu* files;
  InputList* inputs = new InputList;
  CodeList* kernels = new CodeList;
  RunList* runs = new RunList;
  HistoryPanel* history = new HistoryPanel(runs->catalogue());
  ParamForm* params = new ParamForm;
  RunPage* page = new RunPage;
  Exports* exports = new Exports(page, saver);
  RunBar* bar = new RunBar(files->openActions(), runs->baselineBox(), exports->report());
  ProblemBanner* problem = new ProblemBanner;
  StatusLine* status = new StatusLine;
};

}  // namespace ks::ui
