#include "core/report/figures/layout.h"

#include <algorithm>
#include <cmath>

namespace facefactor {
namespace {

/// Returns the y coordinate of the grid's bottom edge.
double drawImageGrid(Drawing& drawing, const std::vector<QImage>& images, QPointF corner, double width, int columns) {
    constexpr double gap = 1.2;
    const double side = (width - gap * (columns - 1)) / columns;
    double bottom = corner.y();
    for (int i = 0; i < std::ssize(images); ++i) {
        if (i % columns == 0 && i > 0)
            corner.setY(bottom + gap);
        const QSizeF size = QSizeF(images[i].size()).scaled(side, 2 * side, Qt::KeepAspectRatio);
        const QRectF rect(corner + QPointF(i % columns * (side + gap), 0), size);
        drawing.shapes.emplace_back(Drawing::Bitmap{rect, images[i]});
        bottom = std::max(bottom, rect.bottom());
    }
    return bottom;
}

double drawTitle(Drawing& drawing, const QString& title, QPointF position, double width, Qt::AlignmentFlag anchor) {
    for (const QString& line : wrapText(title, width)) {
        drawing.shapes.emplace_back(Drawing::Text{position + QPointF(0, Drawing::lineHeight / 2), line, anchor});
        position.ry() += Drawing::lineHeight;
    }
    return position.y();
}

} // namespace

Drawing layOutFigure(const ImageSheet& sheet, double width) {
    constexpr double gap = 6;
    const bool isWide = width > 300;
    int maxImageCount = 1;
    for (const ImageBlock& block : sheet.blocks)
        maxImageCount = std::max(maxImageCount, static_cast<int>(block.images.size()));
    Drawing drawing;
    double bottom = 0;
    if (sheet.layout == ImageSheet::Layout::Rows) {
        const int columns = std::min(maxImageCount, isWide ? 12 : 6);
        for (auto [title, images, captions] : sheet.blocks) {
            images.resize(std::min<std::size_t>(images.size(), columns));
            bottom = drawImageGrid(drawing, images, {0, drawTitle(drawing, title, {0, bottom}, width, Qt::AlignLeft)},
                                   width, columns) +
                     2;
        }
    } else {
        const auto count = static_cast<int>(sheet.blocks.size());
        const int blocksPerRow = std::clamp(count, 1, isWide ? 4 : count == 3 ? 3 : 2);
        const double blockWidth = (width - gap * (blocksPerRow - 1)) / blocksPerRow;
        // A single grid is wider than tall; several grids are square.
        const double gridAspectRatio = count > 1 ? 1 : isWide ? 3.75 : 1.65;
        const int preferredColumnCount =
            std::min(maxImageCount, static_cast<int>(std::ceil(std::sqrt(maxImageCount * gridAspectRatio))));
        // Prefers a neighboring column count that fills the last row.
        const std::array candidates{preferredColumnCount, std::max(preferredColumnCount - 1, 1),
                                    preferredColumnCount + 1};
        const int columns = std::ranges::min(candidates, {}, [&](int n) { return maxImageCount % n != 0; });
        double top = 0;
        for (int i = 0; i < count; ++i) {
            top = i % blocksPerRow == 0 ? bottom : top;
            const double left = i % blocksPerRow * (blockWidth + gap);
            const double end = drawImageGrid(drawing, sheet.blocks[i].images, {left, top}, blockWidth, columns);
            bottom = std::max(bottom, drawTitle(drawing, sheet.blocks[i].title, {left + blockWidth / 2, end + 1},
                                                blockWidth, Qt::AlignHCenter) +
                                          2);
        }
    }
    drawing.size = {width, std::max(bottom - 2, 1.0)};
    return drawing;
}

} // namespace facefactor
