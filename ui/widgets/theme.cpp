#include "ui/widgets/theme.h"

#include <QApplication>
#include <QLibraryInfo>
#include <QProxyStyle>
#include <QStyleHints>
#include <QStyleOption>
#include <QToolTip>
#include <QTranslator>

#include "profiling/base/language.h"
#include "ui/models/settings.h"
#include "ui/widgets/icons.h"

namespace ks::ui {
namespace {

class Style : public QProxyStyle {
 public:
  Style() : QProxyStyle("Fusion") {}

  int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                QStyleHintReturn* result) const override {
    if (hint == SH_Slider_AbsoluteSetButtons) return Qt::LeftButton;
    return hint == SH_DialogButtonBox_ButtonsHaveIcons ? 0
                                                       : QProxyStyle::styleHint(hint, option, widget, result);
  }

  QIcon standardIcon(StandardPixmap name, const QStyleOption* option, const QWidget* widget) const override {
    const bool closes = name == SP_TitleBarCloseButton || name == SP_LineEditClearButton;
    return closes ? icon("close") : QProxyStyle::standardIcon(name, option, widget);
  }

  void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                     const QWidget* widget) const override {
    const auto* frame = qstyleoption_cast<const QStyleOptionTabWidgetFrame*>(option);
    if (frame == nullptr) return QProxyStyle::drawPrimitive(element, option, painter, widget);
    const auto dimmed = forTabs(*frame);
    QProxyStyle::drawPrimitive(element, &dimmed, painter, widget);
  }

  void drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                   const QWidget* widget) const override {
    const auto* tab = qstyleoption_cast<const QStyleOptionTab*>(option);
    if (tab == nullptr) return QProxyStyle::drawControl(element, option, painter, widget);
    const auto dimmed = forTabs(*tab);
    QProxyStyle::drawControl(element, &dimmed, painter, widget);
  }

 private:
  // Fusion fills tabs with a lightened button colour, which in the dark theme is too light for muted text.
  template <class Option>
  static Option forTabs(Option option) {
    if (option.palette.window().color().lightness() < 128)
      option.palette.setColor(QPalette::Button, option.palette.alternateBase().color());
    return option;
  }
};

QPalette paletteOf(bool dark) {
  const auto pick = [dark](QRgb inLight, QRgb inDark) { return QColor(dark ? inDark : inLight); };
  QPalette palette(pick(0xF4F5F7, 0x363A42), pick(0xEFF0F3, 0x2A2D33));
  for (const auto role :
       {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
    palette.setColor(role, pick(0x1B1E24, 0xE4E7EC));
    palette.setColor(QPalette::Disabled, role, pick(0x989DA6, 0x7A808A));
  }
  palette.setColor(QPalette::Base, pick(0xFFFFFF, 0x1E2025));
  palette.setColor(QPalette::AlternateBase, pick(0xF5F6F8, 0x25282E));
  palette.setColor(QPalette::ToolTipBase, pick(0xFFFFFF, 0x3C414A));
  palette.setColor(QPalette::PlaceholderText, pick(0x626974, 0xA3A9B4));
  palette.setColor(QPalette::Highlight, pick(0x2A6DB8, 0x2F66A6));
  palette.setColor(QPalette::HighlightedText, Qt::white);
  palette.setColor(QPalette::Link, pick(0x1F5FA8, 0x7DB4F0));
  palette.setColor(QPalette::BrightText, pick(0xB3261E, 0xFF9A8F));  // of what is refused
  return palette;
}

void applyTheme() {
  const QString theme = remembered().value("theme").toString();
  const bool dark = theme == "dark" ||
                    (theme != "light" && QApplication::styleHints()->colorScheme() == Qt::ColorScheme::Dark);
  QApplication::setPalette(paletteOf(dark));
  QToolTip::setPalette(paletteOf(dark));
}

}  // namespace

void applyStyle() {
  QApplication::setStyle(new Style);
  QApplication::setWindowIcon(applicationIcon());
  QApplication::setDesktopFileName("kernelscope");
  applyTheme();
  QObject::connect(QApplication::styleHints(), &QStyleHints::colorSchemeChanged, qApp, applyTheme);
}

void applyLanguage() {
  const QString chosen = remembered().value("language").toString();
  const QLocale locale = chosen.isEmpty() ? QLocale::system() : QLocale(chosen);
  const auto install = [&](const QString& name, const QString& folder) {
    auto* translations = new QTranslator(qApp);
    return translations->load(locale, name, "_", folder) && QApplication::installTranslator(translations);
  };
  if (locale.language() == QLocale::English || !install("kernelscope", ":/translations")) return;
  install("qtbase", QLibraryInfo::path(QLibraryInfo::TranslationsPath));
  translator = [](const char* english) { return QApplication::translate("ks", english).toStdString(); };
}

void chooseTheme(const QString& theme) {
  remembered().setValue("theme", theme);
  applyTheme();
}

}  // namespace ks::ui
