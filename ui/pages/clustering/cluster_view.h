#pragma once

#include "core/experiment/clustering/clustering_result.h"
#include "ui/models/cluster_grid_model.h"

#include <QTableView>

namespace facefactor {

/// Shows the faces of each cluster. A face whose label differs from its cluster's majority has a border.
class ClusterView : public QTableView {
    Q_OBJECT

public:
    explicit ClusterView(const QString& name);

    void setClusters(const std::shared_ptr<const Dataset>& dataset, const ClusteringResult& clustering);
    [[nodiscard]] Indices selectedSamples() const;
    /// Selects the face of `sample` alone, and scrolls its row to the top.
    void selectSample(int sample);

signals:
    void sampleActivated(int sample);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    ClusterGridModel* model_;
};

} // namespace facefactor
