#pragma once

#include <QLabel>
#include <QListWidget>
#include <QPushButton>
#include <QSpinBox>
#include <memory>

#include "profiling/supervisor/open_target.h"

namespace ks::ui {

/// The inputs that are open, and the facts of the selected one.
class InputList : public QWidget {
  Q_OBJECT

 public:
  InputList();

  /// It takes the place of one that was read from the same files.
  void addInput(const std::shared_ptr<const Input>& input, const OpenTarget& from, bool selects);
  /// Does nothing to a built-in one.
  void closeInput();
  bool has(const OpenTarget& item) const;
  /// Of all that are open.
  std::vector<std::filesystem::path> files() const;
  /// How the selected input was opened, if its files have changed since.
  std::optional<OpenTarget> outdated() const;
  const std::string& kind() const { return current().kind; }
  /// Keeps the selection if the op runs on it, and otherwise takes the last used that it does.
  void selectInputFor(const OpSpec& spec);
  /// How well an op suits the selected input: 0 if it cannot run on it, and the more the more of its tensors
  /// it takes.
  int fitOf(const OpSpec& spec) const { return current().fitOf(spec); }
  /// Null for the built-in sample.
  std::shared_ptr<const Input> input() const { return current().input; }

  const OpenTarget& target() const { return current().from; }
  QString inputName() const { return inputList_->currentItem()->text(); }

  /// Selects the input of these facts, if it is open. Without files, that is the built-in one of its kind.
  /// If it is not open, that is said until the next call; null facts say nothing.
  void selectInputWith(const InputFacts* facts);
  bool isSelected(const InputFacts* facts) const { return current().isOf(facts); }
  /// That shows all of the facts.
  int wantedHeight() const;
  /// Also takes back a row length that was refused.
  void describeInput();

 signals:
  /// By the user.
  void inputChosen();
  void closeWanted();
  /// The selected input, to be read again with other options.
  void rereadWanted(const ks::OpenTarget& item);

 private:
  struct Entry {
    std::string kind;
    std::shared_ptr<const Input> input;
    OpenTarget from{};
    std::string stamps{};
    int lastUsed = 0;

    bool isOf(const InputFacts* facts) const;
    bool isFrom(const OpenTarget& item) const;
    int fitOf(const OpSpec& spec) const;
  };

  const Entry& current() const { return inputs_.at(inputList_->currentRow()); }
  void add(const QString& name, Entry entry);
  void selectInput(int row);

  std::vector<Entry> inputs_;
  int uses_ = 0;
  std::optional<InputFacts> ofRun_;  ///< of the input of the case that is shown
  bool isAbsent_ = false;            ///< whether that is not open
  QListWidget* inputList_;
  QLabel* facts_;
  QSpinBox* columns_ = new QSpinBox;
  QPushButton* toCloud_ = new QPushButton;
};

}  // namespace ks::ui
