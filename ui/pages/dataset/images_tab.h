#pragma once

#include "ui/models/sample_grid_model.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QLineEdit;

namespace facefactor {

class SampleGrid;

/// The thumbnail grid with its search, filter and size controls.
class ImagesTab : public QWidget {
    Q_OBJECT

public:
    explicit ImagesTab(DatasetViewModel& viewModel);

    /// Selects `samples` and scrolls to the first. Clears the filter if it hides any of them.
    void revealSamples(const Indices& samples);
    void showOnly(SampleFilter filter);
    void showOnly(const std::string& attribute, const std::string& value);

private:
    void listAttributes();
    void listValues();
    void applyFilter();
    void showCounts();

    DatasetViewModel& viewModel_;
    SampleGridModel model_;
    QLineEdit* search_;
    QComboBox* filter_;
    QComboBox* attribute_;
    QComboBox* value_;
    SampleGrid* grid_;
    QLabel* status_;
};

} // namespace facefactor
