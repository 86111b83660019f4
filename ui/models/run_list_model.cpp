#include "ui/models/run_list_model.h"

#include "core/io/files/qt_text.h"
#include "ui/models/summaries.h"
#include "ui/style/colors.h"
#include "ui/style/plain_tool_tip.h"

#include <QPainter>

#include <algorithm>

namespace facefactor {
namespace {

/// The outline keeps it visible on a selected row.
QPixmap makeOutlinedSwatch(const QColor& color) {
    QPixmap swatch(20, 6);
    swatch.fill(Qt::white);
    QPainter(&swatch).fillRect(1, 1, 18, 4, color);
    return swatch;
}

} // namespace

RunListModel::RunListModel(RunStore& runs, QObject* parent) : TableModel(parent), runs_(runs) {
    connect(&runs, &RunStore::listAboutToChange, this, &RunListModel::beginResetModel);
    connect(&runs, &RunStore::listChanged, this, &RunListModel::endResetModel);
    connect(&runs, &RunStore::entryChanged, this,
            [this](int row) { emit dataChanged(index(row, Title), index(row, Title)); });
}

QVariant RunListModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const RunEntry& entry = runs_.entries()[index.row()];
    const Run& run = *entry.run;
    if (role == Qt::DisplayRole) {
        const QString time =
            !run.splits.empty() ? tr("%1 s").arg(run.seconds, 0, 'f', run.seconds < 10 ? 1 : 0) : QString();
        const bool isOneDataset = std::ranges::all_of(runs_.entries(), [&](const RunEntry& other) {
            return other.run->model->record.datasetName == run.model->record.datasetName;
        });
        const QString dataset = toQString(run.model->record.datasetName);
        return QStringList{isOneDataset || entry.name.endsWith(dataset) ? entry.title()
                                                                        : entry.title() + " · " + dataset,
                           toQString(formatRunAccuracy(run)), formatBaseline(run), time}[index.column()];
    }
    if (role == Qt::EditRole)
        return entry.name;
    if (role == Qt::ToolTipRole)
        return makePlainToolTip(entry.title() + '\n' + toQString(formatProtocol(run)));
    if (index.column() == Title && role == Qt::DecorationRole)
        return makeOutlinedSwatch(getSeriesColor(entry.series()));
    if (index.column() == Title && role == Qt::CheckStateRole)
        return entry.isOverlaid ? Qt::Checked : Qt::Unchecked;
    return {};
}

Qt::ItemFlags RunListModel::flags(const QModelIndex& index) const {
    return TableModel::flags(index)
        .setFlag(Qt::ItemIsUserCheckable, index.column() == Title)
        .setFlag(Qt::ItemIsEditable, index.column() == Title);
}

bool RunListModel::setData(const QModelIndex& index, const QVariant& value, int role) {
    if (index.column() != Title || (role != Qt::CheckStateRole && role != Qt::EditRole))
        return false;
    role == Qt::EditRole ? runs_.rename(index.row(), value.toString())
                         : runs_.setOverlaid(index.row(), value.toInt() == Qt::Checked);
    return true;
}

} // namespace facefactor
