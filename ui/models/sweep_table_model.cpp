#include "ui/models/sweep_table_model.h"

#include "core/io/files/qt_text.h"
#include "core/report/charts/scales.h"
#include "ui/models/sweep_summaries.h"
#include "ui/style/colors.h"
#include "ui/style/plain_tool_tip.h"

#include <QFont>
#include <QPalette>

namespace facefactor {
namespace {

std::optional<MeanStd> getCellBaseline(const CellResult& result) {
    return result.isClustering() ? computeMeanStd(result.baselineClusteringMetrics, &ClusteringMetrics::nmi)
                                 : result.summary.baseline;
}

QString formatCellMetric(const MeanStd& metric, const CellResult& result) {
    return QString::number(100 * metric.mean, 'f', 1) +
           (result.getRepeatCount() > 1 ? " ± " + QString::number(100 * metric.standardDeviation, 'f', 1) : "");
}

} // namespace

void SweepTableModel::setSweep(const SweepResults& sweep) {
    beginResetModel();
    sweep_ = sweep;
    baselines_ = findSharedBaselines(sweep_).value_or(decltype(baselines_){});
    endResetModel();
}

void SweepTableModel::setResults(const std::vector<SharedCellResult>& results) {
    sweep_.results = results;
    baselines_ = findSharedBaselines(sweep_).value_or(decltype(baselines_){});
    if (!results.empty())
        emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
}

int SweepTableModel::cellAt(const QModelIndex& index) const {
    return index.column() * rowCount() + index.row();
}

QModelIndex SweepTableModel::indexOfCell(int cell) const {
    return cell < 0 ? QModelIndex() : index(cell % rowCount(), cell / rowCount());
}

QString SweepTableModel::cellText(int cell) const {
    QString text = "·";
    if (const auto metric = computePrimaryMetric(sweep_, cell)) {
        const CellResult& result = *sweep_.results[cell];
        text = formatCellMetric(*metric, result);
        if (const auto pixels = getCellBaseline(result); pixels && !sharesBaselines())
            text += '\n' + tr("pixels %1").arg(100 * pixels->mean, 0, 'f', 1);
    } else if (sweep_.results[cell]) {
        text = sweep_.results[cell]->hasFailed() ? tr("Failed") : tr("No test");
    }
    const auto published = sweep_.cells[cell].published;
    return published ? text + '\n' + tr("paper %1").arg(100 * *published, 0, 'f', 1) : text;
}

QVariant SweepTableModel::baselineData(int row, int role) const {
    const CellResult* result = sharesBaselines() ? baselines_[row % baselines_.size()] : nullptr;
    const auto baseline = result != nullptr ? getCellBaseline(*result) : std::nullopt;
    if (role == Qt::DisplayRole)
        return baseline ? formatCellMetric(*baseline, *result) : "·";
    if (role == Qt::ForegroundRole)
        return QPalette().placeholderText();
    return role == Qt::TextAlignmentRole ? static_cast<int>(Qt::AlignCenter) : QVariant();
}

Qt::ItemFlags SweepTableModel::flags(const QModelIndex& index) const {
    return index.column() == baselineColumn() ? Qt::NoItemFlags : TableModel::flags(index);
}

QVariant SweepTableModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    if (index.column() == baselineColumn())
        return baselineData(index.row(), role);
    const int cell = cellAt(index);
    const SharedCellResult& result = sweep_.results[cell];
    switch (role) {
    case Qt::DisplayRole:
        return cellText(cell);
    case Qt::ToolTipRole:
        return makePlainToolTip(toQString(formatCellTitle(sweep_, cell)) + '\n' + formatCellSummary(sweep_, cell));
    case Qt::TextAlignmentRole:
        return static_cast<int>(Qt::AlignCenter);
    case Qt::ForegroundRole:
        return result && result->hasFailed() ? getErrorColor() : QVariant();
    case Qt::FontRole: {
        QFont font;
        const auto metric = computePrimaryMetric(sweep_, cell);
        const auto best = computePrimaryMetric(sweep_, findBestCell(sweep_, cell).value_or(cell));
        font.setBold(metric && best && sweep_.experiment.methods.size() > 1 && metric->mean >= best->mean);
        return font;
    }
    default:
        return {};
    }
}

QVariant SweepTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    const bool isRow = orientation == Qt::Vertical;
    if ((role != Qt::DisplayRole && role != Qt::ToolTipRole) || section < 0 ||
        section >= (isRow ? rowCount() : columnCount()))
        return {};
    if (!isRow && section == baselineColumn())
        return role == Qt::DisplayRole ? tr("Plain pixels") : tr("No method, with the same steps and classifier");
    QString text;
    if (sweep_.experiment.axes.empty())
        text = isRow                            ? toQString(formatMethodLabel(sweep_, section))
               : sweep_.experiment.clustering   ? tr("NMI (%)")
               : sweep_.experiment.verification ? tr("AUC (%)")
                                                : tr("Accuracy (%)");
    else
        text = toQString(isRow ? formatPointTitle(sweep_.experiment, sweep_.cells[section])
                               : formatMethodLabel(sweep_, section * rowCount()));
    // Columns are narrow, so the header shows only the settings that distinguish the method, one per line.
    if (role == Qt::DisplayRole && !isRow && !sweep_.experiment.axes.empty()) {
        const Strings labels = formatMethodTitles(sweep_);
        return toQString(abbreviateNames(labels, 20)[section]).replace(", …, ", ", …\n").replace(", ", "\n");
    }
    return role == Qt::DisplayRole ? text : makePlainToolTip(text);
}

} // namespace facefactor
