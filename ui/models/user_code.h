#pragma once

#include <QFileSystemWatcher>
#include <QTimer>
#include <optional>

#include "profiling/model/request.h"
#include "profiling/user_code/kernel_file.h"
#include "profiling/user_code/op_folder.h"

namespace ks::ui {

/// The user's kernels, op folders and problem files that are open, kept as they are on disk. It only reads
/// them.
class UserCode : public QObject {
  Q_OBJECT

 public:
  struct Item {
    std::string name;              ///< as a command takes it
    std::optional<OpSpec> spec;    ///< of an op's folder, or what the text of a problem file shows
    std::vector<std::string> ops;  ///< that it is for; empty if it does not say
    Constants constants;
    std::map<std::string, std::string> stamps;  ///< by path
    bool used = true;
    bool isProblem = false, hasPythonReference = false;
    bool isSolution = false;  ///< it is for the problem files that are open

    bool isFor(const std::string& op) const {
      return (ops.empty() && !isSolution) || std::ranges::count(ops, op) > 0;
    }
  };

  UserCode();

  const std::vector<Item>& items() const { return items_; }
  /// Replaces any item of the same name. Throws InputError.
  const Item& add(const std::filesystem::path& path);
  void remove(int index);
  void setUsed(int index, bool used);

  /// The op's parameters, and after them its kernels' constants.
  OpSpec withConstants(OpSpec spec) const;
  /// Adds the kernels for the request's ops, and puts a user op's folder in the place of its name. It
  /// takes out torch.compile and the gradients where no op has them.
  void addTo(Request& request) const;

 signals:
  void changed();
  /// The files of an item that is in use have changed on disk.
  void saved(const ks::ui::UserCode::Item& item);
  void unreadable(const QString& why);

 private:
  void watch();
  void readAgain();

  std::vector<Item> items_;
  QFileSystemWatcher watcher_;
  QTimer settling_;
};

}  // namespace ks::ui
