#include "ui/models/user_code.h"

#include "profiling/base/version.h"
#include "profiling/user_code/problem_file.h"
#include "ui/models/file_stamp.h"
#include "ui/models/text.h"

namespace ks::ui {
namespace fs = std::filesystem;
namespace {

// An editor's save is several events, and between them the file may be empty or gone.
constexpr int kSettlingMs = 80;

void addFile(const KernelFile& file, UserCode::Item& item) {
  item.constants.insert(file.constants.begin(), file.constants.end());
  for (const auto& content : file.contents) item.stamps[content.first] = stampOf(content.first);
}

UserCode::Item read(const std::string& name) {
  UserCode::Item item;
  if (ProblemFile::isAt(name)) {
    const ProblemFile problem = ProblemFile::read(name);
    item.name = problem.file.name();
    item.spec = problem.outline();
    item.ops = {problem.name};
    item.isProblem = item.hasPythonReference = true;
    addFile(problem.file, item);
    item.constants.clear();
    return item;
  }
  if (!fs::is_directory(name)) {
    const KernelFile file = KernelFile::read(name);
    item.name = file.name();
    item.ops = file.ops;
    item.isSolution = file.defines("ModelNew");
    for (const auto& op : splitAsShell(kOpNames)) {
      if (file.function.empty() && file.defines(op) && !item.isSolution) item.ops.push_back(op);
    }
    addFile(file, item);
    return item;
  }
  const OpFolder folder = OpFolder::read(name);
  item.name = folder.path.string();
  item.spec = folder.spec;
  item.ops = {folder.spec.name};
  item.hasPythonReference = folder.referenceKind->needsPython;
  for (const auto& path : {folder.path / "spec.json", folder.reference})
    item.stamps[path.string()] = stampOf(path);
  if (folder.referenceKind->scan != nullptr) addFile(folder.readReference(), item);
  item.constants.clear();
  for (const auto& path : folder.kernels) addFile(KernelFile::read(path.string()), item);
  return item;
}

}  // namespace

UserCode::UserCode() {
  settling_.setSingleShot(true);
  settling_.setInterval(kSettlingMs);
  connect(&settling_, &QTimer::timeout, this, &UserCode::readAgain);
  connect(&watcher_, &QFileSystemWatcher::fileChanged, &settling_, qOverload<>(&QTimer::start));
  // Not restarted, or a busy folder would put the reading off for ever.
  connect(&watcher_, &QFileSystemWatcher::directoryChanged, this, [this] {
    if (!settling_.isActive()) settling_.start();
  });
}

const UserCode::Item& UserCode::add(const fs::path& path) {
  Item item = read(path.string());
  std::erase_if(items_, [&](const Item& other) {
    return other.name == item.name || (other.spec && item.spec && other.ops == item.ops);
  });
  items_.push_back(std::move(item));
  watch();
  return items_.back();
}

void UserCode::remove(int index) {
  items_.erase(items_.begin() + index);
  watch();
}

void UserCode::setUsed(int index, bool used) {
  items_.at(index).used = used;
  emit changed();
}

// The folders too, since an editor that saves by renaming ends the watch on the file.
void UserCode::watch() {
  if (const QStringList watched = watcher_.files() + watcher_.directories(); !watched.isEmpty())
    watcher_.removePaths(watched);
  std::vector<std::string> problems;
  for (const Item& item : items_) {
    if (item.isProblem) problems.push_back(item.ops[0]);
  }
  QStringList paths;
  for (Item& item : items_) {
    if (item.isSolution) item.ops = problems;
    for (const auto& stamp : item.stamps)
      paths << qt(stamp.first) << qt(fs::path(stamp.first).parent_path().string());
  }
  paths.removeDuplicates();
  if (!paths.isEmpty()) watcher_.addPaths(paths);
  emit changed();
}

void UserCode::readAgain() {
  const auto isStale = [](const auto& stamp) { return stamp.second != stampOf(stamp.first); };
  const Item* newest = nullptr;
  bool anyStale = false;
  for (Item& item : items_) {
    const bool stale = std::ranges::any_of(item.stamps, isStale);
    anyStale = anyStale || stale;
    if (!stale && !item.spec) continue;  // a folder may have gained a kernel
    try {
      Item fresh = read(item.name);
      if (fresh.stamps == item.stamps) continue;
      fresh.used = item.used;
      item = std::move(fresh);
      anyStale = true;
      if (item.used) newest = &item;
    } catch (const std::exception& error) {
      for (auto& [path, stamp] : item.stamps) stamp = stampOf(path);
      if (stale && item.used) emit unreadable(QString::fromUtf8(error.what()));
    }
  }
  if (anyStale) watch();
  if (newest != nullptr) emit saved(Item(*newest));
}

OpSpec UserCode::withConstants(OpSpec spec) const {
  for (const Item& item : items_) {
    if (!item.used || !item.isFor(spec.name)) continue;
    for (const auto& [name, fallback] : item.constants) {
      if (spec.findParam(name) != nullptr) continue;
      ParamSpec& param = spec.params.emplace_back();
      param.name = name;
      param.fallback = fallback;
    }
  }
  return spec;
}

void UserCode::addTo(Request& request) const {
  const auto ops = request.ops;
  const auto anyOpIs = [&](bool Item::* quality) {
    return std::ranges::any_of(items_, [&](const Item& item) {
      return item.*quality && item.used && std::ranges::count(ops, item.ops[0]) > 0;
    });
  };
  request.backward = request.backward && anyOpIs(&Item::isProblem);
  const bool hasBuiltInOp = std::ranges::any_of(ops, [&](const std::string& op) {
    return std::ranges::none_of(
        items_, [&](const Item& item) { return item.used && item.spec && item.spec->name == op; });
  });
  if (!hasBuiltInOp && !anyOpIs(&Item::hasPythonReference)) std::erase(request.variants, kTorchCompile);
  for (const Item& item : items_) {
    if (!item.used || std::ranges::none_of(ops, [&](const std::string& op) { return item.isFor(op); }))
      continue;
    if (item.spec) {
      std::ranges::replace(request.ops, item.spec->name, item.name);
    } else if (!item.ops.empty() || ops.size() == 1) {  // one that does not name its op cannot be for all
      request.kernels.push_back(item.name);
    }
  }
}

}  // namespace ks::ui
