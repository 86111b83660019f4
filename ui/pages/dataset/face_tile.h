#pragma once

#include "core/base/matrix.h"

#include <QWidget>

class QLabel;

namespace facefactor {

/// An image in a box of fixed size, above its caption.
class FaceTile : public QWidget {
    Q_OBJECT

public:
    explicit FaceTile(QSize box);

    /// An empty image leaves the box blank.
    void setFace(const Image& image, const QString& caption);
    /// Replaces the image from setFace(), and keeps the caption.
    void setColorImage(const QImage& image);

private:
    QLabel* image_;
    QLabel* caption_;
};

} // namespace facefactor
