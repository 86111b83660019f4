#pragma once

#include "ui/models/dataset_view_model.h"

#include <QScrollArea>

class QGridLayout;
class QLabel;

namespace facefactor {

class FaceTile;

/// The selected image after each preprocessing step, and under each kind of noise.
class PreviewTab : public QScrollArea {
    Q_OBJECT

public:
    explicit PreviewTab(const DatasetViewModel& viewModel);

private:
    void showStages();

    const DatasetViewModel& viewModel_;
    QGridLayout* stageLayout_;
    std::vector<FaceTile*> stageTiles_;
    QLabel* errorLabel_;
};

} // namespace facefactor
