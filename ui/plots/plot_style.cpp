#include "ui/plots/plot_style.h"

#include "core/report/charts/chart.h"
#include "ui/style/images.h"

#include <qcustomplot.h>

#include <array>

namespace facefactor {
namespace {

class PlotPaletteWatcher : public QObject {
public:
    using QObject::QObject;

    bool eventFilter(QObject* watched, QEvent* event) override {
        if (event->type() == QEvent::PaletteChange) {
            auto* plot = static_cast<QCustomPlot*>(watched);
            applyPlotColors(*plot, QApplication::palette());
            plot->replot(QCustomPlot::rpQueuedReplot);
        }
        return false;
    }
};

} // namespace

QCPColorGradient makeHeatMapGradient(bool isSigned) {
    // Signed values use the diverging color map of signed bases.
    constexpr int stops = heatmapColors.size();
    const QImage diverging = makeDivergingImage(Eigen::RowVectorXf::LinSpaced(stops, -1, 1));
    QCPColorGradient gradient;
    for (int i = 0; i < stops; ++i)
        gradient.setColorStopAt(static_cast<double>(i) / (stops - 1),
                                isSigned ? diverging.pixelColor(i, 0) : QColor(heatmapColors[i]));
    return gradient;
}

void applyPlotColors(QCustomPlot& plot, const QPalette& palette) {
    const QColor text = palette.color(QPalette::Text);
    const QPen line(palette.color(QPalette::Dark), 0);
    const QFont font = QApplication::font();
    plot.setBackground(palette.base());
    for (QCPAxisRect* rect : plot.axisRects()) {
        for (QCPAxis* axis : rect->axes()) {
            axis->setBasePen(line);
            axis->setTickPen(line);
            axis->setSubTickPen(Qt::NoPen);
            axis->setLabelColor(text);
            axis->setLabelFont(font);
            axis->setTickLabelColor(palette.color(QPalette::PlaceholderText));
            axis->setTickLabelFont(font);
            axis->grid()->setPen(QPen(palette.color(QPalette::Midlight), 0));
            axis->grid()->setZeroLinePen(Qt::NoPen);
        }
    }
    if (plot.legend != nullptr) {
        plot.legend->setBrush(Qt::NoBrush);
        plot.legend->setBorderPen(Qt::NoPen);
        plot.legend->setTextColor(text);
        plot.legend->setFont(font);
    }
    for (QCPLayoutElement* element : plot.plotLayout()->elements(true)) {
        if (auto* title = qobject_cast<QCPTextElement*>(element))
            title->setTextColor(text);
    }
}

void stylePlot(QCustomPlot& plot) {
    applyPlotColors(plot, QApplication::palette());
    plot.installEventFilter(new PlotPaletteWatcher(&plot));
}

} // namespace facefactor
