#include "ui/pages/recognition/score_histogram.h"

#include "ui/style/colors.h"

#include <QCoreApplication>
#include <QPainter>

#include <algorithm>
#include <array>

namespace facefactor {
namespace {

struct ScoreHistogramText {
    Q_DECLARE_TR_FUNCTIONS(ScoreHistogramText)
};

/// `positions` are in [0, 1] across `area`. The tallest bar has the height of `area`.
void paintHistogram(QPainter& painter, const QRectF& area, const Vector& positions, QColor color) {
    constexpr int bins = 36;
    std::array<double, bins> counts{};
    for (const float position : positions)
        ++counts[std::clamp(static_cast<int>(position * bins), 0, bins - 1)];
    const double maxCount = std::max(std::ranges::max(counts), 1.0);
    const double width = area.width() / bins;
    color.setAlpha(150);
    for (int bin = 0; bin < bins; ++bin) {
        const double height = area.height() * counts[bin] / maxCount;
        painter.fillRect(QRectF(area.left() + bin * width, area.bottom() - height, width - 1, height), color);
    }
}

} // namespace

ScoreHistogram::ScoreHistogram(QWidget* parent) : QWidget(parent) {
    setFixedHeight(2 * fontMetrics().height() + 50);
    setAccessibleName(ScoreHistogramText::tr("The strength of the match"));
    setToolTip(ScoreHistogramText::tr(
        "How near the face is to that person: 0 is like a stranger, 1 is like a training image.\n"
        "The bars show images and people that were held out in training."));
}

void ScoreHistogram::setScore(float score, float threshold, const DecisionThreshold::State& calibration) {
    calibration_ = calibration;
    score_ = score;
    threshold_ = threshold;
    setAccessibleDescription(ScoreHistogramText::tr("%1, where a name needs %2").arg(score_).arg(threshold_));
    update();
}

void ScoreHistogram::paintEvent(QPaintEvent* /*event*/) {
    if (calibration_.parameters.index() == 0)
        return;
    const float end = 1.05F * std::max({1.0F, score_, threshold_,
                                        calibration_.nonMatedScores.empty() ? 0 : calibration_.nonMatedScores.back(),
                                        calibration_.matedScores.empty() ? 0 : calibration_.matedScores.back()});
    const int line = fontMetrics().height() + 2;
    const QRectF area = QRectF(rect()).adjusted(2, line, -2, -line);
    QPainter painter(this);
    const QColor nonMatedColor = getSeriesColor(1);
    const QColor matedColor = getSuccessColor(palette());
    for (const auto& [scores, color] :
         {std::pair{&calibration_.nonMatedScores, nonMatedColor}, {&calibration_.matedScores, matedColor}})
        paintHistogram(painter, area, Eigen::Map<const Vector>(scores->data(), std::ssize(*scores)) / end, color);
    painter.setPen(nonMatedColor);
    painter.drawText(rect(), Qt::AlignLeft | Qt::AlignBottom, ScoreHistogramText::tr("Strangers"));
    painter.setPen(matedColor);
    painter.drawText(rect(), Qt::AlignRight | Qt::AlignBottom, ScoreHistogramText::tr("Known faces"));
    painter.setPen(palette().color(QPalette::Mid));
    painter.drawLine(area.bottomLeft(), area.bottomRight());

    const auto drawMarker = [&](float value, const QString& text, const QPen& pen, double top, double inset) {
        const double x = area.left() + area.width() * std::max(value, 0.0F) / end;
        const QString label = text.arg(value, 0, 'f', 2);
        const double length = fontMetrics().horizontalAdvance(label) + 4;
        painter.setPen(pen);
        painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom() + 2));
        painter.drawText(QRectF(std::max(inset, std::min(x - length / 2, width() - length - inset)), top, length, line),
                         Qt::AlignCenter, label);
    };
    drawMarker(threshold_, ScoreHistogramText::tr("A name needs %1"), QPen(palette().text(), 1, Qt::DashLine),
               area.bottom() + 1, fontMetrics().horizontalAdvance(ScoreHistogramText::tr("Known faces")) + 6);
    drawMarker(score_, ScoreHistogramText::tr("This face: %1"), QPen(palette().text(), 3), 0, 0);
}

} // namespace facefactor
