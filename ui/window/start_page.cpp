#include "ui/window/start_page.h"

#include <QAction>
#include <QPainter>
#include <QPushButton>
#include <QShortcut>
#include <QStyledItemDelegate>
#include <QToolButton>

#include "ui/widgets/icons.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

// A name, and its folder beside it.
class RecentDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const override {
    return {1, 2 * option.fontMetrics.height() + 8};
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    if ((option.state & (QStyle::State_MouseOver | QStyle::State_HasFocus)) != 0)
      painter->fillRect(option.rect, withAlpha(option.palette.highlight().color(), 50));
    const QRect room = option.rect.adjusted(8, 4, -8, -4);
    const auto write = [&](int role, QPalette::ColorRole colour, Qt::Alignment where) {
      painter->setPen(option.palette.color(colour));
      painter->drawText(
          room, static_cast<int>(where),
          option.fontMetrics.elidedText(index.data(role).toString(), Qt::ElideMiddle, room.width()));
    };
    write(Qt::DisplayRole, QPalette::Link, Qt::AlignTop);
    write(RecentFiles::kFolderRole, QPalette::PlaceholderText, Qt::AlignBottom);
  }
};

// It is as large as what is laid out in it.
class Card : public QPushButton {
 public:
  QSize sizeHint() const override { return layout()->sizeHint(); }
};

}  // namespace

StartPage::StartPage() : noRecent_(mutedLabel(tr("What you open is listed here."), true)) {
  setObjectName("start");
  auto* logo = new QLabel;
  logo->setPixmap(applicationIcon().pixmap(192));
  logo->setScaledContents(true);
  logo->setFixedSize(60, 60);
  QLabel* title = headingLabel("KernelScope");
  enlarge(title, 2);
  auto* header = new QGridLayout;
  header->setHorizontalSpacing(14);
  header->setVerticalSpacing(0);
  header->addWidget(logo, 0, 0, 2, 1);
  header->addWidget(title, 0, 1);
  header->addWidget(mutedLabel(tr("Is this kernel right, and how fast is it, on your data?")), 1, 1,
                    Qt::AlignTop);

  recent_->setObjectName("recent");
  recent_->setAccessibleName(tr("Recent files"));
  recent_->setItemDelegate(new RecentDelegate(recent_));
  recent_->setMouseTracking(true);
  recent_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  recent_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  recent_->viewport()->setCursor(Qt::PointingHandCursor);
  connect(recent_, &QListView::clicked, this,
          [this](const QModelIndex& index) { emit recentChosen(index.row()); });
  new QShortcut(
      Qt::Key_Return, recent_,
      [this] {
        if (recent_->currentIndex().isValid()) emit recentChosen(recent_->currentIndex().row());
      },
      Qt::WidgetShortcut);
  noRecent_->setAlignment(Qt::AlignCenter);
  (new QVBoxLayout(recent_->viewport()))->addWidget(noRecent_);

  auto* body = new QWidget;
  body->setMaximumWidth(130 * fontMetrics().averageCharWidth());
  auto* grid = new QGridLayout(body);
  grid->setHorizontalSpacing(24);
  grid->addLayout(header, 0, 0, 1, 2);
  grid->setRowMinimumHeight(1, 14);
  grid->addWidget(headingLabel(tr("Start")), 2, 0);
  grid->addWidget(headingLabel(tr("Recent")), 2, 1);
  grid->addLayout(offers_, 3, 0);
  offers_->setSpacing(8);
  grid->addWidget(recent_, 3, 1);
  grid->setRowMinimumHeight(4, 8);
  grid->addWidget(
      mutedLabel(
          tr("Or drop it on the window: a cloud, a stereo pair or its folder, a .cu file, a run or a trace."),
          true),
      5, 0, 1, 2);
  grid->setColumnStretch(0, 6);
  grid->setColumnStretch(1, 5);
  auto* centred = new QGridLayout(this);
  centred->addWidget(body, 1, 1);
  for (const auto& [place, stretch] : {std::pair(0, 1), {1, 100}, {2, 1}})
    centred->setColumnStretch(place, stretch);
  centred->setRowStretch(0, 2);
  centred->setRowStretch(2, 3);
}

void StartPage::offer(QAction* action) {
  auto* card = new Card;
  card->setObjectName("start-" + action->objectName());
  card->setAccessibleName(spokenText(*action));
  card->setAccessibleDescription(action->statusTip());
  card->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  auto* picture = new QToolButton;
  picture->setIcon(action->icon());
  picture->setIconSize({24, 24});
  picture->setAutoRaise(true);
  picture->setFocusPolicy(Qt::NoFocus);
  picture->setAttribute(Qt::WA_TransparentForMouseEvents);
  auto* grid = new QGridLayout(card);
  grid->setContentsMargins(10, 12, 10, 12);
  grid->setVerticalSpacing(1);
  grid->addWidget(picture, 0, 0, 2, 1);
  grid->addWidget(headingLabel(spokenText(*action)), 0, 1);
  grid->addWidget(mutedLabel(action->statusTip()), 1, 1);
  grid->setColumnStretch(1, 1);
  connect(card, &QPushButton::clicked, action, &QAction::trigger);
  offers_->addWidget(card);
  setTabOrder(recent_->previousInFocusChain(), card);
}

void StartPage::setRecentFiles(RecentFiles* files) {
  recent_->setModel(files);
  const auto follow = [this, files] { noRecent_->setVisible(files->rowCount() == 0); };
  connect(files, &RecentFiles::modelReset, this, follow);
  follow();
}

}  // namespace ks::ui
