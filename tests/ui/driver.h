// Drives the real window as a user would, by mouse, keys and drops.
#pragma once

#include <QAbstractItemModelTester>
#include <QImage>

#include "tests/support/program.h"
#include "ui/window/main_window.h"

namespace ks::test {

class Window : public testing::Test {
 protected:
  /// Shows the window, on these paths, and waits until it can run.
  void launch(const Argv& paths, bool faulty = false);

  template <class Widget = QWidget>
  Widget* find(const char* name) const {
    auto* widget = window->findChild<Widget*>(name);
    if (widget == nullptr) throw std::runtime_error(std::string("there is no widget ") + name);
    return widget;
  }
  std::string text(const char* label) const { return find<QLabel>(label)->text().toStdString(); }
  /// Once it has been drawn in full.
  QImage picture(const char* name) const;

  /// And then for the pictures.
  void waitFor(const std::function<bool()>& condition) const;
  /// On a sweep of so many points, and these too.
  void launchOnSweep(int points, const Argv& more = {});
  void click(const char* name) const;
  /// As "Ctrl+R", wherever the focus is.
  void press(const char* keys) const;
  /// Types the file's name into the dialog that `open` brings up.
  void answerDialog(const std::string& file, const std::function<void()>& open) const;
  /// Likewise, and waits for the export. Returns the file's bytes.
  std::string exported(const std::string& name, const std::function<void()>& open) const;
  void drop(const Argv& paths) const;
  void type(const char* field, const QString& keys) const;
  void pressRun() const;
  void runToCompletion() const;
  void waitForTheEnd() const;
  void waitForAnswer(const std::string& part) const;
  void clickRow(const std::string& variant) const;
  int rows() const { return window->page()->table()->model()->rowCount(); }
  /// In the first row of that variant.
  std::string cell(const std::string& variant, int column) const;

  Scratch scratch;
  std::unique_ptr<ui::MainWindow> window;

 private:
  QModelIndex indexOf(const std::string& variant, int column) const;
};

void hover(QWidget* widget, QPointF position);
std::string clipboard();

/// How many pixels have about this hue, and are vivid.
int pixelsOfHue(const QImage& image, int hue);

}  // namespace ks::test
