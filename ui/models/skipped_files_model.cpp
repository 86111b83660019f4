#include "ui/models/skipped_files_model.h"

#include "core/io/files/qt_text.h"
#include "ui/style/plain_tool_tip.h"

namespace facefactor {

SkippedFilesModel::SkippedFilesModel(const DatasetViewModel& viewModel, QObject* parent) : TableModel(parent) {
    connect(&viewModel, &DatasetViewModel::opened, this, [this, &viewModel] {
        beginResetModel();
        files_ = viewModel.dataset()->skipped;
        endResetModel();
    });
}

QVariant SkippedFilesModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid() || (role != Qt::DisplayRole && role != Qt::ToolTipRole))
        return {};
    const SkippedFile& file = files_[index.row()];
    const QString text = toQString(index.column() == 0 ? file.path : file.reason);
    return role == Qt::ToolTipRole ? makePlainToolTip(text) : text;
}

} // namespace facefactor
