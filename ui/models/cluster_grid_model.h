#pragma once

#include "core/data/dataset.h"
#include "core/experiment/clustering/clustering_result.h"
#include "ui/models/face_thumbnails.h"
#include "ui/models/table_model.h"

#include <QSize>

namespace facefactor {

/// A grid of faces in which each cluster starts a new row and wraps onto further rows.
class ClusterGridModel : public TableModel {
    Q_OBJECT

public:
    static constexpr QSize faceSize{72, 82};
    /// Bool: whether the sample's label differs from the majority label of its cluster.
    static constexpr int mismatchRole = Qt::UserRole;

    explicit ClusterGridModel(QObject* parent = nullptr);

    /// The clustering has one label per sample of `dataset`, or is empty.
    void setClusters(std::shared_ptr<const Dataset> dataset, const ClusteringResult& clustering);
    void setColumnCount(int count);
    /// -1 for an empty cell.
    [[nodiscard]] int sampleAt(const QModelIndex& index) const;

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    [[nodiscard]] Qt::ItemFlags flags(const QModelIndex& index) const override;

private:
    struct Cluster {
        QString title;
        /// Samples whose label differs from the majority come last.
        Indices samples;
        int majorityPerson = unlabeled;
    };

    struct Row {
        int cluster;
        /// The index of the row's first sample within the cluster.
        int first;
    };

    [[nodiscard]] std::size_t tableRowCount() const override { return rows_.size(); }
    [[nodiscard]] std::size_t tableColumnCount() const override { return columnCount_; }
    void addCluster(int number, Indices samples);
    void layOutRows();

    std::shared_ptr<const Dataset> dataset_;
    std::vector<Cluster> clusters_;
    std::vector<Row> rows_;
    int columnCount_ = 1;
    mutable FaceThumbnails thumbnails_;
};

} // namespace facefactor
