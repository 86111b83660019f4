#include "ui/models/face_thumbnails.h"

#include "core/io/images/color_preview.h"
#include "ui/style/face_pixmap.h"

#include <algorithm>

namespace facefactor {

FaceThumbnails::FaceThumbnails() {
    batchTimer_.setSingleShot(true);
    connect(&batchTimer_, &QTimer::timeout, this, &FaceThumbnails::loadColors);
}

void FaceThumbnails::setImages(std::shared_ptr<const Dataset> dataset, std::vector<FaceBox> faces) {
    if (!dataset || !dataset_ || faces != faces_ ||
        !std::ranges::equal(dataset->samples, dataset_->samples, {}, &Sample::image, &Sample::image))
        clearCache();
    dataset_ = std::move(dataset);
    faces_ = std::move(faces);
}

void FaceThumbnails::setSize(QSize size, double pixelRatio) {
    if (size != size_ || pixelRatio != pixelRatio_)
        clearCache();
    size_ = size;
    pixelRatio_ = pixelRatio;
}

void FaceThumbnails::clearCache() {
    loadJob_.cancel();
    pendingSamples_.clear();
    cache_.clear();
}

void FaceThumbnails::cacheThumbnail(int sample, const QPixmap& image) {
    cache_.insert(sample, new QPixmap(image), qsizetype{image.width()} * image.height());
}

QPixmap FaceThumbnails::thumbnail(int sample) {
    if (const QPixmap* cached = cache_.object(sample))
        return *cached;
    const Sample& source = dataset_->samples[sample];
    const FaceBox box = faces_.empty() ? FaceBox{} : faces_[sample];
    const QSize crop = QSizeF(box.width, box.height).scaled(size_ * pixelRatio_, Qt::KeepAspectRatio).toSize();
    QPixmap gray = box.width > 0
                       ? makeFacePixmap(cropImage(source.image->toFloatImage(), box, {crop.width(), crop.height()}),
                                        size_, pixelRatio_)
                       : makeFacePixmap(*source.image, size_, pixelRatio_);
    cacheThumbnail(sample, gray);
    if (source.colorReader) {
        pendingSamples_.push_back(sample);
        batchTimer_.start();
    }
    return gray;
}

void FaceThumbnails::loadColors() {
    if (loadJob_.isRunning() || pendingSamples_.empty())
        return;
    // The most recent requests are loaded first, because they are the visible ones.
    const Indices batch(pendingSamples_.end() - std::min<Index>(std::ssize(pendingSamples_), 12),
                        pendingSamples_.end());
    pendingSamples_.resize(pendingSamples_.size() - batch.size());
    loadJob_.start(
        [batch, dataset = dataset_, faces = faces_, side = qRound(size_.width() * pixelRatio_)](Monitor&) {
            std::map<int, QImage> read;
            for (const int sample : batch) {
                const QImage image =
                    makeColorPreview(dataset->samples[sample], faces.empty() ? FaceBox{} : faces[sample], side);
                if (!image.isNull() && !image.allGray())
                    read[sample] = image;
            }
            return read;
        },
        [this](const std::map<int, QImage>& read) {
            for (const auto& [sample, image] : read)
                cacheThumbnail(sample, makeFacePixmap(image, size_, pixelRatio_));
            batchTimer_.start();
            if (!read.empty())
                emit colorsLoaded();
        });
}

} // namespace facefactor
