#include "ui/plots/threshold_histogram.h"

#include "core/io/files/qt_text.h"
#include "core/report/charts/scales.h"
#include "ui/plots/figure_provider.h"
#include "ui/style/colors.h"

#include <QKeyEvent>
#include <QMouseEvent>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace facefactor {

ThresholdHistogram::ThresholdHistogram() {
    setAccessibleName(tr("Score histograms"));
    setToolTip(tr("Drag the threshold, or use the arrow keys. Home or a double click resets it."));
    setFocusPolicy(Qt::StrongFocus);
    setCursor(Qt::SplitHCursor);
    setMinimumSize(220, 120);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    new FigureProvider(
        this, [this] { return FigureProvider::makeConstantFactory(makeScoreHistogramChart(histograms_, threshold_)); });
}

void ThresholdHistogram::setHistograms(ScoreHistograms histograms, float reference) {
    histograms_ = std::move(histograms);
    reference_ = threshold_ = reference;
    update();
}

void ThresholdHistogram::setThreshold(float threshold) {
    if (std::exchange(threshold_, threshold) == threshold)
        return;
    update();
    emit thresholdChanged(threshold);
}

QRectF ThresholdHistogram::getPlotRect() const {
    const double lineHeight = fontMetrics().height();
    return QRectF(rect()).adjusted(14, 2 * lineHeight + 18, -14, -lineHeight - 10);
}

double ThresholdHistogram::mapFromScore(double score) const {
    const double fraction = (score - histograms_.minScore) / (histograms_.maxScore - histograms_.minScore);
    return std::lerp(getPlotRect().left(), getPlotRect().right(), std::clamp(fraction, 0.0, 1.0));
}

void ThresholdHistogram::moveThresholdTo(double fraction) {
    setThreshold(
        static_cast<float>(std::lerp(histograms_.minScore, histograms_.maxScore, std::clamp(fraction, 0.0, 1.0))));
}

void ThresholdHistogram::mousePressEvent(QMouseEvent* event) {
    mouseMoveEvent(event);
}

void ThresholdHistogram::mouseMoveEvent(QMouseEvent* event) {
    if (event->buttons().testFlag(Qt::LeftButton))
        moveThresholdTo((event->position().x() - getPlotRect().left()) / getPlotRect().width());
}

void ThresholdHistogram::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    setThreshold(reference_);
}

void ThresholdHistogram::keyPressEvent(QKeyEvent* event) {
    static const std::map<int, double> stepByKey{
        {Qt::Key_Left, -0.005}, {Qt::Key_Right, 0.005}, {Qt::Key_PageDown, -0.05}, {Qt::Key_PageUp, 0.05}};
    if (const auto step = stepByKey.find(event->key()); step != stepByKey.end())
        moveThresholdTo((mapFromScore(threshold_) - getPlotRect().left()) / getPlotRect().width() + step->second);
    else if (event->key() == Qt::Key_Home)
        setThreshold(reference_);
    else
        QWidget::keyPressEvent(event);
}

void ThresholdHistogram::paintBars(QPainter& painter, bool isMated) const {
    const QRectF plot = getPlotRect();
    const std::vector<double>& fractions = isMated ? histograms_.mated : histograms_.nonMated;
    const double maxFraction =
        std::max({std::ranges::max(histograms_.mated), std::ranges::max(histograms_.nonMated), 1e-9});
    const double binWidth = plot.width() / static_cast<double>(fractions.size());
    const double thresholdX = mapFromScore(threshold_);
    QColor color = getSeriesColor(isMated ? matedSeries : nonMatedSeries);
    // The errors are drawn solid, and the correct decisions faint.
    for (const bool isAccepted : {false, true}) {
        color.setAlpha(isAccepted == isMated ? 90 : 235);
        const QRectF side = isAccepted ? plot.adjusted(thresholdX - plot.left(), 0, 0, 0)
                                       : plot.adjusted(0, 0, thresholdX - plot.right(), 0);
        for (int bin = 0; bin < std::ssize(fractions); ++bin) {
            // A rare score is what a threshold is about, so its bin stays visible.
            const double height = fractions[bin] > 0 ? std::max(plot.height() * fractions[bin] / maxFraction, 3.0) : 0;
            painter.fillRect(QRectF(plot.left() + bin * binWidth, plot.bottom() - height, binWidth - 1, height) & side,
                             color);
        }
    }
    const QString name = isMated ? tr("Mated") : tr("Non-mated");
    const double lineHeight = fontMetrics().height();
    const double left = isMated ? plot.right() - fontMetrics().horizontalAdvance(name) - 16 : plot.left();
    painter.fillRect(QRectF(left, 6 + (lineHeight - 10) / 2, 10, 10),
                     getSeriesColor(isMated ? matedSeries : nonMatedSeries));
    painter.setPen(palette().color(QPalette::Text));
    painter.drawText(QRectF(left + 15, 6, plot.width(), lineHeight), name);
}

void ThresholdHistogram::paintAxis(QPainter& painter) const {
    const QRectF plot = getPlotRect();
    painter.setPen(palette().color(QPalette::PlaceholderText));
    painter.drawLine(plot.bottomLeft(), plot.bottomRight());
    for (const auto& [score, label] :
         computeTicks({}, {histograms_.minScore, histograms_.maxScore}, std::max(width() / 70, 2))) {
        const QPointF origin(mapFromScore(score), plot.bottom());
        painter.drawLine(origin, origin + QPointF(0, 4));
        painter.drawText(QRectF(origin + QPointF(-50, 5), QSizeF(100, fontMetrics().height())), Qt::AlignHCenter,
                         toQString(label));
    }
}

void ThresholdHistogram::paintThreshold(QPainter& painter) const {
    const QRectF plot = getPlotRect();
    painter.setPen(QPen(palette().color(QPalette::PlaceholderText), 1, Qt::DotLine));
    painter.drawLine(QLineF(mapFromScore(reference_), plot.top(), mapFromScore(reference_), plot.bottom()));

    const double x = mapFromScore(threshold_);
    const QString text = tr("Reject ◂ ▸ Accept");
    QRectF handle(0, 0, fontMetrics().horizontalAdvance(text) + 16, fontMetrics().height() + 6);
    handle.moveBottom(plot.top() - 2);
    handle.moveLeft(std::max(std::min(x - handle.width() / 2, width() - handle.width() - 1), 1.0));
    const QColor color = palette().color(hasFocus() ? QPalette::Highlight : QPalette::Text);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(color, 2));
    painter.drawLine(QLineF(x, handle.bottom(), x, plot.bottom()));
    painter.setBrush(color);
    painter.drawRoundedRect(handle, 5, 5);
    painter.setPen(palette().color(hasFocus() ? QPalette::HighlightedText : QPalette::Base));
    painter.drawText(handle, Qt::AlignCenter, text);
}

void ThresholdHistogram::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), palette().base());
    if (histograms_.mated.empty())
        return;
    paintBars(painter, false);
    paintBars(painter, true);
    paintAxis(painter);
    paintThreshold(painter);
}

} // namespace facefactor
