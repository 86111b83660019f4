#include "core/report/figures/layout.h"

#include <algorithm>

namespace facefactor {
namespace {

constexpr double explanationSectionGap = 5;

/// Shortens `text` to `width` points.
QString elideToWidth(QString text, double width) {
    if (estimateTextWidth(text) <= width)
        return text;
    while (!text.isEmpty() && estimateTextWidth(text + "…") > width)
        text.chop(1);
    return text + "…";
}

/// Each of these draws below `drawing.size.height()`, and increases it.
void appendParagraph(Drawing& drawing, const QString& text) {
    for (const QString& line : wrapText(text, drawing.size.width())) {
        drawing.shapes.emplace_back(
            Drawing::Text{{0, drawing.size.height() + Drawing::lineHeight / 2}, line, Qt::AlignLeft});
        drawing.size.rheight() += Drawing::lineHeight;
    }
}

void appendImageBlock(Drawing& drawing, const ImageBlock& block) {
    constexpr double gap = 3;
    if (block.images.empty())
        return;
    drawing.size.rheight() += explanationSectionGap;
    appendParagraph(drawing, block.title);
    const int columnCount = drawing.size.width() > 300 ? 6 : 3;
    const double pitch = drawing.size.width() / columnCount;
    const double captionWidth = block.images.size() == 1 ? drawing.size.width() : pitch - gap;
    double top = 0;
    for (int i = 0; i < std::ssize(block.images); ++i) {
        top = i % columnCount == 0 ? drawing.size.height() + 1 : top;
        const QRectF rect({i % columnCount * pitch, top},
                          QSizeF(block.images[i].size()).scaled(pitch - gap, pitch - gap, Qt::KeepAspectRatio));
        if (!block.images[i].isNull())
            drawing.shapes.emplace_back(Drawing::Bitmap{rect, block.images[i]});
        double bottom = rect.bottom() + 1;
        for (const QString& line : block.captions.value(i).split('\n')) {
            drawing.shapes.emplace_back(Drawing::Text{
                {rect.left(), bottom + Drawing::lineHeight / 2}, elideToWidth(line, captionWidth), Qt::AlignLeft});
            bottom += Drawing::lineHeight;
        }
        drawing.size.setHeight(std::max(drawing.size.height(), bottom));
    }
}

void appendCodeBars(Drawing& drawing, const CodeBars& bars) {
    constexpr double nameWidth = 72;
    constexpr double rowHeight = 34;
    drawing.size.rheight() += explanationSectionGap;
    appendParagraph(drawing, bars.title);
    const QRectF area(nameWidth, drawing.size.height() + 1, drawing.size.width() - nameWidth - 8,
                      rowHeight * static_cast<double>(bars.values.rows()));
    const auto fillRect = [&](const QRectF& rect, const QColor& color) {
        drawing.shapes.emplace_back(Drawing::Line{.points = QPolygonF(rect), .color = {}, .fill = color});
    };
    double labelEnd = 0;
    for (const auto& [column, label] : bars.markedColumns) {
        const QRectF band = bars.getColumnRect(area, column);
        fillRect(band, QColor(228, 228, 228));
        const double left = std::max(band.center().x() - estimateTextWidth(label) / 2, labelEnd);
        drawing.shapes.emplace_back(
            Drawing::Text{{left, area.bottom() + Drawing::lineHeight / 2}, label, Qt::AlignLeft});
        labelEnd = left + estimateTextWidth(label) + 2;
    }
    for (int row = 0; row < bars.values.rows(); ++row) {
        for (const QRectF& bar : bars.layOutRow(area, row))
            fillRect(bar, QColor(seriesColors.at(row)));
        const QStringList lines = bars.rowNames[row].split('\n');
        double y =
            area.top() + (row + 0.5) * rowHeight - static_cast<double>(lines.size() - 1) * Drawing::lineHeight / 2;
        for (const QString& line : lines) {
            drawing.shapes.emplace_back(Drawing::Text{{0, y}, elideToWidth(line, nameWidth - 2), Qt::AlignLeft});
            y += Drawing::lineHeight;
        }
    }
    drawing.size.setHeight(area.bottom() + (bars.markedColumns.empty() ? 0 : Drawing::lineHeight));
}

} // namespace

Drawing layOutFigure(const ExplanationSheet& sheet, double width) {
    Drawing drawing{{width, 0}};
    appendParagraph(drawing, sheet.headline + ". " + sheet.summary);
    appendImageBlock(drawing, sheet.face);
    appendCodeBars(drawing, sheet.codes);
    appendImageBlock(drawing, sheet.evidence);
    appendImageBlock(drawing, sheet.nearest);
    return drawing;
}

} // namespace facefactor
