#pragma once

#include "core/experiment/sweep/sweep.h"

#include <QDialog>

class QComboBox;
class QLineEdit;

namespace facefactor {

class ExternalMethodForm;
class ParameterForm;
class ErrorLabel;

/// Editor for the label and settings of one method of an experiment. It is accepted only if they are valid.
class SweepMethodDialog : public QDialog {
    Q_OBJECT

public:
    SweepMethodDialog(SweepMethod method, QWidget* parent);

    [[nodiscard]] SweepMethod method() const;
    void accept() override;

private:
    void showFields(const Settings& values);

    SweepMethod original_;
    QLineEdit* label_;
    QLineEdit* preprocess_;
    QLineEdit* augment_;
    QComboBox* preset_;
    QComboBox* classifier_;
    ExternalMethodForm* externalForm_;
    ParameterForm* fields_;
    ErrorLabel* errorLabel_;
    /// The configuration as first read from the fields (default values omitted), to detect edits.
    PipelineConfig initialConfig_;
};

} // namespace facefactor
