#include <gtest/gtest.h>

#include <QApplication>

#include "ui/widgets/theme.h"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  qputenv("QT_QPA_PLATFORM", "offscreen");
  qunsetenv("DISPLAY");
  QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
  const QApplication application(argc, argv);
  ks::ui::applyStyle();
  return RUN_ALL_TESTS();
}
