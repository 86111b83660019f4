#pragma once

class QCPColorGradient;
class QCustomPlot;
class QPalette;

namespace facefactor {

/// Applies the application's font and colors to `plot`, also after palette changes. Call once per plot.
void stylePlot(QCustomPlot& plot);
void applyPlotColors(QCustomPlot& plot, const QPalette& palette);

QCPColorGradient makeHeatMapGradient(bool isSigned);

} // namespace facefactor
