#pragma once

#include <QLabel>
#include <QListWidget>
#include <QPushButton>
#include <QSpinBox>
#include <memory>

#include "profiling/run/opening.h"
#include "ui/views/param_form.h"
#include "ui/window/code_list.h"
#include "ui/window/run_list.h"

namespace ks::ui {

/// Inputs, the user's kernels and runs, and below them the op's parameters.
class Sidebar : public QWidget {
  Q_OBJECT

 public:
  Sidebar();

  ParamForm* params() const { return params_; }
  OwnCode& code() const { return codeList_->code(); }
  RunList* runs() const { return runList_; }

  /// Adds and selects it. It takes the place of one that was read from the same files.
  void addInput(const std::shared_ptr<const Input>& input, const Opening& from);
  /// Keeps the selection if the op runs on it, and otherwise takes the last used that it does.
  void selectInputFor(const OpSpec& spec);
  /// How well an op suits the selected input: 0 if it cannot run on it, and the more the more of its tensors
  /// it takes.
  int fitOf(const OpSpec& spec) const { return current().fitOf(spec); }
  /// Null for the built-in sample.
  std::shared_ptr<const Input> input() const { return current().input; }

  QString inputName() const { return inputList_->currentItem()->text(); }

  /// Selects the input that has these files, if it is open. With none, the built-in one of that kind.
  void selectInputWith(const Json& files, const std::string& kind);
  /// Also takes back a row length that was refused.
  void describeInput();

 signals:
  /// By the user.
  void inputChosen();
  /// The selected input, to be read again with other options.
  void rereadWanted(const ks::Opening& item);

 private:
  struct Entry {
    std::string kind;
    std::shared_ptr<const Input> input;
    Opening from{};
    int lastUsed = 0;

    int fitOf(const OpSpec& spec) const;
  };

  const Entry& current() const { return inputs_.at(inputList_->currentRow()); }
  void add(const QString& name, Entry entry);
  void selectInput(int row);

  std::vector<Entry> inputs_;
  int uses_ = 0;
  QListWidget* inputList_;
  QLabel* facts_;
  QSpinBox* columns_ = new QSpinBox;
  QPushButton* toCloud_ = new QPushButton;
  CodeList* codeList_ = new CodeList;
  RunList* runList_ = new RunList;
  ParamForm* params_;
};

}  // namespace ks::ui
