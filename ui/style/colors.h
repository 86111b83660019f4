#pragma once

#include <QPalette>

namespace facefactor {

bool isDarkPalette(const QPalette& palette);

/// A colorblind-safe color for light and dark backgrounds. Colors repeat after eight.
QColor getSeriesColor(int index);

/// Text colors for errors and successes, readable on `palette`.
QColor getErrorColor(const QPalette& palette = {});
QColor getSuccessColor(const QPalette& palette = {});

} // namespace facefactor
