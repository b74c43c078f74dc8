#include "ui/window/printing.h"

#include <QBuffer>

#include "profiling/report/flat_pictures.h"
#include "ui/models/settings.h"
#include "ui/models/text.h"
#include "ui/pictures/result_tab.h"
#include "ui/widgets/panel.h"
#include "ui/window/pdf.h"

namespace ks::ui {
namespace {

Report::Pictures picturesOf(const Run& run, const Case& row) {
  if (!has3dPicture(run, row)) return flatPicturesOf(run, row);
  ResultTab tab;
  tab.resize(1260, 520);
  // The run outlives the tab, so nothing need own it.
  tab.present({std::shared_ptr<const Run>(std::shared_ptr<void>(), &run), row});
  tab.show();
  waitForPictures(tab);
  Report::Pictures pictures;
  const ResultView* view = tab.currentView();
  if (view == nullptr) return flatPicturesOf(run, row);
  for (Panel* panel : view->findChildren<Panel*>()) {
    if (!panel->isVisible()) continue;
    const QPixmap picture = panel->view()->grab();
    if (!panel->view()->failure().isEmpty()) return flatPicturesOf(run, row);
    QBuffer png;
    picture.save(&png, "PNG");
    pictures.push_back({view->reportCaption(*panel).toStdString(), png.data().toStdString(), picture.width(),
                        picture.height()});
  }
  return pictures;
}

}  // namespace

void printReport(const ReportOrder& order) {
  // This process has no file of settings, so a value lasts only as long as the object that set it.
  QSettings settings = remembered();
  settings.setValue("cloud/up", qt(order.upAxis));
  writeReport(order, picturesOf, toPdf);
}

}  // namespace ks::ui
