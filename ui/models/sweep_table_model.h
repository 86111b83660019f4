#pragma once

#include "core/experiment/sweep/sweep_results.h"
#include "ui/models/table_model.h"

namespace facefactor {

/// Accuracy or NMI, with a column for each method and a row for each point; without a sweep, a row for each method.
/// The last column has the pixel baseline, if the methods share it.
class SweepTableModel : public TableModel {
    Q_OBJECT

public:
    using TableModel::TableModel;

    void setSweep(const SweepResults& sweep);
    /// `results` must be for the current cells. Views keep their scroll position and selection.
    void setResults(const std::vector<SharedCellResult>& results);
    [[nodiscard]] const SweepResults& sweep() const { return sweep_; }
    [[nodiscard]] int cellAt(const QModelIndex& index) const;
    [[nodiscard]] QModelIndex indexOfCell(int cell) const;
    [[nodiscard]] int baselineColumn() const { return columnCount() - 1; }
    [[nodiscard]] bool sharesBaselines() const { return !baselines_.empty(); }

    [[nodiscard]] Qt::ItemFlags flags(const QModelIndex& index) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    [[nodiscard]] std::size_t tableRowCount() const override {
        return sweep_.experiment.axes.empty() ? sweep_.cells.size() : countGridPoints(sweep_.experiment);
    }
    [[nodiscard]] std::size_t tableColumnCount() const override {
        return tableRowCount() == 0 ? 0 : sweep_.cells.size() / tableRowCount() + 1;
    }
    [[nodiscard]] QString cellText(int cell) const;
    [[nodiscard]] QVariant baselineData(int row, int role) const;

    SweepResults sweep_;
    /// For each sweep point, a result with the baseline shared by all methods. Empty if their baselines differ.
    std::vector<const CellResult*> baselines_;
};

} // namespace facefactor
