#include "ui/pages/recognition/photo_list.h"

#include "core/io/files/qt_text.h"
#include "core/io/images/file_identification.h"
#include "ui/models/photo_identification.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/row_table.h"

#include <QHeaderView>

namespace facefactor {

class PhotoListModel : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : static_cast<int>(files.size());
    }
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : 2; }

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override {
        if (!index.isValid() || (role != Qt::DisplayRole && role != Qt::ToolTipRole))
            return {};
        const QString text = index.column() == 0 ? files[index.row()].section('/', role == Qt::DisplayRole ? -2 : 0)
                                                 : formatResult(index.row());
        return role == Qt::DisplayRole ? text : makePlainToolTip(text);
    }

    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        if (orientation != Qt::Horizontal || role != Qt::DisplayRole)
            return {};
        return section == 0 ? PhotoList::tr("%1 images").arg(files.size()) : PhotoList::tr("Answer");
    }

    void reset(const QStringList& newFiles) {
        beginResetModel();
        files = newFiles;
        results.clear();
        endResetModel();
    }

    void refreshResults() {
        if (model)
            applyDecisionRule(results, model->threshold.makeRule(targetFpir));
        if (!files.empty())
            emit dataChanged(index(0, 1), index(rowCount() - 1, 1));
    }

    QStringList files;
    /// The results for a prefix of `files`.
    std::vector<IdentifiedFile> results;
    std::shared_ptr<const Model> model;
    double targetFpir = defaultFalseAcceptRate;

private:
    [[nodiscard]] QString formatResult(int row) const {
        if (row >= std::ssize(results))
            return QStringLiteral("…");
        if (!results[row].errorMessage.empty())
            return toQString(results[row].errorMessage);
        QStringList names;
        for (const IdentifiedFace& face : results[row].faces)
            names << formatDecision(*model, face.result);
        return names.empty() ? PhotoList::tr("No face") : names.join(", ");
    }
};

PhotoList::PhotoList(QWidget* parent) : QTableView(parent), rows_(new PhotoListModel(this)) {
    setModel(rows_);
    setUpRowTable(*this, tr("Images and their answers"), fontMetrics().height() + 6);
    setTextElideMode(Qt::ElideMiddle);
    horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    hide();
    connect(selectionModel(), &QItemSelectionModel::currentRowChanged, this, [this](const QModelIndex& current) {
        if (current.isValid())
            emit fileSelected(rows_->files[current.row()]);
    });
}

void PhotoList::setFiles(const QStringList& files) {
    rows_->reset(files);
    setVisible(files.size() > 1);
    selectRow(0);
    identifyBatch(0);
}

void PhotoList::setRecognitionModel(std::shared_ptr<const Model> model) {
    rows_->model = std::move(model);
    rows_->results.clear();
    rows_->refreshResults();
    identifyBatch(0);
}

void PhotoList::setTargetFpir(double rate) {
    rows_->targetFpir = rate;
    rows_->refreshResults();
    emit resultsChanged();
}

const QStringList& PhotoList::files() const {
    return rows_->files;
}

const std::vector<IdentifiedFile>& PhotoList::results() const {
    return rows_->results;
}

void PhotoList::identifyBatch(int first) {
    emit resultsChanged();
    constexpr int batchSize = 8;
    if (!rows_->model || rows_->rowCount() < 2 || first >= rows_->rowCount()) {
        job_.cancel();
        return;
    }
    job_.start([model = rows_->model, files = rows_->files.mid(first, batchSize)](
                   Monitor& monitor) { return identifyFiles(*model, files, {.maxCandidateCount = 1}, monitor); },
               [this, first](const std::vector<IdentifiedFile>& results) {
                   rows_->results.insert(rows_->results.end(), results.begin(), results.end());
                   rows_->refreshResults();
                   identifyBatch(first + batchSize);
               });
}

} // namespace facefactor
