#pragma once

#include <QLabel>
#include <QListWidget>
#include <memory>

#include "profiling/inputs/input.h"
#include "ui/views/param_form.h"

namespace ks::ui {

/// Inputs and runs, and below them the op's parameters.
class Sidebar : public QWidget {
  Q_OBJECT

 public:
  Sidebar();

  ParamForm* params() const { return params_; }

  /// Adds and selects it.
  void addInput(const std::shared_ptr<const Input>& input);
  /// Keeps the selection if it is of that kind, and otherwise takes the newest that is.
  void selectInputOfKind(const std::string& kind);
  /// Null for the built-in sample.
  std::shared_ptr<const Input> input() const { return current().input; }
  std::string inputKind() const { return current().kind; }
  QString inputName() const { return inputList_->currentItem()->text(); }

  /// Puts it first. False if it is listed already.
  bool addRun(const QString& folder);
  void markRun(const QString& folder);

 signals:
  /// By the user.
  void inputChosen();
  void runChosen(const QString& folder);

 private:
  struct Entry {
    std::string kind;
    std::shared_ptr<const Input> input;
  };

  const Entry& current() const { return inputs_.at(inputList_->currentRow()); }
  void add(const QString& name, Entry entry);
  void selectInput(int row);
  void describeInput();
  QListWidgetItem* findRun(const QString& folder) const;

  std::vector<Entry> inputs_;
  QListWidget* inputList_;
  QLabel* facts_;
  QListWidget* runList_;
  ParamForm* params_;
};

/// A run folder's name, with the time in it made readable.
QString runTitle(const QString& folder);

}  // namespace ks::ui
