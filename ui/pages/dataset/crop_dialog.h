#pragma once

#include "core/data/crop.h"

#include <QDialog>

#include <array>

class QDoubleSpinBox;

namespace facefactor {

class CropCanvas;
class ImageGrid;

/// Chooses one region for all images, by dragging over their average or by typing percentages.
class CropDialog : public QDialog {
    Q_OBJECT

public:
    /// `dataset` must have a sample.
    CropDialog(const Dataset& dataset, QWidget* parent);

    [[nodiscard]] CropRegion region() const;

private:
    void setRegion(const CropRegion& region);
    void showRegion();

    std::vector<QImage> examples_;
    CropCanvas* canvas_;
    ImageGrid* preview_;
    /// Left, top, width and height.
    std::array<QDoubleSpinBox*, 4> percentages_{};
};

} // namespace facefactor
