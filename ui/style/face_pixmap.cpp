#include "ui/style/face_pixmap.h"

#include "core/linalg/missing_values.h"
#include "ui/style/images.h"

namespace facefactor {

QPixmap makeFacePixmap(const QImage& image, QSize box, double pixelRatio) {
    if (image.isNull())
        return {};
    const QSize size = image.size().scaled(box * pixelRatio, Qt::KeepAspectRatio).expandedTo({1, 1});
    // Strong enlargements use nearest-neighbor scaling, to show the pixels that a method receives.
    const auto mode =
        size.width() > 2.5 * pixelRatio * image.width() ? Qt::FastTransformation : Qt::SmoothTransformation;
    QPixmap pixmap = QPixmap::fromImage(image.scaled(size, Qt::IgnoreAspectRatio, mode));
    pixmap.setDevicePixelRatio(pixelRatio);
    return pixmap;
}

QPixmap makeFacePixmap(const Image& image, QSize box, double pixelRatio) {
    constexpr float tolerance = 1e-3F;
    const bool isGray = !(image.array() < -tolerance || image.array() > 1 + tolerance).any();
    return makeFacePixmap(isGray ? toQImage(toBytes(image)) : makeNormalizedImage(fillWithMean(image)), box,
                          pixelRatio);
}

QPixmap makeFacePixmap(const StoredImage& image, QSize box, double pixelRatio) {
    return makeFacePixmap(image.hasNegatives() ? makeNormalizedImage(image.toFloatImage())
                                               : toQImage(image.toByteImage()),
                          box, pixelRatio);
}

QString formatImageSize(ImageSize size) {
    return QStringLiteral("%1 × %2").arg(size.width).arg(size.height);
}

} // namespace facefactor
