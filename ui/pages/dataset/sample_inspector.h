#pragma once

#include "ui/models/dataset_view_model.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QDoubleSpinBox;
class QLabel;
class QPushButton;

namespace facefactor {

class FaceTile;

/// The selected image beside its preprocessed form, and the controls that edit the selection.
class SampleInspector : public QWidget {
    Q_OBJECT

public:
    explicit SampleInspector(DatasetViewModel& viewModel);

signals:
    void comparisonRequested(const facefactor::Indices& samples);

private:
    QWidget* makeEditors();
    void listPeople();
    void showSelection();
    void showNotes();
    void showPreview();
    [[nodiscard]] SampleFlags selectedFlags() const;

    DatasetViewModel& viewModel_;
    QLabel* title_;
    FaceTile* original_;
    FaceTile* preprocessed_;
    QLabel* notes_;
    QPushButton* showDuplicate_;
    QPushButton* acceptPerson_;
    QComboBox* person_;
    QDoubleSpinBox* weight_;
    QCheckBox* excluded_;
    QCheckBox* distinct_;
    QWidget* editors_;
    Strings listedPeople_;
    /// Losing focus relabels only after a text edit; otherwise a mixed selection would get a single label.
    bool isPersonEdited_ = false;
};

} // namespace facefactor
