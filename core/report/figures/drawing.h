#pragma once

#include <QColor>
#include <QImage>
#include <QPolygonF>
#include <QStringList>

#include <variant>
#include <vector>

namespace facefactor {

/// A laid-out figure as a list of three primitive shapes. Coordinates are in points from the top left.
struct Drawing {
    /// In points, for all text. It stays above 8 points if a journal scales the figure down by 10%.
    static constexpr double fontSize = 9;
    static constexpr double lineHeight = 11;

    struct Line {
        QPolygonF points;
        /// An invalid color draws no outline.
        QColor color = Qt::black;
        double width = 0.5;
        /// The lengths of a dash and a gap, in points; empty for a solid line.
        QList<double> dashes{};
        /// A valid color makes the line a filled polygon.
        QColor fill{};
    };

    struct Text {
        /// The start, middle or end of the text, according to `anchor`, at half its height.
        QPointF position;
        QString text;
        Qt::AlignmentFlag anchor = Qt::AlignHCenter;
        /// Clockwise rotation about `position`.
        double degrees = 0;
        QColor color = Qt::black;
    };

    struct Bitmap {
        QRectF rect;
        QImage image;
    };

    QSizeF size{};
    std::vector<std::variant<Line, Text, Bitmap>> shapes{};
};

/// The width in points, estimated from Helvetica's metrics, so that layout needs no fonts and is reproducible.
double estimateTextWidth(const QString& text);

/// Word-wraps `text` into lines of at most `width` points.
QStringList wrapText(const QString& text, double width);

} // namespace facefactor
