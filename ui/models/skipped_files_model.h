#pragma once

#include "ui/models/dataset_view_model.h"
#include "ui/models/table_model.h"

namespace facefactor {

/// The files that the dataset reader skipped, each with the reason.
class SkippedFilesModel : public TableModel {
    Q_OBJECT

public:
    explicit SkippedFilesModel(const DatasetViewModel& viewModel, QObject* parent = nullptr);

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;

private:
    [[nodiscard]] std::size_t tableRowCount() const override { return files_.size(); }
    [[nodiscard]] QStringList columnTitles() const override { return {tr("File"), tr("Why it was skipped")}; }

    std::vector<SkippedFile> files_;
};

} // namespace facefactor
