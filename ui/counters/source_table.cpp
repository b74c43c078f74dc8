#include "ui/counters/source_table.h"

#include <QAbstractTextDocumentLayout>
#include <QFontDatabase>
#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>
#include <QTextDocument>

#include "profiling/base/text.h"
#include "profiling/model/diagnosis_text.h"
#include "profiling/report/counter_tables.h"
#include "ui/models/text.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

constexpr int kShareRole = Qt::UserRole;
constexpr int kHtmlRole = Qt::UserRole + 1;
constexpr QRgb kHeat = 0xE8743B;

// Tints the selected row, so that the highlighting stays legible; and draws the bars and the highlighted
// text.
class SourceDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& given, const QModelIndex& index) const override {
    QStyleOptionViewItem option = given;
    painter->fillRect(option.rect, option.palette.base());
    if (option.state.testFlag(QStyle::State_Selected))
      painter->fillRect(option.rect,
                        withAlpha(option.palette.color(QPalette::Active, QPalette::Highlight), 55));
    option.state &= ~(QStyle::State_Selected | QStyle::State_HasFocus | QStyle::State_MouseOver);
    QRectF bar = option.rect.adjusted(0, 2, 0, -2);
    bar.setWidth(bar.width() * index.data(kShareRole).toDouble());
    painter->fillRect(bar, withAlpha(kHeat, 150));
    const QString html = index.data(kHtmlRole).toString();
    if (html.isEmpty()) return QStyledItemDelegate::paint(painter, option, index);
    QTextDocument document;
    document.setDocumentMargin(0);
    document.setDefaultFont(index.data(Qt::FontRole).value<QFont>());
    document.setHtml("<span style='white-space:pre'>" + html + "</span>");
    QAbstractTextDocumentLayout::PaintContext context;
    context.palette = option.palette;
    painter->save();
    painter->setClipRect(option.rect);
    painter->translate(option.rect.left() + 3, option.rect.center().y() + 1 - (document.size().height() / 2));
    document.documentLayout()->draw(painter, context);
    painter->restore();
  }
};

QString stallTip(const Stalls& stalls) {
  constexpr int kMaxReasons = 4;
  QStringList lines;
  for (const auto& [reason, share] : rankStalls(stalls)) {
    const auto [name, meaning] = describeStall(reason);
    lines << QString("%1 %2%: %3").arg(qt(name), QString::number(qRound(100 * share)), qt(meaning));
  }
  return plainTip(lines.mid(0, kMaxReasons).join('\n'));
}

}  // namespace

SourceTable::SourceTable() {
  setObjectName("source");
  setAccessibleName(tr("The source, with each line's counters"));
  lines_->setHorizontalHeaderLabels(
      {tr("Line"), tr("Samples"), tr("Commonest stall"), tr("Excess traffic"), tr("Source")});
  setModel(lines_);
  setUpAsList(*this);
  setAlternatingRowColors(false);
  setEditTriggers(NoEditTriggers);
  setItemDelegate(new SourceDelegate(this));
  horizontalHeader()->setStretchLastSection(false);
  verticalHeader()->setMinimumSectionSize(1);
  verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 3);
  connect(selectionModel(), &QItemSelectionModel::currentRowChanged, this, &SourceTable::lineChanged);
}

void SourceTable::addLine(int line, const QString& text, const InstructionCosts& costs, double allSamples) {
  // Below this, a line's samples are too few to rank its stalls by.
  constexpr double kMinShare = 0.005;
  const double share = costs.samples / std::max(allSamples, 1.0);
  const bool isHot = share >= kMinShare;
  const QList<QStandardItem*> cells{new QStandardItem(QString::number(line)),
                                    new QStandardItem(isHot ? QString("%1%").arg(qRound(100 * share)) : ""),
                                    new QStandardItem(isHot ? qt(formatStalls(costs.stalls, 1)) : ""),
                                    new QStandardItem(qt(formatExcessTraffic(costs))),
                                    new QStandardItem(text)};
  cells[kLine]->setForeground(palette().placeholderText());
  cells[kLine]->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
  cells[kSamples]->setData(share, kShareRole);
  for (const Column column : {kSamples, kStalls}) cells[column]->setToolTip(stallTip(costs.stalls));
  cells[kText]->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  textWidth_ = std::max(textWidth_, QFontMetrics(cells[kText]->font()).horizontalAdvance(text));
  lines_->appendRow(cells);
}

void SourceTable::setSource(const std::string& file, const Listing& listing,
                            std::span<const Instruction> code, std::span<const Bottleneck> flawed) {
  constexpr int kGap = 14;
  lines_->setRowCount(0);
  textWidth_ = 0;
  auto costs = costsByLine(code);
  const double allSamples = totalOf(code).samples;
  if (const auto source = listing.sources.find(file); source != listing.sources.end()) {
    Lines lines(source->second);
    while (const auto text = lines.next()) {
      const auto line = static_cast<int>(lines.number());
      addLine(line, qt(std::string(*text)), costs[{file, line}], allSamples);
    }
  } else {
    for (const auto& [place, ofLine] : costs) {
      if (place.file == file) addLine(place.line, {}, ofLine, allSamples);
    }
  }
  for (const Bottleneck& bottleneck : flawed) {
    if (bottleneck.file != file || !bottleneck.isFlaw()) continue;
    for (QStandardItem* cell : lines_->findItems(QString::number(bottleneck.line))) {
      cell->setText("⚠ " + cell->text());
      cell->setForeground(palette().brightText());
      cell->setToolTip(plainTip(qt(describe(bottleneck).text())));
    }
  }
  horizontalHeader()->setResizeContentsPrecision(-1);
  for (const Column column : {kLine, kSamples, kStalls, kExcess}) {
    resizeColumnToContents(column);
    setColumnWidth(column, columnWidth(column) + kGap);
    if (column != kLine) setColumnHidden(column, allSamples == 0);
  }
  textWidth_ += kGap;
  resizeEvent(nullptr);
}

void SourceTable::resizeEvent(QResizeEvent* event) {
  if (event != nullptr) QTableView::resizeEvent(event);
  setColumnWidth(kText,
                 std::max(textWidth_, viewport()->width() - horizontalHeader()->sectionPosition(kText)));
}

void SourceTable::setHighlighted(const QStringList& lines) {
  for (int row = 0; row < std::min<qsizetype>(lines.size(), lines_->rowCount()); ++row)
    lines_->item(row, kText)->setData(lines[row], kHtmlRole);
}

int SourceTable::currentLine() const {
  return currentIndex().siblingAtColumn(kLine).data().toString().section(' ', -1).toInt();
}

void SourceTable::selectLine(int line) {
  for (int row = 0; row < lines_->rowCount(); ++row) {
    if (lines_->item(row, kLine)->text().section(' ', -1).toInt() != line) continue;
    setCurrentIndex(lines_->index(row, kLine));
    scrollTo(currentIndex(), PositionAtCenter);
  }
}

}  // namespace ks::ui
