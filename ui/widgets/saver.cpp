#include "ui/widgets/saver.h"

#include <qwt_plot.h>
#include <qwt_plot_renderer.h>

#include <QBuffer>
#include <QFileDialog>
#include <QPainter>
#include <QSvgGenerator>

#include "kernels/core/error.h"
#include "profiling/base/files.h"
#include "profiling/model/run_folder.h"
#include "profiling/report/destination.h"
#include "ui/models/text.h"
#include "ui/widgets/panel.h"

namespace ks::ui {
namespace {

bool isChart(const QWidget* widget) { return qobject_cast<const QwtPlot*>(widget) != nullptr; }

// The panels and charts of a widget, as they lie in it.
class Sheet {
 public:
  explicit Sheet(QWidget* subject) : subject_(subject) {
    for (QWidget* widget : subject->findChildren<QWidget*>()) {
      if (widget->isVisible() && (isChart(widget) || qobject_cast<Panel*>(widget) != nullptr))
        parts_ << widget;
    }
    if (parts_.empty()) parts_ << subject;
    for (const QWidget* part : parts_) bounds_ |= placeOf(part);
    bounds_.adjust(-kMargin, -kMargin, kMargin, kMargin);
  }

  bool hasOnlyCharts() const { return std::ranges::all_of(parts_, isChart); }

  QImage image() const {
    const double ratio = std::max(subject_->devicePixelRatioF(), hasOnlyCharts() ? 2.0 : 1.0);
    QImage image(bounds_.size() * ratio, QImage::Format_RGB32);
    image.setDevicePixelRatio(ratio);
    paint(image);
    return image;
  }

  QByteArray svg() const {
    QBuffer buffer;
    QSvgGenerator generator;
    generator.setOutputDevice(&buffer);
    generator.setResolution(subject_->logicalDpiX());
    generator.setSize(bounds_.size());
    generator.setViewBox(QRect({}, bounds_.size()));
    generator.setTitle("KernelScope");
    generator.setDescription({});
    paint(generator);
    return buffer.data();
  }

 private:
  static constexpr int kMargin = 8;

  QRect placeOf(const QWidget* part) const { return {part->mapTo(subject_, QPoint()), part->size()}; }

  void paint(QPaintDevice& paper) const {
    QPainter painter(&paper);
    painter.fillRect(QRect({}, bounds_.size()), subject_->palette().base());
    QwtPlotRenderer renderer;
    renderer.setDiscardFlag(QwtPlotRenderer::DiscardBackground);
    for (QWidget* part : parts_) {
      const QRect place = placeOf(part).translated(-bounds_.topLeft());
      if (auto* chart = qobject_cast<QwtPlot*>(part)) {
        renderer.render(chart, &painter, place);
      } else {
        part->render(&painter, place.topLeft(), {}, QWidget::DrawChildren);
      }
    }
  }

  QWidget* subject_;
  QList<QWidget*> parts_;
  QRect bounds_;
};

}  // namespace

Saver& Saver::of(const QWidget* widget) {
  auto* saver = widget->window()->findChild<Saver*>({}, Qt::FindDirectChildrenOnly);
  return saver != nullptr ? *saver : *new Saver(widget->window());
}

std::filesystem::path Saver::askForFile(const QString& name, const QStringList& filters,
                                        qsizetype* filter) const {
  QFileDialog dialog(static_cast<QWidget*>(parent()), tr("Export"));
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setNameFilters(filters);
  const auto follow = [&](const QString& chosen) {
    dialog.setDefaultSuffix(chosen.section("*.", -1).remove(')'));
  };
  follow(filters.front());
  dialog.selectFile(name);
  connect(&dialog, &QFileDialog::filterSelected, this, follow);
  if (dialog.exec() != QDialog::Accepted) return {};
  if (filter != nullptr) *filter = filters.indexOf(dialog.selectedNameFilter());
  return toPath(dialog.selectedFiles().front());
}

void Saver::save(const std::filesystem::path& file, std::function<void(const Progress&)> write) {
  if (file.empty()) return;
  job_.start([this, file, sources = sources_(), write = std::move(write)](const Progress& progress) {
    for (const auto& source : sources) requireExportable(file, source);
    write(progress);
    return [this, file] { emit saved(qt(file.string())); };
  });
}

// It is drawn before the dialog opens, since a live run goes on behind that.
void Saver::savePicture(QWidget* subject) {
  const Sheet sheet(subject);
  const QImage image = sheet.image();
  const QByteArray svg = sheet.hasOnlyCharts() ? sheet.svg() : QByteArray();
  QStringList filters{tr("PNG image (*.png)")};
  if (!svg.isEmpty()) filters << tr("SVG drawing (*.svg)");
  const auto file = askForFile(svg.isEmpty() ? "picture" : "chart", filters);
  save(file, [file, image, svg](const Progress& /*progress*/) {
    const QString ending = qt(file.extension().string()).toLower();
    if (ending == ".svg" && !svg.isEmpty()) return writeAtomically(file, svg.toStdString());
    if (ending != ".png")
      throw InputError(tr("A picture is saved as .png, and a chart also as .svg, but not as %1.")
                           .arg(qt(file.filename().string()))
                           .toStdString());
    QBuffer png;
    image.save(&png, "PNG");
    writeAtomically(file, png.data().toStdString());
  });
}

}  // namespace ks::ui
