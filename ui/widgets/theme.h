#pragma once

#include <QIcon>
#include <QPalette>

namespace facefactor {

/// QPalette::BrightText is the error color.
QPalette makeThemePalette(bool isDark);

/// Applies the Fusion style and the light or dark palette to the application.
void applyTheme(bool isDark);

/// The stored preference, or else whether the current palette is dark.
bool isDarkThemePreferred();
void setDarkThemePreferred(bool isDark);

QIcon loadApplicationIcon();
/// Loads resources/icons/actions/`name`.svg, whose color suits both palettes.
QIcon loadActionIcon(const QString& name);

} // namespace facefactor
