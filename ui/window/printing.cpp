#include "ui/window/printing.h"

#include <fmt/format.h>

#include <QAbstractTextDocumentLayout>
#include <QApplication>
#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgRenderer>
#include <QTextBlock>
#include <QTextDocument>

#include "profiling/report/flat_pictures.h"
#include "profiling/report/writers.h"
#include "ui/models/text.h"
#include "ui/pictures/result_tab.h"
#include "ui/widgets/panel.h"

namespace ks::ui {
namespace {

constexpr int kDotsPerInch = 96;
constexpr int kSharpness = 3;
constexpr const char* kStyle = R"(
  h1 { font-size: 18pt; margin: 0 } h2 { font-size: 13pt; margin-top: 18px; margin-bottom: 4px } h3 { font-size: 10pt; margin-top: 10px; margin-bottom: 2px }
  p { margin-top: 4px; margin-bottom: 4px } .verdict { font-size: 12pt; font-weight: bold }
  .good { color: #00795a } .bad { color: #c23b1e } .muted { color: #666d76 }
  table.rows { border-collapse: collapse; margin-top: 6px; margin-bottom: 6px }
  table.rows td, table.rows th { font-size: 7pt; padding: 2px 6px 2px 0; border-bottom: 1px solid #dde0e4 }
  pre { background-color: #f3f5f7; white-space: pre-wrap; font-size: 8pt }
)";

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

class Pages {
 public:
  explicit Pages(const Report& report) {
    buffer_.open(QIODevice::WriteOnly);
    pdf_.setResolution(kDotsPerInch);
    pdf_.setPageSize(QPageSize(QPageSize::A4));
    pdf_.setPageMargins({16, 16, 16, 10}, QPageLayout::Millimeter);
    pdf_.setTitle(title_ = qt(report.title));
    pdf_.setCreator("KernelScope");
    QFont font = QApplication::font();
    font.setPointSizeF(9);
    document_.setDefaultFont(font);
    document_.setDefaultStyleSheet(kStyle);
    document_.setDocumentMargin(4);
    document_.setUseDesignMetrics(true);
    const std::string html = htmlBodyOf(
        report,
        {[&](const ChartModel& chart) { return "<p>" + place(drawn(chart), pdf_.width() - 10) + "</p>"; },
         [&](const Report::Pictures& pictures) { return inRow(pictures); }});
    document_.setHtml(qt(html));
    for (int i = 0; i < images_.size(); ++i)
      document_.addResource(QTextDocument::ImageResource, QUrl(QString("figure:%1").arg(i)), images_[i]);
    document_.setPageSize(QSizeF(pdf_.width(), pdf_.height() - kFooter));
    keepHeadingsWithWhatFollows();
  }

  std::string print() {
    QPainter painter(&pdf_);
    painter.setRenderHint(QPainter::LosslessImageRendering);
    const QSizeF size = document_.pageSize();
    for (int page = 0; page < document_.pageCount(); ++page) {
      if (page > 0) pdf_.newPage();
      painter.save();
      painter.translate(0, -page * size.height());
      document_.drawContents(&painter, QRectF(QPointF(0, page * size.height()), size - QSizeF(0, 3)));
      painter.restore();
      painter.setFont(QFont(document_.defaultFont().family(), 7));
      painter.setPen(Qt::gray);
      const QRectF footer(0, size.height(), size.width(), kFooter);
      painter.drawText(footer, Qt::AlignBottom, "KernelScope: " + title_.left(90));
      painter.drawText(footer, Qt::AlignBottom | Qt::AlignRight,
                       QString("%1 / %2").arg(page + 1).arg(document_.pageCount()));
    }
    painter.end();
    return buffer_.data().toStdString();
  }

 private:
  static constexpr int kFooter = 28;

  static QImage drawn(const ChartModel& chart) {
    const Svg svg = toSvg(chart);
    QImage image(QSize(svg.width, svg.height) * kSharpness, QImage::Format_RGB32);
    image.fill(Qt::white);
    QPainter painter(&image);
    QSvgRenderer(QByteArray::fromStdString(svg.text)).render(&painter);
    return image;
  }

  std::string place(const QImage& image, int width) {
    images_ << image;
    const QSize size = image.size().scaled(width, pdf_.height() - 4 * kFooter, Qt::KeepAspectRatio);
    return fmt::format(R"(<img src="figure:{}" width="{}" height="{}">)", images_.size() - 1, size.width(),
                       size.height());
  }

  // As one image, so that no page can break inside it.
  std::string inRow(const Report::Pictures& pictures) {
    const int width = (pdf_.width() - 10) / 3;
    const QSize room = QSize(width - 6, width + 20) * kSharpness;
    QImage row(3 * width * kSharpness, room.height(), QImage::Format_RGB32);
    row.fill(Qt::white);
    QRect used;
    std::string captions;
    for (QPainter painter(&row); const auto& picture : pictures) {
      const QRect cell(QPoint(static_cast<int>(&picture - pictures.data()) * width * kSharpness, 0),
                       QSize(picture.width, picture.height).scaled(room, Qt::KeepAspectRatio));
      painter.drawImage(cell, QImage::fromData(QByteArray::fromStdString(picture.png)));
      used |= cell;
      captions += fmt::format(R"(<td width="{}" class="muted"><small>{}</small></td>)", width,
                              escapeHtml(picture.caption));
    }
    return fmt::format(R"(<p>{}</p><table cellspacing="0"><tr>{}</tr></table>)",
                       place(row.copy(0, 0, row.width(), used.height()), 3 * width), captions);
  }

  // The text engine has no such rule.
  void keepHeadingsWithWhatFollows() {
    const auto pageOf = [&](const QTextBlock& block) {
      document_.pageCount();  // which lays all of it out
      const double top = document_.documentLayout()->blockBoundingRect(block).top();
      const double line = block.layout()->lineCount() > 0 ? block.layout()->lineAt(0).y() : 0;
      return static_cast<int>((top + line + 2) / document_.pageSize().height());
    };
    for (QTextBlock block = document_.begin(); block.isValid(); block = block.next()) {
      if (block.blockFormat().headingLevel() < 2) continue;
      QTextBlock body = block.next();
      while (body.isValid() && (body.blockFormat().headingLevel() > 0 || body.text().isEmpty()))
        body = body.next();
      if (!body.isValid() || pageOf(body) == pageOf(block)) continue;
      QTextBlockFormat format = block.blockFormat();
      format.setPageBreakPolicy(QTextFormat::PageBreak_AlwaysBefore);
      QTextCursor(block).setBlockFormat(format);
    }
  }

  QBuffer buffer_;
  QPdfWriter pdf_{&buffer_};
  QTextDocument document_;
  QList<QImage> images_;
  QString title_;
};

}  // namespace

void printReport(const ReportOrder& order) {
  writeReport(order, picturesOf, [](const Report& report) { return Pages(report).print(); });
}

}  // namespace ks::ui
