#pragma once

#include "ui/models/dataset_view_model.h"

#include <QWidget>

class QComboBox;
class QLabel;

namespace facefactor {

class FaceMapPlot;

/// A 2-D projection of the dataset, with its options. It is computed only while the tab is visible.
class MapTab : public QWidget {
    Q_OBJECT

public:
    explicit MapTab(DatasetViewModel& viewModel);

    /// A null `model` removes the run's feature space from the options.
    void setModel(std::shared_ptr<const Model> model);

signals:
    void samplesActivated(const facefactor::Indices& samples);

protected:
    void showEvent(QShowEvent* event) override;

private:
    enum Space { Pixels, Contrast, RunFeatures };
    enum Arrangement { Neighbors, Principal };

    void listColorings();
    void updateColors();
    void invalidate();
    void computeMap();

    DatasetViewModel& viewModel_;
    std::shared_ptr<const Model> model_;
    QComboBox* space_;
    QComboBox* arrangement_;
    QComboBox* coloring_;
    FaceMapPlot* plot_;
    QLabel* legend_;
    QLabel* status_;
    bool isStale_ = true;
    Job job_{this};
};

} // namespace facefactor
