#include "ui/pages/start/start_illustrations.h"

#include "core/data/demo_faces.h"
#include "ui/style/images.h"

#include <QCoreApplication>
#include <QPainter>

namespace facefactor {
namespace {

constexpr QSize illustrationSize(720, 300);
constexpr int illustrationFaceWidth = illustrationSize.width() / 3;

QImage paintIllustration(const std::function<void(QPainter&)>& paint) {
    QImage image(illustrationSize, QImage::Format_RGB32);
    image.fill(Qt::black);
    QPainter painter(&image);
    painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
    paint(painter);
    painter.end();
    return image;
}

QRect getIllustrationCell(int index) {
    return {index * illustrationFaceWidth, 0, illustrationFaceWidth, illustrationSize.height()};
}

/// Weights `face` by Gaussian windows, whose centers are fractions of its width and height.
Image maskFaceParts(const Image& face, const std::vector<QPointF>& centers) {
    constexpr double windowSigma = 0.085;
    return Image::NullaryExpr(face.rows(), face.cols(), [&](Index y, Index x) {
        const QPointF position(static_cast<double>(x) / face.cols(), static_cast<double>(y) / face.rows());
        double weight = 0;
        for (const QPointF center : centers)
            weight +=
                std::exp(-QPointF::dotProduct(position - center, position - center) / (2 * windowSigma * windowSigma));
        return face(y, x) * static_cast<float>(std::min(weight, 1.0));
    });
}

} // namespace

StartIllustrations renderStartIllustrations() {
    const Dataset portraits = generateDemoFaces({.personCount = 4, .imagesPerPerson = 1, .size = {96, 120}});
    const Dataset thumbnails = generateDemoFaces({.personCount = 4, .imagesPerPerson = 3, .size = {48, 60}});
    const auto paintReconstruction = [&](QPainter& painter) {
        const Image face = portraits.samples.front().image->toFloatImage();
        std::vector<QPointF> centers{{0.36, 0.45}, {0.5, 0.72}};
        painter.drawImage(getIllustrationCell(0), toQImage(toBytes(maskFaceParts(face, centers))));
        centers.insert(centers.end(), {{0.64, 0.45}, {0.5, 0.56}, {0.42, 0.27}, {0.68, 0.64}});
        painter.drawImage(getIllustrationCell(1), toQImage(toBytes(maskFaceParts(face, centers))));
        painter.drawImage(getIllustrationCell(2), toQImage(toBytes(face)));
    };
    const auto paintDataset = [&](QPainter& painter) {
        constexpr int columnCount = 6;
        const QSize cell(illustrationSize.width() / columnCount, illustrationSize.height() / 2);
        for (int index = 0; index < std::ssize(thumbnails.samples); ++index)
            painter.drawImage(QRect({index % columnCount * cell.width(), index / columnCount * cell.height()}, cell),
                              toQImage(thumbnails.samples[index].image->toByteImage()));
    };
    const auto paintIdentification = [&](QPainter& painter) {
        const QStringList names{"Alex", "Sam", QCoreApplication::translate("StartPage", "Unknown")};
        QFont font = painter.font();
        font.setPixelSize(32);
        font.setBold(true);
        painter.setFont(font);
        for (int index = 0; index < names.size(); ++index) {
            painter.drawImage(getIllustrationCell(index), toQImage(portraits.samples[index + 1].image->toByteImage()));
            const QColor color(index < 2 ? 0x00785a : 0xb93815);
            const QRect box = getIllustrationCell(index).adjusted(26, 40, -26, -54);
            const QRect label(box.left(), box.bottom(), box.width(), 44);
            painter.setPen(QPen(color, 6));
            painter.drawRect(box | label);
            painter.fillRect(label, color);
            painter.setPen(Qt::white);
            painter.drawText(label, Qt::AlignCenter, names[index]);
        }
    };
    return {paintIllustration(paintReconstruction), paintIllustration(paintDataset),
            paintIllustration(paintIdentification)};
}

} // namespace facefactor
