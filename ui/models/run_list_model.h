#pragma once

#include "ui/document/run_store.h"
#include "ui/models/table_model.h"

namespace facefactor {

/// The finished runs. Checking the first column overlays the run on the plots.
class RunListModel : public TableModel {
    Q_OBJECT

public:
    enum Column { Title, Accuracy, Baseline, Time };

    RunListModel(RunStore& runs, QObject* parent);

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] Qt::ItemFlags flags(const QModelIndex& index) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;

private:
    [[nodiscard]] std::size_t tableRowCount() const override { return runs_.entries().size(); }
    [[nodiscard]] QStringList columnTitles() const override {
        return {tr("Runs (tick to compare)"), tr("Accuracy"), tr("Pixels"), tr("Time")};
    }

    RunStore& runs_;
};

} // namespace facefactor
