#include "core/report/figures/figure.h"

#include "core/data/image_operations.h"
#include "core/pipeline/training_set.h"

#include <algorithm>
#include <cmath>

namespace facefactor {

QImage makeGrayscaleImage(const Image& values) {
    const ByteImage rows = toBytes(values).transpose();
    const ImageSize size = getImageSize(values);
    return QImage(rows.data(), size.width, size.height, size.width, QImage::Format_Grayscale8).copy();
}

QImage tintRegions(const Image& face, const Image& regions) {
    const ImageSize size = limitPixelCount(getImageSize(face), 4 * thumbnailPixels);
    const Image gray = resizeImage(face, size).cwiseMax(0.0F).cwiseMin(1.0F);
    const Image tint = 0.7F * resizeImage(regions, size);
    QImage image(size.width, size.height, QImage::Format_RGB32);
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x) {
            const auto blendChannel = [&](float full) {
                return static_cast<int>(std::lerp(255 * gray(y, x), full, tint(y, x)));
            };
            image.setPixel(x, y, qRgb(blendChannel(255), blendChannel(110), blendChannel(0)));
        }
    }
    return image;
}

QRectF CodeBars::getColumnRect(const QRectF& area, int column) const {
    const double width = area.width() / static_cast<double>(values.cols());
    return {area.left() + column * width, area.top(), width, area.height()};
}

std::vector<QRectF> CodeBars::layOutRow(const QRectF& area, int row) const {
    constexpr double filledFraction = 0.9;
    constexpr double barWidthFraction = 0.7;
    const double maximum = std::max(values.maxCoeff(), 0.0F);
    const double minimum = std::min(values.minCoeff(), 0.0F);
    const double rowHeight = area.height() / static_cast<double>(values.rows());
    const double scale = filledFraction * rowHeight / std::max(maximum - minimum, 1e-30);
    const double baseline = area.top() + (row + (1 - filledFraction) / 2) * rowHeight + scale * maximum;
    std::vector<QRectF> bars;
    for (int column = 0; column < values.cols(); ++column) {
        const QRectF band = getColumnRect(area, column);
        const double width = barWidthFraction * band.width();
        bars.push_back(
            QRectF(band.center().x() - width / 2, baseline, width, -scale * values(row, column)).normalized());
    }
    return bars;
}

} // namespace facefactor
