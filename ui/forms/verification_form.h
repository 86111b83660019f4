#pragma once

#include "core/experiment/verification/verification_task.h"

#include <QWidget>

class QComboBox;
class QLineEdit;

namespace facefactor {

/// The settings of a verification experiment: its pairs and its false accept rates.
class VerificationForm : public QWidget {
    Q_OBJECT

public:
    VerificationForm();

    /// Throws an Error if a rate is invalid.
    [[nodiscard]] VerificationTask task() const;
    void setTask(const VerificationTask& task);
    [[nodiscard]] bool usesSplits() const;

signals:
    void changed();

private:
    void showPairChoices();
    void selectPairs();

    /// Holds the selected pairs; the rates are in `rates_`.
    VerificationTask task_;
    QComboBox* pairs_;
    QLineEdit* rates_;
};

} // namespace facefactor
