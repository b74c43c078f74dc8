// Qt's text engine lays out each block, and this file breaks the pages: the engine cannot keep a table whole,
// or a heading with what follows it.
#include "ui/window/pdf.h"

#include <QApplication>
#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgRenderer>
#include <QTextDocument>
#include <ranges>

#include "profiling/report/writers.h"
#include "ui/models/text.h"

namespace ks::ui {
namespace {

constexpr int kDotsPerInch = 96;
constexpr int kFooterHeight = 28;
constexpr double kBlockGap = 8, kHeadingGap = 14, kMaxPictureHeight = 250;
constexpr const char* kPdfStyle = R"(
  h1 { font-size: 18pt; margin: 0 } h2 { font-size: 13pt; margin: 0 } h3 { font-size: 9pt; margin: 0 }
  p { margin-top: 4px; margin-bottom: 0 } .verdict { font-size: 12pt; font-weight: bold; margin-top: 10px }
  .good { color: #00795a } .bad { color: #c23b1e } .muted { color: #666d76 } p.muted { font-size: 8pt }
  table.rows { border-collapse: collapse }
  table.rows td, table.rows th { font-size: 7pt; padding: 2px 8px 2px 0; border-bottom: 1px solid #dde0e4 }
  pre { background-color: #f3f5f7; white-space: pre-wrap; font-size: 8pt; margin: 0 }
)";

// Something that is drawn on one page, from its top left.
struct PagePiece {
  double height;
  std::function<void(QPainter&)> draw;
};

class Pagination {
 public:
  explicit Pagination(QSizeF size) : size_(size) {}

  void addHeading(const std::string& html) { headings_.push_back(pieceOf(documentOf(html))); }

  void addHtml(const std::string& html) {
    const auto document = documentOf(html);
    if (document->size().height() <= heightOfAPage()) return place(pieceOf(document));
    const QSizeF part(size_.width(), heightOfAPage());
    document->setPageSize(part);
    for (int page = 0; page < document->pageCount(); ++page) {
      const QRectF shown(QPointF(0, page * part.height()), part);
      place({part.height(), [document, shown](QPainter& painter) {
               painter.translate(-shown.topLeft());
               document->drawContents(&painter, shown);
             }});
    }
  }

  void add(const Report::Text& text) { addHtml(htmlOf(text)); }
  void add(const Report::Command& command) { addHtml(htmlOf(command)); }
  void add(const Report::Heading& heading) { addHeading(htmlOf(heading)); }

  void add(const Table& table) {
    constexpr std::size_t kMaxRowsOnAPage = 70, kMinRows = 4;
    for (std::span rest(table.rows); !rest.empty();) {
      const auto htmlOfFirst = [&](std::size_t count) {
        return htmlOf(
            Table{table.columns, {rest.begin(), rest.begin() + static_cast<std::ptrdiff_t>(count)}});
      };
      const auto rowsIn = [&](double height) {
        const auto counts = std::views::iota(std::size_t{1}, std::min(rest.size(), kMaxRowsOnAPage) + 1);
        return static_cast<std::size_t>(
            std::ranges::partition_point(counts,
                                         [&](std::size_t count) {
                                           return documentOf(htmlOfFirst(count))->size().height() <= height;
                                         }) -
            counts.begin());
      };
      std::size_t count = rowsIn(heightOfAPage());
      // One that must be split anyway starts where it is.
      if (const std::size_t here = count < rest.size() ? rowsIn(heightOfAPage() - used_) : 0;
          here >= kMinRows)
        count = here;
      count = std::max<std::size_t>(count, 1);
      addHtml(htmlOfFirst(count));
      rest = rest.subspan(count);
    }
  }

  void add(const ChartModel& chart) {
    const Svg svg = toSvg(chart);
    QSizeF size = QSizeF(svg.width, svg.height).scaled(size_.width(), heightOfAPage(), Qt::KeepAspectRatio);
    // A slightly smaller chart is better than a gap at the foot of the page.
    constexpr double kMinScale = 0.75;
    if (const double scale = (heightOfAPage() - used_ - kBlockGap - 1) / size.height(); scale >= kMinScale)
      size *= std::min(scale, 1.0);
    place({size.height() + kBlockGap, [size, bytes = QByteArray::fromStdString(svg.text)](QPainter& painter) {
             QSvgRenderer(bytes).render(&painter, QRectF(QPointF(0, kBlockGap), size));
           }});
  }

  void add(const Report::Pictures& pictures) {
    constexpr std::size_t kMaxInRow = 3;
    const double cell =
        size_.width() / static_cast<double>(std::clamp<std::size_t>(pictures.size(), 2, kMaxInRow));
    for (std::size_t first = 0; first < pictures.size(); first += kMaxInRow) {
      std::vector<PagePiece> row;
      for (const auto& picture :
           std::span(pictures).subspan(first, std::min(kMaxInRow, pictures.size() - first)))
        row.push_back(pieceOf(picture, cell - kBlockGap));
      place({std::ranges::max(row, {}, &PagePiece::height).height, [row, cell](QPainter& painter) {
               for (const PagePiece& piece : row) {
                 drawIsolated(painter, piece, {});
                 painter.translate(cell, 0);
               }
             }});
    }
  }

  std::size_t pageCount() const { return pages_.size(); }
  void draw(QPainter& painter, std::size_t page) const {
    for (const auto& [top, piece] : pages_.at(page)) drawIsolated(painter, piece, {0, top});
  }

 private:
  static void drawIsolated(QPainter& painter, const PagePiece& piece, QPointF at) {
    painter.save();
    painter.translate(at);
    piece.draw(painter);
    painter.restore();
  }

  std::shared_ptr<QTextDocument> documentOf(const std::string& html, double width = 0) const {
    auto document = std::make_shared<QTextDocument>();
    QFont font = QApplication::font();
    font.setPointSizeF(9);
    document->setDefaultFont(font);
    document->setDefaultStyleSheet(kPdfStyle);
    document->setDocumentMargin(0);
    document->setUseDesignMetrics(true);
    document->setHtml(qt(html));
    document->setTextWidth(width > 0 ? width : size_.width());
    return document;
  }

  static PagePiece pieceOf(const std::shared_ptr<QTextDocument>& document) {
    return {document->size().height(), [document](QPainter& painter) {
              // A table whose cells cannot wrap any further is scaled to the page.
              const double scale = std::min(document->textWidth() / document->size().width(), 1.0);
              painter.scale(scale, scale);
              document->drawContents(&painter);
            }};
  }

  PagePiece pieceOf(const Report::Picture& picture, double width) const {
    const QSizeF size =
        QSizeF(picture.width, picture.height).scaled(width, kMaxPictureHeight, Qt::KeepAspectRatio);
    const PagePiece caption = pieceOf(documentOf(htmlOf(Report::Text{picture.caption, Tone::Muted}), width));
    return {size.height() + 3 + caption.height,
            [size, caption, png = QByteArray::fromStdString(picture.png)](QPainter& painter) {
              painter.drawImage(QRectF({}, size), QImage::fromData(png));
              drawIsolated(painter, caption, {0, size.height() + 3});
            }};
  }

  // Less the headings that are waiting for what follows them.
  double heightOfAPage() const {
    double height = size_.height();
    for (const PagePiece& heading : headings_) height -= kHeadingGap + heading.height + kBlockGap;
    return std::max(height, size_.height() / 2);
  }

  void place(const PagePiece& piece) {
    if (used_ > 0 && used_ + piece.height > heightOfAPage()) {
      pages_.emplace_back();
      used_ = 0;
    }
    const auto append = [&](const PagePiece& each, double gapBefore, double gapAfter) {
      used_ += used_ > 0 ? gapBefore : 0;
      pages_.back().emplace_back(used_, each);
      used_ += each.height + gapAfter;
    };
    double gap = kHeadingGap;
    for (const PagePiece& heading : std::exchange(headings_, {}))
      append(heading, std::exchange(gap, 2), kBlockGap / 2);
    append(piece, 0, kBlockGap);
  }

  QSizeF size_;
  std::vector<std::vector<std::pair<double, PagePiece>>> pages_{1};
  std::vector<PagePiece> headings_;
  double used_ = 0;
};

}  // namespace

std::string toPdf(const Report& report) {
  QBuffer buffer;
  buffer.open(QIODevice::WriteOnly);
  QPdfWriter pdf(&buffer);
  pdf.setResolution(kDotsPerInch);
  pdf.setPageSize(QPageSize(QPageSize::A4));
  pdf.setPageMargins({16, 16, 16, 10}, QPageLayout::Millimeter);
  pdf.setTitle(qt(report.title));
  pdf.setCreator("KernelScope");
  const QRectF footer(0, pdf.height() - kFooterHeight, pdf.width(), kFooterHeight);

  Pagination pages({footer.width(), footer.top()});
  pages.addHtml(htmlOfTitle(report));
  for (const auto& [title, blocks] : report.sections) {
    pages.addHeading("<h2>" + escapeHtml(title) + "</h2>");
    for (const auto& block : blocks) std::visit([&](const auto& each) { pages.add(each); }, block);
  }

  QPainter painter(&pdf);
  painter.setRenderHint(QPainter::LosslessImageRendering);
  for (std::size_t page = 0; page < pages.pageCount(); ++page) {
    if (page > 0) pdf.newPage();
    pages.draw(painter, page);
    painter.setFont(QFont(QApplication::font().family(), 7));
    painter.setPen(Qt::gray);
    painter.drawText(footer, Qt::AlignBottom, "KernelScope: " + qt(report.title).left(90));
    painter.drawText(footer, Qt::AlignBottom | Qt::AlignRight,
                     QString("%1 / %2").arg(page + 1).arg(pages.pageCount()));
  }
  painter.end();
  return buffer.data().toStdString();
}

}  // namespace ks::ui
