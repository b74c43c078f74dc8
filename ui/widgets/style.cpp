#include "ui/widgets/style.h"

#include <QHeaderView>
#include <QHelpEvent>
#include <QListView>
#include <QMenu>
#include <QPainter>
#include <QPushButton>
#include <QStyle>
#include <QTableView>
#include <QToolTip>

#include "ui/models/text.h"

namespace ks::ui {
namespace {

class Label : public QLabel {
 public:
  using QLabel::QLabel;

 protected:
  void paintEvent(QPaintEvent* event) override {
    if (!isCut()) return QLabel::paintEvent(event);
    QPainter painter(this);
    style()->drawItemText(&painter, contentsRect(), static_cast<int>(alignment()), palette(), isEnabled(),
                          fontMetrics().elidedText(text(), Qt::ElideRight, contentsRect().width()),
                          foregroundRole());
  }

  bool event(QEvent* event) override {
    if (event->type() != QEvent::ToolTip || !isCut()) return QLabel::event(event);
    QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), plainTip(text()), this);
    return true;
  }

 private:
  bool isCut() const {
    return !wordWrap() && fontMetrics().horizontalAdvance(text()) > contentsRect().width();
  }
};

}  // namespace

QLabel* plainLabel(const QString& text, bool wraps) {
  auto* label = new Label(text);
  label->setTextFormat(Qt::PlainText);
  label->setWordWrap(wraps);
  // A long name must not widen the window.
  label->setMinimumWidth(1);
  return label;
}

QLabel* mutedLabel(const QString& text, bool wraps) {
  QLabel* label = plainLabel(text, wraps);
  label->setForegroundRole(QPalette::PlaceholderText);
  return label;
}

QLabel* headingLabel(const QString& text) {
  QLabel* label = plainLabel(text);
  QFont font = label->font();
  font.setBold(true);
  label->setFont(font);
  return label;
}

void enlarge(QWidget* widget, double factor) {
  QFont font = widget->font();
  font.setPointSizeF(font.pointSizeF() * factor);
  widget->setFont(font);
}

void setUpAsList(QTableView& table) {
  table.setSelectionBehavior(QAbstractItemView::SelectRows);
  table.setSelectionMode(QAbstractItemView::SingleSelection);
  table.setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
  table.setAlternatingRowColors(true);
  table.setShowGrid(false);
  table.setWordWrap(false);
  table.setTabKeyNavigation(false);
  table.verticalHeader()->hide();
  table.verticalHeader()->setDefaultSectionSize(table.fontMetrics().height() + 7);
  table.horizontalHeader()->setStretchLastSection(true);
  table.horizontalHeader()->setHighlightSections(false);
  table.horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
}

void setUpAsList(QListView& list, const QString& name, const QString& accessibleName) {
  list.setObjectName(name);
  list.setAccessibleName(accessibleName);
  list.setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  list.setTextElideMode(Qt::ElideMiddle);
  list.setSpacing(1);
  // Without a stretch, a layout would leave it less than its minimum height, and draw the next widget over
  // it.
  QSizePolicy policy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  policy.setVerticalStretch(1);
  list.setSizePolicy(policy);
}

int heightOfRows(const QListView& list, int maxRows) {
  const int row = std::max(list.sizeHintForRow(0), list.fontMetrics().height()) + (2 * list.spacing());
  return (std::clamp(list.model()->rowCount(), 1, maxRows) * row) + (2 * list.frameWidth()) + 2;
}

QString legendKey(Rgb colour, const QString& meaning) {
  return QString("<span style='color:%1'>●</span>&nbsp;%2 &nbsp; ")
      .arg(toQt(colour).name(), meaning.toHtmlEscaped());
}

QString spokenText(const QAction& action) { return action.text().remove(QRegularExpression(R"(\(&.\)|&)")); }

QAbstractButton* buttonFor(QAction* action) {
  auto* button = new QPushButton;
  const auto follow = [button, action] {
    button->setText(spokenText(*action));
    button->setIcon(action->icon());
    button->setToolTip(action->toolTip());
    button->setEnabled(action->isEnabled());
  };
  follow();
  QObject::connect(action, &QAction::changed, button, follow);
  QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
  return button;
}

void popUp(QWidget* widget, const QList<QAction*>& actions, QPoint position) {
  auto* menu = new QMenu(widget);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  menu->addActions(actions);
  menu->popup(widget->mapToGlobal(position));
}

}  // namespace ks::ui
