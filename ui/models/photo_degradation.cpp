#include "ui/models/photo_degradation.h"

#include "core/base/parallel.h"
#include "core/data/corruption.h"
#include "core/data/image_operations.h"
#include "ui/style/images.h"

#include <QPainter>

#include <cmath>
#include <map>

namespace facefactor {
namespace {

/// The amounts at level 1.
struct DegradationLimits {
    double blurSigmaPerFaceWidth = 0.08;
    double gain = 0.02;
    double noiseSigma = 0.5;
    double faceWidthPixels = 6;
};

struct OcclusionSprite {
    /// Covers the face's box, and is transparent outside the occlusion.
    QImage image;
    /// The opaque region, in the pixels of `image`.
    QRect bounds;
    /// Its default position in the unit square.
    QRectF defaultRect;
};

OcclusionSprite renderOcclusionSprite(const CorruptionType& type) {
    constexpr ImageSize size{250, 280};
    constexpr double squareSide = 100;
    const bool isSquare = type.level.type == ParameterType::Integer;
    const Image blank = Image::Ones(size.height, size.width);
    const CorruptionSpec spec =
        isSquare ? CorruptionSpec{type.id, squareSide} : parseCorruption(type.id + ':' + type.level.defaultValue);
    const QImage image = makeDifferenceOverlay(blank, applyCorruption(blank, spec, Random(1)));
    QRect bounds;
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x) {
            if (qAlpha(image.pixel(x, y)) > 0)
                bounds |= QRect(x, y, 1, 1);
        }
    }
    QRectF rect = QTransform::fromScale(1.0 / size.width, 1.0 / size.height).mapRect(QRectF(bounds));
    if (isSquare)
        rect.moveCenter({0.5, 0.5});
    return {image, bounds, rect};
}

const OcclusionSprite& getOcclusionSprite(const std::string& typeId) {
    static const auto sprites = [] {
        std::map<std::string, OcclusionSprite> rendered;
        for (const CorruptionType& type : getCorruptionTypes()) {
            if (type.isOcclusion)
                rendered.emplace(type.id, renderOcclusionSprite(type));
        }
        return rendered;
    }();
    return sprites.at(typeId);
}

ImageSize scaleImageSize(ImageSize size, double factor) {
    return {std::max(1, qRound(size.width * factor)), std::max(1, qRound(size.height * factor))};
}

Image degradeChannel(Image channel, const DegradationAmounts& amounts, const Random& random) {
    // A wider blur is computed at a lower resolution, so that its time does not grow with `blurSigma`.
    constexpr double maxKernelSigma = 3;
    const ImageSize size = getImageSize(channel);
    if (amounts.blurSigma > maxKernelSigma)
        channel =
            blurImage(resizeImage(channel, scaleImageSize(size, maxKernelSigma / amounts.blurSigma)), maxKernelSigma);
    else if (amounts.blurSigma > 0)
        channel = blurImage(channel, amounts.blurSigma);
    channel = resizeImage(channel, scaleImageSize(size, amounts.resolutionScale));
    channel *= static_cast<float>(amounts.gain);
    if (amounts.noiseSigma > 0)
        channel = applyCorruption(std::move(channel), {"gaussian", amounts.noiseSigma * amounts.noiseSigma}, random);
    return channel;
}

} // namespace

DegradationAmounts computeDegradationAmounts(const PhotoDegradation& degradation, double faceWidth) {
    constexpr DegradationLimits limits;
    return {degradation.blur * limits.blurSigmaPerFaceWidth * faceWidth, 1 - degradation.darkness * (1 - limits.gain),
            degradation.noise * limits.noiseSigma,
            std::pow(std::min(1.0, limits.faceWidthPixels / faceWidth), degradation.downsampling)};
}

QTransform computeFaceTransform(const FaceBox& face) {
    return QTransform::fromTranslate(face.x, face.y)
        .rotate(face.degrees)
        .scale(face.width, face.height)
        .translate(-0.5, -0.5);
}

QRectF computeOcclusionRect(const PhotoDegradation& degradation) {
    if (degradation.occlusionType.empty())
        return {};
    const QRectF defaultRect = getOcclusionSprite(degradation.occlusionType).defaultRect;
    QRectF rect({}, defaultRect.size() * degradation.occlusionScale);
    rect.moveCenter(defaultRect.center() + degradation.occlusionOffset);
    return rect;
}

QImage degradePhoto(QImage photo, const FaceBox& face, const PhotoDegradation& degradation) {
    if (!degradation.occlusionType.empty()) {
        const OcclusionSprite& sprite = getOcclusionSprite(degradation.occlusionType);
        QPainter painter(&photo);
        painter.setRenderHint(QPainter::SmoothPixmapTransform);
        painter.setTransform(computeFaceTransform(face));
        painter.drawImage(computeOcclusionRect(degradation), sprite.image, sprite.bounds);
    }
    if (degradation.blur + degradation.darkness + degradation.noise + degradation.downsampling <= 0)
        return photo;

    // Each channel is mapped as width x height, which needs no transposition.
    using Stride = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
    const DegradationAmounts amounts = computeDegradationAmounts(degradation, face.width);
    const int channelCount = photo.depth() / 8;
    const ImageSize size = scaleImageSize({photo.width(), photo.height()}, amounts.resolutionScale);
    QImage result(size.width, size.height, photo.format());
    std::uint8_t* const resultBits = result.bits();
    parallelFor(channelCount, [&](Index channel) {
        const Eigen::Map<const ByteImage, 0, Stride> source(photo.constBits() + channel, photo.width(), photo.height(),
                                                            Stride(photo.bytesPerLine(), channelCount));
        Eigen::Map<ByteImage, 0, Stride> target(resultBits + channel, size.width, size.height,
                                                Stride(result.bytesPerLine(), channelCount));
        target =
            toBytes(degradeChannel(source.cast<float>() / 255.0F, amounts, Random(1).makeStream("noise", channel)));
    });
    return result.scaled(photo.size()).convertToFormat(photo.format());
}

} // namespace facefactor
