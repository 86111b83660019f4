#include "core/io/files/qt_text.h"
#include "core/report/figures/layout.h"

#include <algorithm>
#include <format>

namespace facefactor {

Drawing layOutFigure(const RankDiagram& diagram, double width) {
    constexpr double axisTop = 3.6 * Drawing::lineHeight;
    constexpr double cliqueSpacing = 4.5;
    constexpr double labelGap = 3;
    const auto count = static_cast<int>(diagram.entries.size());
    const auto formatEntry = [](const RankDiagram::Entry& entry) {
        return toQString(std::format("{} ({:.2f})", entry.name, entry.meanRank));
    };
    double labelWidth = 0;
    for (const RankDiagram::Entry& entry : diagram.entries)
        labelWidth = std::max(labelWidth, std::min(estimateTextWidth(formatEntry(entry)) + 1, 0.28 * width));
    const double left = labelWidth + 3 * labelGap;
    const double rankWidth = (width - 2 * left) / std::max(count - 1, 1);
    const auto mapRank = [&](double rank) { return left + (rank - 1) * rankWidth; };

    Drawing drawing;
    const auto addLine = [&](const QPolygonF& points, double lineWidth) {
        drawing.shapes.emplace_back(Drawing::Line{.points = points, .width = lineWidth});
    };
    const auto addRuler = [&](double start, double end, double y) {
        addLine({QPointF(start, y - 2), QPointF(start, y), QPointF(end, y), QPointF(end, y - 2)}, 0.7);
    };
    // With few datasets, the critical difference exceeds the whole axis.
    const double rulerLength = std::min(diagram.criticalDifference * rankWidth, width - left - 1);
    addRuler(left, left + rulerLength, 1.4 * Drawing::lineHeight);
    drawing.shapes.emplace_back(
        Drawing::Text{{left, Drawing::lineHeight / 2},
                      toQString(std::format("Critical difference {:.2f}", diagram.criticalDifference)),
                      Qt::AlignLeft});
    const int labelStep = 1 + static_cast<int>(Drawing::lineHeight / rankWidth);
    for (int rank = 1; rank <= count; ++rank) {
        if (rank > 1)
            addRuler(mapRank(rank - 1), mapRank(rank), axisTop);
        if ((rank - 1) % labelStep == 0)
            drawing.shapes.emplace_back(Drawing::Text{{mapRank(rank), axisTop - 8}, QString::number(rank)});
    }
    double cliqueY = axisTop;
    for (const auto& [first, last] : diagram.cliques) {
        cliqueY += cliqueSpacing;
        addLine({QPointF(mapRank(diagram.entries[first].meanRank) - 2, cliqueY),
                 QPointF(mapRank(diagram.entries[last].meanRank) + 2, cliqueY)},
                2.2);
    }
    // The better half is named on the left and the rest on the right, outermost first, so that no lines cross.
    double bottom = 0;
    for (const bool isLeft : {true, false}) {
        double y = cliqueY + Drawing::lineHeight;
        for (int row = 0; row < (isLeft ? (count + 1) / 2 : count / 2); ++row) {
            const RankDiagram::Entry& entry = diagram.entries[isLeft ? row : count - 1 - row];
            const double x = mapRank(entry.meanRank);
            const double end = isLeft ? left - 2 * labelGap : width - left + 2 * labelGap;
            addLine({QPointF(x, axisTop), QPointF(x, y), QPointF(end, y)}, 0.5);
            for (const QString& line : wrapText(formatEntry(entry), labelWidth)) {
                drawing.shapes.emplace_back(Drawing::Text{
                    {end + (isLeft ? -labelGap : labelGap), y}, line, isLeft ? Qt::AlignRight : Qt::AlignLeft});
                y += Drawing::lineHeight;
            }
            y += 2;
        }
        bottom = std::max(bottom, y - Drawing::lineHeight / 2);
    }
    drawing.size = {width, bottom};
    return drawing;
}

} // namespace facefactor
