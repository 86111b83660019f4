#pragma once

#include "core/experiment/sweep/sweep_results.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QPushButton;

namespace facefactor {

/// Selects the current sweep cell, shows its metrics or error, and compares it with another method.
class CellBar : public QWidget {
    Q_OBJECT

public:
    /// `sweep` must outlive the bar.
    explicit CellBar(const SweepResults& sweep);

    /// Call after the sweep's cells change.
    void listChoices();
    void showCell(int cell);

signals:
    void cellSelected(int cell);
    /// `label` is as SignificanceOptions::referenceMethod.
    void referenceSelected(const std::string& label);
    void openClicked();
    void openAllClicked();

private:
    [[nodiscard]] int selectedCell() const;

    const SweepResults& sweep_;
    QComboBox* method_;
    QComboBox* point_;
    QComboBox* reference_;
    QLabel* referenceLabel_;
    QPushButton* open_;
    QPushButton* openAll_;
    QLabel* summary_;
    QLabel* comparison_;
};

} // namespace facefactor
