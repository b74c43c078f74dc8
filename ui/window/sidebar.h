#pragma once

#include <QLabel>
#include <QListWidget>
#include <QPushButton>
#include <QSpinBox>
#include <memory>

#include "profiling/run/opening.h"
#include "ui/views/param_form.h"

namespace ks::ui {

/// Inputs and runs, and below them the op's parameters.
class Sidebar : public QWidget {
  Q_OBJECT

 public:
  Sidebar();

  ParamForm* params() const { return params_; }

  /// Adds and selects it. It takes the place of one that was read from the same files.
  void addInput(const std::shared_ptr<const Input>& input, const Opening& from);
  /// Keeps the selection if the op runs on it, and otherwise takes the newest that it does.
  void selectInputFor(const OpSpec& spec);
  /// How well an op suits the selected input: 0 if it cannot run on it, and the more the more of its tensors
  /// it takes.
  int fitOf(const OpSpec& spec) const { return current().fitOf(spec); }
  /// Null for the built-in sample.
  std::shared_ptr<const Input> input() const { return current().input; }

  QString inputName() const { return inputList_->currentItem()->text(); }

  /// Puts it first. False if it is listed already.
  bool addRun(const QString& folder);
  void markRun(const QString& folder);

 signals:
  /// By the user.
  void inputChosen();
  /// The selected input, to be read again with other options.
  void rereadWanted(const ks::Opening& item);
  void runChosen(const QString& folder);

 private:
  struct Entry {
    std::string kind;
    std::shared_ptr<const Input> input;
    Opening from{};

    int fitOf(const OpSpec& spec) const;
  };

  const Entry& current() const { return inputs_.at(inputList_->currentRow()); }
  void add(const QString& name, Entry entry);
  void selectInput(int row);
  void describeInput();
  QListWidgetItem* findRun(const QString& folder) const;

  std::vector<Entry> inputs_;
  QListWidget* inputList_;
  QLabel* facts_;
  QSpinBox* columns_ = new QSpinBox;
  QPushButton* toCloud_ = new QPushButton;
  QListWidget* runList_;
  ParamForm* params_;
};

/// A run folder's name, with the time in it made readable.
QString runTitle(const QString& folder);

}  // namespace ks::ui
