#include "ui/models/recent_files.h"

#include <QDir>
#include <QFileInfo>

#include "ui/models/settings.h"
#include "ui/models/text.h"

namespace ks::ui {

// The settings hold each entry as the arguments that open it.
RecentFiles::RecentFiles() {
  for (const QVariant& entry : remembered().value("recent").toList()) {
    Argv arguments;
    for (const QString& argument : entry.toStringList()) arguments.push_back(argument.toStdString());
    try {
      if (auto location = InputLocation::fromArguments(arguments); !location.paths.empty())
        entries_.push_back(std::move(location));
    } catch (const InputError&) {
      continue;  // a damaged entry costs only itself
    }
  }
}

void RecentFiles::add(const OpenTarget& item, bool isPair) {
  constexpr std::size_t kMaxEntries = 12;
  if (item.path.empty()) return;
  const InputLocation added = item.location(isPair);
  auto entries = entries_;
  std::erase_if(entries, [&](const InputLocation& other) {
    return other.paths[0] == added.paths[0] && other.paths.size() == added.paths.size() &&
           other.options.asCloud == added.options.asCloud;
  });
  entries.insert(entries.begin(), added);
  entries.resize(std::min(entries.size(), kMaxEntries));
  set(entries);
}

void RecentFiles::remove(int row) {
  auto entries = entries_;
  entries.erase(entries.begin() + row);
  set(entries);
}

void RecentFiles::clear() { set({}); }

void RecentFiles::set(const std::vector<InputLocation>& entries) {
  if (std::ranges::equal(entries, entries_, {}, &InputLocation::arguments, &InputLocation::arguments)) return;
  beginResetModel();
  entries_ = entries;
  endResetModel();
  QVariantList stored;
  for (const InputLocation& entry : entries) {
    QStringList arguments;
    for (const auto& argument : entry.arguments()) arguments << qt(argument);
    stored << QVariant(arguments);
  }
  remembered().setValue("recent", stored);
}

int RecentFiles::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(entries_.size());
}

QVariant RecentFiles::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const auto& [paths, options] = entries_.at(index.row());
  const QFileInfo file(QDir::cleanPath(qt(paths[0].string())));
  if (role == Qt::ToolTipRole) return plainTip(file.filePath());
  if (role == kFolderRole) return file.path();
  if (role != Qt::DisplayRole) return {};
  if (options.asCloud) return tr("%1, as a cloud").arg(file.fileName());
  return paths.size() > 1 ? tr("%1 and %2 more").arg(file.fileName()).arg(paths.size() - 1) : file.fileName();
}

}  // namespace ks::ui
