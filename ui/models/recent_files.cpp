#include "ui/models/recent_files.h"

#include <QDir>
#include <QFileInfo>

#include "ui/models/settings.h"
#include "ui/models/text.h"

namespace ks::ui {

RecentFiles::RecentFiles() {
  for (const QVariant& entry : remembered().value("recent").toList()) {
    if (entry.toStringList().size() >= 2) entries_ << entry.toStringList();
  }
}

void RecentFiles::add(const OpenTarget& item, bool isPair) {
  constexpr qsizetype kMax = 12;
  if (item.path.empty()) return;
  QStringList words;
  for (const auto& word : item.words(isPair)) words << qt(word);
  auto entries = entries_;
  entries.removeIf([&](const QStringList& other) {
    return other.at(1) == words.at(1) && other.count("--input") == words.count("--input") &&
           other.contains("--as-cloud") == item.options.asCloud;
  });
  entries.prepend(words);
  set(entries.mid(0, kMax));
}

void RecentFiles::remove(int row) {
  auto entries = entries_;
  entries.remove(row);
  set(entries);
}

void RecentFiles::clear() { set({}); }

void RecentFiles::set(const QList<QStringList>& entries) {
  if (entries == entries_) return;
  beginResetModel();
  entries_ = entries;
  endResetModel();
  remembered().setValue("recent", QVariantList(entries.begin(), entries.end()));
}

std::vector<std::string> RecentFiles::wordsAt(int row) const {
  std::vector<std::string> words;
  for (const QString& word : entries_.at(row)) words.push_back(word.toStdString());
  return words;
}

int RecentFiles::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(entries_.size());
}

QVariant RecentFiles::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const QStringList& words = entries_.at(index.row());
  const QFileInfo file(QDir::cleanPath(words.at(1)));
  if (role == Qt::ToolTipRole) return plainTip(file.filePath());
  if (role == kFolderRole) return file.path();
  if (role != Qt::DisplayRole) return {};
  if (words.contains("--as-cloud")) return tr("%1, as a cloud").arg(file.fileName());
  const auto others = words.count("--input") - 1;
  return others > 0 ? tr("%1 and %2 more").arg(file.fileName()).arg(others) : file.fileName();
}

}  // namespace ks::ui
