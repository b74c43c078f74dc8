// The look and the language of the whole application.
#pragma once

#include <QString>

namespace ks::ui {

/// The style and the icon, and the remembered theme.
void applyStyle();
/// The remembered one, or else the system's. Call it before any widget is made.
void applyLanguage();

/// "light", "dark", or blank for the system's. It is remembered.
void chooseTheme(const QString& theme);

}  // namespace ks::ui
