#pragma once

#include "core/data/dataset.h"
#include "core/vision/face_box.h"
#include "ui/jobs/job.h"

#include <QCache>
#include <QPixmap>
#include <QTimer>

namespace facefactor {

/// Thumbnail cache for a dataset. It returns grayscale immediately, and loads color versions in the background.
class FaceThumbnails : public QObject {
    Q_OBJECT

public:
    FaceThumbnails();

    /// `faces` is empty or holds a crop box per sample. The cache is kept if the images and boxes are unchanged.
    void setImages(std::shared_ptr<const Dataset> dataset, std::vector<FaceBox> faces = {});
    /// `size` is in logical pixels.
    void setSize(QSize size, double pixelRatio);

    [[nodiscard]] QPixmap thumbnail(int sample);

signals:
    void colorsLoaded();

private:
    void clearCache();
    void cacheThumbnail(int sample, const QPixmap& image);
    void loadColors();

    std::shared_ptr<const Dataset> dataset_;
    std::vector<FaceBox> faces_;
    QSize size_{64, 80};
    double pixelRatio_ = 1;
    /// Keyed by sample index; an entry's cost is its pixel count.
    QCache<int, QPixmap> cache_{16'000'000};
    /// Samples whose color version is not loaded yet, in request order.
    Indices pendingSamples_;
    QTimer batchTimer_;
    Job loadJob_{this};
};

} // namespace facefactor
