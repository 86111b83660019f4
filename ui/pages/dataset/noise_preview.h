#pragma once

#include "ui/models/dataset_view_model.h"

#include <QWidget>

class QDoubleSpinBox;
class QSlider;

namespace facefactor {

class FaceTile;

/// The selected image under one kind of noise, before and after preprocessing, with a control for the level.
class NoisePreview : public QWidget {
    Q_OBJECT

public:
    NoisePreview(const DatasetViewModel& viewModel, const CorruptionType& kind);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void syncWithProtocol();
    void redraw();

    const DatasetViewModel& viewModel_;
    const CorruptionType& kind_;
    FaceTile* noisy_;
    FaceTile* processed_;
    QSlider* slider_;
    QDoubleSpinBox* level_;
    std::optional<CorruptionSpec> syncedNoise_;
    Job job_{this};
};

} // namespace facefactor
