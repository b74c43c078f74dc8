#include "ui/window/file_menu.h"

#include <QFileDialog>
#include <QInputDialog>

#include "profiling/model/run_folder.h"
#include "profiling/trace/nsys.h"
#include "profiling/user_code/kernel_file.h"
#include "ui/models/text.h"
#include "ui/widgets/icons.h"
#include "ui/window/pair_dialog.h"

namespace ks::ui {

FileMenu::FileMenu(QWidget* window) : QMenu(tr("&File"), window) {
  const auto add = [&](const QString& name, const QString& picture, const QString& text,
                       const QKeySequence& keys, const QString& tip, const std::function<void()>& ask) {
    QAction* action = addAction(ui::icon(picture), text, keys, this, ask);
    action->setObjectName(name);
    action->setStatusTip(tip);
    action->setToolTip(tip);
    return action;
  };
  openActions_ = {add("open", "open", tr("&Open files…"), QKeySequence::Open,
                      tr("A cloud, stereo images, tensors, a kernel or a trace"), [this] { askForFiles(); }),
                  add("open-folder", "folder", tr("Open a &folder…"), QKeySequence("Ctrl+Shift+O"),
                      tr("A stereo pair, a batch of clouds, a run or an op"),
                      [this] { askForFolder(tr("Open a folder"), lastFolder()); })};
  openActions_[0]->setIconText(tr("Open"));
  openActions_[1]->setIconText(tr("Folder"));
  addAction(tr("Open a saved r&un…"), this,
            [this] { askForFolder(tr("Open a run folder"), qt(runsDirectory().string())); });
  addAction(tr("Open a stereo &pair, file by file…"), this, [this] { askForPair({}); });
  addAction(tr("Open a ra&w cloud, with its row length…"), this, &FileMenu::askForRawCloud);
  QMenu* recent = addMenu(tr("Open &recent"));
  connect(recent, &QMenu::aboutToShow, this, [this, recent] { fillRecent(recent); });
  newKernel_ = add("new-kernel", "kernel", tr("Write a &new kernel…"), QKeySequence::New,
                   tr("A working one for the chosen op, run on each save"), [this] { askForNewKernel(); });
  addAction(tr("&Close"), QKeySequence("Ctrl+W"), this, &FileMenu::closeWanted)->setObjectName("close");
  addSeparator();
  addAction(tr("&Locate nsys…"), this, [this] { askForProgram("nsys"); });
  addAction(tr("Locate ncu…"), this, [this] { askForProgram("ncu"); });
  addSeparator();
  addAction(tr("&Quit"), QKeySequence("Ctrl+Q"), window, &QWidget::close);
}

void FileMenu::fillRecent(QMenu* menu) {
  menu->clear();
  for (int row = 0; row < recent_.rowCount(); ++row)
    menu->addAction(recent_.index(row).data().toString().replace("&", "&&"), this,
                    [this, row] { openRecent(row); });
  menu->addSeparator();
  menu->addAction(tr("Clear the list"), &recent_, &RecentFiles::clear)->setEnabled(recent_.rowCount() > 0);
}

void FileMenu::openRecent(int row) {
  const QString path = recent_.pathAt(row);
  if (std::error_code none; !std::filesystem::exists(KernelFile::pathIn(path.toStdString()), none)) {
    recent_.remove(row);
    emit failed(tr("%1 has been moved or deleted.").arg(path));
    return;
  }
  try {
    emit itemsChosen(targetsAt(recent_.locationAt(row)));
  } catch (const std::exception& error) {
    emit failed(QString::fromUtf8(error.what()));
  }
}

void FileMenu::askForFiles() {
  QStringList kernelPatterns;
  for (const auto& extension : extensionsFor(FileRole::Kernel)) kernelPatterns << "*" + qt(extension);
  const QStringList kinds{
      tr("All files (*)"),
      tr("Clouds and tensors (%1)")
          .arg("*.bin *.ply *.pcd *.las *.laz *.obj *.off *.stl *.npy *.npz "
               "*.safetensors *.h5 *.hdf5 *.parquet *.feather *.pt *.pth *.xyz* *.txt *.csv *.tsv *.asc "
               "*.pts"),
      tr("Images (%1)").arg("*.png *.jpg *.jpeg *.webp *.pgm *.ppm *.tif *.tiff *.pfm"),
      tr("Kernels (%1)").arg(kernelPatterns.join(' ')),
      tr("Traces and results (%1)").arg("*.nsys-rep *.ncu-rep *.sqlite *.json *.json.gz *.chrome_trace")};
  std::vector<std::filesystem::path> paths;
  for (const auto& name :
       QFileDialog::getOpenFileNames(parentWidget(), tr("Open"), lastFolder(), kinds.join(";;")))
    paths.push_back(toPath(name));
  if (!paths.empty()) emit pathsChosen(paths, {});
}

QString FileMenu::lastFolder() const { return recent_.index(0).data(RecentFiles::kFolderRole).toString(); }

void FileMenu::askForNewKernel() {
  QFileDialog dialog(parentWidget(), tr("Write a working kernel to edit"), {},
                     tr("Kernels (%1)").arg("*.py *.cu *.cpp"));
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
  connect(dialog, &QDialog::accepted, this, [this, dialog] { emit itemsChosen({dialog->pair()}); });
  dialog->open();
}

void FileMenu::addExports(const QList<QAction*>& actions) {
  QAction* nsys = this->actions().end()[-4];
  insertActions(nsys, actions);
  insertSeparator(nsys);
}

void FileMenu::askForProgram(const std::string& program) {
  const QString name = QFileDialog::getOpenFileName(
      parentWidget(), tr("Locate the program %1").arg(qt(program)), qt(findNsight(program)));
  if (name.isEmpty()) return;
  try {
    if (findProgram({name.toStdString()}).empty()) throw InputError(name.toStdString() + " is no program");
    rememberNsight(program, toPath(name));
  } catch (const std::exception& error) {
    emit failed(QString::fromUtf8(error.what()));
  }
}

}  // namespace ks::ui
