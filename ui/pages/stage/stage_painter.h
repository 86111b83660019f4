#pragma once

#include "ui/models/stage_frame.h"

#include <QPainter>
#include <QPalette>

namespace facefactor {

enum class StageMode {
    /// The photo, the aligned face, its reconstruction or embedding, the best match and the decision.
    Identification,
    /// The photo, the aligned face, the bases and the reconstruction.
    Reconstruction
};

struct StageContent {
    StageMode mode = StageMode::Identification;
    StageFrame frame{};
    /// The number of bases in the displayed reconstruction.
    int basisCount = 0;
    /// Replaces the headline unless it is empty.
    QString message{};
    /// The line below the headline.
    QString subtitle{};
};

QString formatStageHeadline(const StageContent& content);

/// Paints the stage's columns from left to right, with a font size that is proportional to `area`.
class StagePainter {
public:
    StagePainter(QPainter& painter, const QRectF& area, const QPalette& palette, const StageContent& content);

    /// Returns the rectangle of the photo; null without one.
    QRectF paint();

private:
    /// Each function paints one column, whose title is above `column`.
    QRectF paintPhoto(const QRectF& column);
    void paintAlignedFace(const QRectF& column);
    void paintBases(const QRectF& column);
    void paintReconstruction(const QRectF& column);
    void paintNeighbors(const QRectF& column);
    void paintBestMatch(const QRectF& column);
    void paintDecision(const QRectF& column);

    /// Paints the titles and the arrows between them, and returns the columns below.
    std::vector<QRectF> paintColumnTitles(const QStringList& titles, const std::vector<double>& weights);
    /// One centered line, in a font that is `scale` times the base size, or smaller if `text` does not fit.
    void paintText(const QRectF& rect, const QString& text, double scale, const QColor& color, bool isBold = false);
    /// Fits `image` into the top of `rect`, and returns its rectangle.
    QRectF paintImage(const QRectF& rect, const QImage& image);
    /// Paints `image` and a caption at the top of `column`, and returns the remaining area.
    QRectF paintCaptionedImage(const QRectF& column, const QImage& image, const QString& caption);
    void paintBasisGrid(const QRectF& rect, int columnCount, int rowCount);
    [[nodiscard]] QColor getDecisionColor() const;

    QPainter& painter_;
    QRectF area_;
    const QPalette& palette_;
    const StageContent& content_;
    const StageFrame& frame_;
    /// The base font size in pixels, which is also the unit of all spacing.
    double unit_;
    QColor textColor_;
    QColor hintColor_;
};

} // namespace facefactor
