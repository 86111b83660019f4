#include "ui/pages/stage/stage_painter.h"

#include "ui/models/photo_identification.h"
#include "ui/style/colors.h"

#include <QCoreApplication>

#include <cmath>
#include <numeric>
#include <ranges>

namespace facefactor {
namespace {

/// The size of the content, in multiples of the base font size.
constexpr double stageWidthUnits = 58;
constexpr double stageHeightUnits = 25;

struct StageText {
    Q_DECLARE_TR_FUNCTIONS(StageText)
};

QString formatStageDecision(Decision decision) {
    switch (decision) {
    case Decision::Match:
        return StageText::tr("Match");
    case Decision::PossibleMatch:
        return StageText::tr("Almost");
    case Decision::NoMatch:
        return StageText::tr("No match");
    case Decision::Uncalibrated:
        break;
    }
    return StageText::tr("No threshold");
}

QString formatRepresentationTitle(const StageFrame& frame) {
    if (frame.getBasisCount() > 0)
        return StageText::tr("Rebuilt from bases");
    return frame.model && !frame.model->pipeline.getExtractor().getTraits().outputsImage ? StageText::tr("Embedding")
                                                                                         : StageText::tr("Features");
}

} // namespace

QString formatStageHeadline(const StageContent& content) {
    const StageFrame& frame = content.frame;
    if (!content.message.isEmpty())
        return content.message;
    if (frame.photo.image.isNull())
        return StageText::tr("Open, paste or drop a photo, or switch on the camera");
    if (!frame.photo.face)
        return StageText::tr("No face found");
    if (content.mode == StageMode::Reconstruction)
        return StageText::tr("Your face, from %1 of %2 bases").arg(content.basisCount).arg(frame.getBasisCount());
    return formatDecision(*frame.model, frame.result);
}

StagePainter::StagePainter(QPainter& painter, const QRectF& area, const QPalette& palette, const StageContent& content)
    : painter_(painter), area_(area), palette_(palette), content_(content), frame_(content.frame),
      unit_(std::max(6.0, std::min(area.width() / stageWidthUnits, area.height() / stageHeightUnits))),
      textColor_(palette.color(QPalette::WindowText)), hintColor_(palette.color(QPalette::PlaceholderText)) {}

QRectF StagePainter::paint() {
    // The content is centered vertically in an area that is taller than it needs.
    const double margin = std::max(0.0, area_.height() - stageHeightUnits * unit_) / 2;
    area_.adjust(0, margin, 0, -margin);
    painter_.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
    const bool identifies = content_.mode == StageMode::Identification;
    const bool hasFace = frame_.photo.face.has_value();
    const bool hasBases = frame_.getBasisCount() > 0;
    paintText({area_.left(), area_.top(), area_.width(), 3.2 * unit_}, formatStageHeadline(content_),
              hasFace && identifies ? 2.5 : 1.8, hasFace && identifies ? getDecisionColor() : textColor_, true);
    paintText({area_.left(), area_.top() + 3.1 * unit_, area_.width(), 1.2 * unit_}, content_.subtitle, 0.8,
              hintColor_);
    const std::vector<QRectF> columns =
        identifies ? paintColumnTitles({StageText::tr("Photo"), StageText::tr("Aligned face"),
                                        formatRepresentationTitle(frame_), StageText::tr("Best match"),
                                        StageText::tr("Decision")},
                                       {3, 1.9, 2.5, 2.1, 1.7})
                   : paintColumnTitles({StageText::tr("Photo"), StageText::tr("Aligned face"),
                                        StageText::tr("Bases that weigh most"), StageText::tr("Rebuilt face")},
                                       {3, 2.2, 2.8, 3});
    if (!hasFace) {
        painter_.setPen(Qt::NoPen);
        painter_.setBrush(palette_.base());
        for (const QRectF& column : columns | std::views::drop(frame_.photo.image.isNull() ? 0 : 1))
            painter_.drawRoundedRect(
                QRectF(column.topLeft(), QSizeF(column.width(), std::min(column.height(), 1.22 * column.width()))), 8,
                8);
        return paintPhoto(columns[0]);
    }
    paintAlignedFace(columns[1]);
    if (identifies) {
        hasBases ? paintReconstruction(columns[2]) : paintNeighbors(columns[2]);
        paintBestMatch(columns[3]);
        paintDecision(columns[4]);
    } else {
        paintBases(columns[2]);
        paintImage(columns[3], renderPartialReconstruction(frame_, content_.basisCount));
    }
    return paintPhoto(columns[0]);
}

std::vector<QRectF> StagePainter::paintColumnTitles(const QStringList& titles, const std::vector<double>& weights) {
    const double gap = 1.3 * unit_;
    const double top = area_.top() + 4.8 * unit_;
    const double titleHeight = 1.9 * unit_;
    const double widthPerWeight =
        (area_.width() - gap * static_cast<double>(titles.size() - 1)) / std::reduce(weights.begin(), weights.end());
    std::vector<QRectF> columns;
    double left = area_.left();
    for (int index = 0; index < titles.size(); ++index) {
        const double width = weights[index] * widthPerWeight;
        paintText({left, top, width, titleHeight}, titles[index], 1.05, textColor_, true);
        columns.emplace_back(left, top + titleHeight, width, area_.bottom() - top - titleHeight);
        if (index > 0) {
            const QPointF center(left - gap / 2, top + titleHeight + 4.5 * unit_);
            const double size = 0.3 * unit_;
            painter_.setPen(Qt::NoPen);
            painter_.setBrush(hintColor_);
            painter_.drawPolygon(QPolygonF(QList<QPointF>{center + QPointF(-size, -2 * size), center + QPointF(size, 0),
                                                          center + QPointF(-size, 2 * size)}));
        }
        left += width + gap;
    }
    return columns;
}

QRectF StagePainter::paintPhoto(const QRectF& column) {
    if (frame_.photo.image.isNull())
        return {};
    const QRectF rect = paintImage(column.adjusted(0, 0, 0, -1.5 * unit_), frame_.photo.image);
    if (!frame_.photo.face)
        return rect;
    const double scale = rect.width() / frame_.photo.image.width();
    const QTransform toView =
        computeFaceTransform(*frame_.photo.face) * QTransform(scale, 0, 0, scale, rect.x(), rect.y());
    painter_.save();
    painter_.setClipRect(rect);
    painter_.setPen(QPen(getSeriesColor(1), 0.12 * unit_));
    painter_.setBrush(Qt::NoBrush);
    painter_.drawPolygon(toView.map(QPolygonF(QRectF(0, 0, 1, 1))));
    painter_.restore();
    paintText({column.left(), rect.bottom(), column.width(), 1.5 * unit_}, StageText::tr("Drag here to cover the face"),
              0.8, hintColor_);
    return rect;
}

void StagePainter::paintAlignedFace(const QRectF& column) {
    paintCaptionedImage(
        column, frame_.alignedFace,
        StageText::tr("%1 × %2 pixels").arg(frame_.alignedFace.width()).arg(frame_.alignedFace.height()));
}

void StagePainter::paintBases(const QRectF& column) {
    paintBasisGrid(column, 4, 4);
}

void StagePainter::paintReconstruction(const QRectF& column) {
    const QRectF rest =
        paintCaptionedImage(column, renderPartialReconstruction(frame_, content_.basisCount),
                            StageText::tr("%1 of %2 bases").arg(content_.basisCount).arg(frame_.getBasisCount()));
    paintBasisGrid(rest, 4, 1);
}

void StagePainter::paintBasisGrid(const QRectF& rect, int columnCount, int rowCount) {
    // A faint copy of the rebuilt face shows where a small basis lies.
    constexpr double faceOpacity = 0.28;
    const QImage face = renderPartialReconstruction(frame_, frame_.getBasisCount());
    const QSizeF cell = QSizeF(frame_.topBases.front().size())
                            .scaled(rect.width() / columnCount, rect.height() / rowCount, Qt::KeepAspectRatio);
    const QPointF origin(rect.center().x() - columnCount * cell.width() / 2, rect.top());
    for (int index = 0; index < std::min<Index>(columnCount * rowCount, std::ssize(frame_.topBases)); ++index) {
        const int row = index / columnCount;
        const QRectF tile(origin + QPointF(index % columnCount * cell.width(), row * cell.height()), cell);
        // A basis that is not yet in the sum is dimmed.
        painter_.setOpacity(index < content_.basisCount ? 1 : 0.15);
        const QRectF target = paintImage(tile.adjusted(2, 0, -2, -4), frame_.topBases[index]);
        painter_.setOpacity(painter_.opacity() * faceOpacity);
        painter_.drawImage(target, face);
    }
    painter_.setOpacity(1);
}

void StagePainter::paintNeighbors(const QRectF& column) {
    // Consecutive multiples of the golden angle spread any number of people evenly.
    constexpr double goldenAngle = 2.39996323;
    const double side = std::min(column.width(), column.height() - 3 * unit_);
    const QPointF center(column.center().x(), column.top() + side / 2);
    const double tileSide = 0.22 * side;
    const double radius = (side - tileSide) / 2;
    const auto computePosition = [&](const StageNeighbor& neighbor) {
        const double angle = goldenAngle * neighbor.person;
        return center + neighbor.distance * radius * QPointF(std::cos(angle), std::sin(angle));
    };
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(palette_.base());
    painter_.drawEllipse(center, side / 2, side / 2);
    for (const StageNeighbor& neighbor : frame_.neighbors | std::views::reverse) {
        const QPointF position = computePosition(neighbor);
        if (neighbor.person == frame_.result.getNearestPerson()) {
            painter_.setPen(QPen(getDecisionColor(), 0.2 * unit_));
            painter_.drawLine(center, position);
        }
        painter_.setPen(Qt::NoPen);
        painter_.setBrush(hintColor_);
        painter_.drawEllipse(position, 0.15 * unit_, 0.15 * unit_);
        paintImage({position - QPointF(tileSide, tileSide) / 2, QSizeF(tileSide, tileSide)}, neighbor.thumbnail);
    }
    painter_.setPen(QPen(textColor_, 0.08 * unit_));
    painter_.setBrush(getSeriesColor(1));
    painter_.drawEllipse(center, 0.4 * unit_, 0.4 * unit_);
    const QRectF line(column.left(), column.top() + side + 0.2 * unit_, column.width(), 1.3 * unit_);
    paintText(line, StageText::tr("This face is at the centre;"), 0.85, textColor_);
    paintText(line.translated(0, line.height()), StageText::tr("similar people are nearer"), 0.85, textColor_);
}

void StagePainter::paintBestMatch(const QRectF& column) {
    const QRectF rest = paintCaptionedImage(column, frame_.candidates.front().image, frame_.candidates.front().caption);
    if (frame_.candidates.size() < 2)
        return;
    paintText({rest.topLeft(), QSizeF(rest.width(), 1.3 * unit_)}, StageText::tr("Runners-up"), 0.8, hintColor_);
    QRectF tile(rest.left(), rest.top() + 1.3 * unit_, rest.width() / 3, rest.height() - 1.3 * unit_);
    for (const CaptionedImage& candidate : frame_.candidates | std::views::drop(1)) {
        paintImage(tile.adjusted(2, 0, -2, 0), candidate.image);
        tile.translate(tile.width(), 0);
    }
}

void StagePainter::paintDecision(const QRectF& column) {
    const IdentificationResult& result = frame_.result;
    const bool hasThreshold = result.decision != Decision::Uncalibrated;
    const QRectF gauge(column.left() + 0.3 * unit_, column.top(), 2 * unit_,
                       std::min(column.height() - 3.6 * unit_, 14 * unit_));
    const double minScore = std::min(0.0, result.threshold - 0.2);
    const auto computeY = [&](double score) {
        return gauge.bottom() - std::clamp((score - minScore) / (1 - minScore), 0.0, 1.0) * gauge.height();
    };
    painter_.fillRect(gauge, palette_.base());
    painter_.fillRect(QRectF(QPointF(gauge.left(), computeY(result.comparisonScore)), gauge.bottomRight()),
                      getDecisionColor());
    painter_.setPen(QPen(hintColor_, 1));
    painter_.setBrush(Qt::NoBrush);
    painter_.drawRect(gauge);
    if (hasThreshold) {
        const double y = computeY(result.threshold);
        painter_.setPen(QPen(textColor_, 0.16 * unit_));
        painter_.drawLine(QPointF(column.left(), y), QPointF(column.right(), y));
        const QRectF label(QPointF(gauge.right() + 0.2 * unit_, y - 1.4 * unit_), QPointF(column.right(), y));
        paintText(label, StageText::tr("Threshold"), 0.9, textColor_);
        paintText(label.translated(0, label.height()), QString::number(result.threshold, 'f', 2), 1, textColor_);
    }
    const QRectF line(column.left(), gauge.bottom() + 0.2 * unit_, column.width(), 1.6 * unit_);
    paintText(line, StageText::tr("Strength %1").arg(result.comparisonScore, 0, 'f', 2), 1, textColor_);
    paintText(line.translated(0, line.height()), formatStageDecision(result.decision), 1.3, getDecisionColor(), true);
}

void StagePainter::paintText(const QRectF& rect, const QString& text, double scale, const QColor& color, bool isBold) {
    constexpr double minShrinkFactor = 0.6;
    QFont font = painter_.font();
    font.setBold(isBold);
    font.setPixelSize(qRound(scale * unit_));
    const double fraction = rect.width() / (QFontMetricsF(font).horizontalAdvance(text) + unit_ / 2);
    font.setPixelSize(std::max(1, static_cast<int>(font.pixelSize() * std::clamp(fraction, minShrinkFactor, 1.0))));
    painter_.setFont(font);
    painter_.setPen(color);
    painter_.drawText(rect, Qt::AlignCenter | Qt::TextSingleLine | Qt::TextDontClip,
                      QFontMetricsF(font).elidedText(text, Qt::ElideRight, rect.width()));
}

QRectF StagePainter::paintImage(const QRectF& rect, const QImage& image) {
    if (image.isNull())
        return {rect.topLeft(), QSizeF()};
    const QSizeF size = QSizeF(image.size()).scaled(rect.size(), Qt::KeepAspectRatio);
    const QRectF target({rect.center().x() - size.width() / 2, rect.top()}, size);
    painter_.drawImage(target, image);
    return target;
}

QRectF StagePainter::paintCaptionedImage(const QRectF& column, const QImage& image, const QString& caption) {
    const double bottom = paintImage(column.adjusted(0, 0, 0, -5 * unit_), image).bottom();
    const QRectF line(column.left(), bottom, column.width(), 1.8 * unit_);
    paintText(line, caption, 1, textColor_);
    return {line.bottomLeft(), column.bottomRight()};
}

QColor StagePainter::getDecisionColor() const {
    const Decision decision = frame_.result.decision;
    return decision == Decision::Match     ? getSuccessColor(palette_)
           : decision == Decision::NoMatch ? getErrorColor(palette_)
                                           : textColor_;
}

} // namespace facefactor
