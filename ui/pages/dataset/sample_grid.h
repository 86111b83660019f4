#pragma once

#include "ui/models/sample_grid_model.h"

#include <QTableView>

namespace facefactor {

/// A thumbnail grid grouped by person. Its column count follows its width, and its selection the view model's.
class SampleGrid : public QTableView {
    Q_OBJECT

public:
    SampleGrid(DatasetViewModel& viewModel, SampleGridModel& model);

    void setThumbnailHeight(int height);
    void scrollToSample(int sample);

protected:
    void resizeEvent(QResizeEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    void fitCells();
    void showSelection();
    void reportSelection();

    DatasetViewModel& viewModel_;
    SampleGridModel& model_;
    int thumbnailHeight_ = 66;
    /// True while the selection is being synchronized, to prevent recursion.
    bool isSyncing_ = false;
};

} // namespace facefactor
