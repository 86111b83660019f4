#include "ui/style/images.h"

namespace facefactor {
namespace {

QImage copyToQImage(const ByteImage& bytes, QImage::Format format) {
    QImage image(static_cast<int>(bytes.cols()), static_cast<int>(bytes.rows()), format);
    for (int row = 0; row < image.height(); ++row)
        Eigen::Map<Eigen::RowVectorX<std::uint8_t>>(image.scanLine(row), bytes.cols()) = bytes.row(row);
    return image;
}

QList<QRgb> makeDivergingColorTable() {
    const QColor negative(0x21, 0x66, 0xac);
    const QColor positive(0xb2, 0x18, 0x2b);
    QList<QRgb> table;
    for (int level = 0; level < 256; ++level) {
        const QColor& end = level < 128 ? negative : positive;
        const auto blend = [level](int channel) { return 255 - (255 - channel) * std::abs(level - 128) / 128; };
        table.append(qRgb(blend(end.red()), blend(end.green()), blend(end.blue())));
    }
    return table;
}

} // namespace

QImage toQImage(const ByteImage& bytes) {
    return copyToQImage(bytes, QImage::Format_Grayscale8);
}

QImage makeNormalizedImage(const Image& image) {
    if (image.size() == 0)
        return {};
    const float low = image.minCoeff();
    const float range = image.maxCoeff() - low;
    if (range <= 0)
        return toQImage(ByteImage::Constant(image.rows(), image.cols(), 128));
    return toQImage(toBytes(((image.array() - low) / range).matrix()));
}

QImage makeDivergingImage(const Image& image) {
    if (image.size() == 0)
        return {};
    static const QList<QRgb> table = makeDivergingColorTable();
    const float maxMagnitude = std::max(image.cwiseAbs().maxCoeff(), std::numeric_limits<float>::min());
    QImage indexed =
        copyToQImage(toBytes((image.array() / maxMagnitude * 0.5F + 0.5F).matrix()), QImage::Format_Indexed8);
    indexed.setColorTable(table);
    return indexed.convertToFormat(QImage::Format_RGB32);
}

QImage makeDifferenceOverlay(const Image& before, const Image& after) {
    const ByteImage levels = toBytes(after);
    QImage overlay(static_cast<int>(after.cols()), static_cast<int>(after.rows()), QImage::Format_ARGB32);
    for (int y = 0; y < overlay.height(); ++y) {
        for (int x = 0; x < overlay.width(); ++x)
            overlay.setPixel(x, y,
                             qRgba(levels(y, x), levels(y, x), levels(y, x), after(y, x) == before(y, x) ? 0 : 255));
    }
    return overlay;
}

} // namespace facefactor
