#pragma once

#include "ui/models/photo_identification.h"

#include <QWidget>

namespace facefactor {

/// Up to four captioned thumbnails under a title. It is blank if there are none.
class ImageRow : public QWidget {
public:
    explicit ImageRow(const QString& title, QWidget* parent = nullptr);

    void setImages(std::vector<CaptionedImage> images);
    [[nodiscard]] const std::vector<CaptionedImage>& images() const { return images_; }

protected:
    void paintEvent(QPaintEvent* event) override;
    bool event(QEvent* event) override;

private:
    [[nodiscard]] QRect cell(int index) const;

    std::vector<CaptionedImage> images_;
};

} // namespace facefactor
