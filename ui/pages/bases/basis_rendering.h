#pragma once

#include "core/base/matrix.h"

#include <QWidget>

class QLabel;

namespace facefactor {

/// Renders `basis` scaled to its maximum absolute value: a diverging color map if `isSigned`, otherwise grayscale.
QImage renderBasis(const Image& basis, bool isSigned);

/// Like renderBasis(), scaled to `limit`, so that several images can share one scale.
QImage renderScaled(const Image& image, bool isSigned, float limit);

/// Draws the image centered in `area`, scaled to fit with its aspect ratio. Returns the target rectangle.
QRect drawScaledImage(QPainter& painter, const QRect& area, const QImage& image);

/// Shows an image scaled to the widget's size, with its aspect ratio.
class ScaledImageView : public QWidget {
    Q_OBJECT

public:
    explicit ScaledImageView(const QString& name);

    void setImage(QImage image);
    [[nodiscard]] const QImage& image() const { return image_; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QImage image_;
};

/// The color scale of renderBasis().
class BasisLegend : public QWidget {
    Q_OBJECT

public:
    BasisLegend();

    void setSigned(bool isSigned);

private:
    QLabel* low_;
    QLabel* bar_;
    QLabel* high_;
};

} // namespace facefactor
