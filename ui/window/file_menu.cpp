#include "ui/window/file_menu.h"

#include <QFileDialog>
#include <QInputDialog>
#include <QStyle>

#include "profiling/run/run_folder.h"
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
  addSeparator();
  addAction(tr("&New kernel for this op…"), QKeySequence::New, this, &FileMenu::askForNewKernel)
      ->setObjectName("new-kernel");
  addAction(tr("Open &kernel…"), QKeySequence("Ctrl+K"), this, &FileMenu::askForKernels);
  addAction(tr("Open the folder of an &op…"), this,
            [this] { askForFolder(tr("Open the folder of an op"), {}); });
  addSeparator();
  export_ = addAction({}, QKeySequence("Ctrl+E"), this, &FileMenu::askForExport);
  export_->setObjectName("export");
  setExportEnding({});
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

void FileMenu::setExportEnding(const QString& ending) {
  ending_ = ending;
  export_->setEnabled(!ending.isEmpty());
  export_->setText(ending == ".pfm" ? tr("&Export disparity as PFM…") : tr("&Export sampled points as PLY…"));
}

void FileMenu::askForExport() {
  QFileDialog dialog(parentWidget(), tr("Export"), {}, "*" + ending_);
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix(ending_.mid(1));
  if (dialog.exec() == QDialog::Accepted) emit exportChosen(toPath(dialog.selectedFiles().front()));
}

}  // namespace ks::ui
