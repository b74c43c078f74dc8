#include "ui/window/file_menu.h"

#include <QFileDialog>
#include <QInputDialog>
#include <QStyle>

#include "profiling/run/run_folder.h"
#include "profiling/trace/nsys.h"
#include "ui/models/text.h"
#include "ui/window/pair_dialog.h"

namespace ks::ui {

FileMenu::FileMenu(QWidget* window) : QMenu(tr("&File"), window) {
  const auto icon = [&](QStyle::StandardPixmap name) { return style()->standardIcon(name); };
  openActions_ = {addAction(icon(QStyle::SP_FileIcon), tr("Open &cloud…"), QKeySequence::Open, this,
                            &FileMenu::askForClouds),
                  addAction(icon(QStyle::SP_FileDialogContentsView), tr("Open &pair…"),
                            QKeySequence("Ctrl+Shift+O"), this, [this] { askForPair({}); }),
                  addAction(icon(QStyle::SP_DirOpenIcon), tr("Open &run…"), this,
                            [this] { askForFolder(tr("Open a run folder"), qt(runsDirectory().string())); })};
  addAction(tr("Open &folder of clouds or images…"), this,
            [this] { askForFolder(tr("Open a batch of clouds, or a pair"), {}); });
  addAction(tr("Open ra&w cloud, with its row length…"), this, &FileMenu::askForRawCloud);
  addAction(tr("Open &trace or benchmark results…"), this, [this] {
    askForFiles(tr("Open a trace, or the results of nvbench or Google Benchmark"),
                tr("Traces and results (%1)").arg("*.nsys-rep *.sqlite *.json *.json.gz"));
  });
  addSeparator();
  addAction(tr("&New kernel for this op…"), QKeySequence::New, this, &FileMenu::askForNewKernel)
      ->setObjectName("new-kernel");
  addAction(tr("Open &kernel…"), QKeySequence("Ctrl+K"), this, &FileMenu::askForKernels);
  addAction(tr("Open the folder of an &op…"), this,
            [this] { askForFolder(tr("Open the folder of an op"), {}); });
  addSeparator();
  addAction(tr("&Locate nsys…"), this, &FileMenu::askForNsys);
  addSeparator();
  addAction(tr("&Quit"), QKeySequence("Ctrl+Q"), window, &QWidget::close);
}

void FileMenu::askForFiles(const QString& title, const QString& kinds) {
  std::vector<std::filesystem::path> paths;
  for (const auto& name :
       QFileDialog::getOpenFileNames(parentWidget(), title, {}, kinds + tr(";;All files (*)")))
    paths.push_back(toPath(name));
  if (!paths.empty()) emit pathsChosen(paths, {});
}

void FileMenu::askForClouds() {
  askForFiles(tr("Open a cloud, a batch of them, or tensors"),
              tr("Clouds and tensors (%1)")
                  .arg("*.bin *.ply *.pcd *.las *.laz *.obj *.off *.stl *.npy *.npz "
                       "*.safetensors *.xyz* *.txt *.csv *.tsv *.asc *.pts"));
}

void FileMenu::askForKernels() {
  askForFiles(tr("Open a kernel"), tr("Kernels (%1)").arg("*.cu *.cpp *.cc *.cxx *.c *.so"));
}

void FileMenu::askForNewKernel() {
  QFileDialog dialog(parentWidget(), tr("Write a working kernel to edit"), {},
                     tr("Kernels (%1)").arg("*.cu *.cpp"));
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setOption(QFileDialog::DontConfirmOverwrite);
  dialog.setDefaultSuffix("cu");
  dialog.selectFile("mine.cu");
  if (dialog.exec() == QDialog::Accepted) emit newKernelChosen(toPath(dialog.selectedFiles().front()));
}

void FileMenu::askForRawCloud() {
  const QString name = QFileDialog::getOpenFileName(parentWidget(), tr("Open a raw cloud"));
  bool given = false;
  InputOptions options;
  if (!name.isEmpty())
    options.columns = QInputDialog::getInt(parentWidget(), tr("Open a raw cloud"), tr("Floats in a row:"), 4,
                                           3, 4096, 1, &given);
  if (given) emit pathsChosen({toPath(name)}, options);
}

void FileMenu::askForFolder(const QString& title, const QString& start) {
  const QString name = QFileDialog::getExistingDirectory(parentWidget(), title, start);
  if (!name.isEmpty()) emit pathsChosen({toPath(name)}, {});
}

void FileMenu::askForPair(const QString& left) {
  auto* dialog = new PairDialog(left, parentWidget());
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  connect(dialog, &QDialog::accepted, this, [this, dialog] { emit pairChosen(dialog->pair()); });
  dialog->open();
}

void FileMenu::addExports(const QList<QAction*>& actions) {
  QAction* quit = this->actions().back();
  insertActions(quit, actions);
  insertSeparator(quit);
}

void FileMenu::askForNsys() {
  const QString name =
      QFileDialog::getOpenFileName(parentWidget(), tr("Locate the program nsys"), qt(findNsys().string()));
  if (name.isEmpty()) return;
  try {
    if (findProgram({name.toStdString()}).empty()) throw InputError(name.toStdString() + " is no program");
    rememberNsys(toPath(name));
  } catch (const std::exception& error) {
    emit failed(QString::fromUtf8(error.what()));
  }
}

}  // namespace ks::ui
