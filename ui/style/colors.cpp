#include "ui/style/colors.h"

#include "core/report/charts/chart.h"

namespace facefactor {

bool isDarkPalette(const QPalette& palette) {
    return palette.color(QPalette::Window).lightness() < 128;
}

QColor getSeriesColor(int index) {
    return seriesColors[index % seriesColors.size()];
}

QColor getErrorColor(const QPalette& palette) {
    return isDarkPalette(palette) ? QColor(0xff8f70) : QColor(0xb93815);
}

QColor getSuccessColor(const QPalette& palette) {
    return isDarkPalette(palette) ? QColor(0x4fd1a5) : QColor(0x00785a);
}

} // namespace facefactor
