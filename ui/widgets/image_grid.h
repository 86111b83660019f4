#pragma once

#include "ui/style/images.h"

#include <QWidget>

#include <functional>

namespace facefactor {

/// A grid of captioned images, scaled to the available space.
class ImageGrid : public QWidget {
public:
    /// If `columns` is 0, the column count that maximizes the image size is used.
    explicit ImageGrid(const QString& name, int columns = 0);

    /// `message` is shown if there are no images.
    void setImages(std::vector<CaptionedImage> images, const QString& message = {});
    [[nodiscard]] const std::vector<CaptionedImage>& images() const { return images_; }
    /// `onClicked` receives the index of a clicked image.
    void setClickHandler(std::function<void(int)> onClicked);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    int columns_;
    std::vector<CaptionedImage> images_;
    /// Where each image was last painted.
    QList<QRect> cells_;
    std::function<void(int)> onClicked_;
};

} // namespace facefactor
