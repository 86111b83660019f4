#pragma once

#include "core/report/inspection/feature_map_parts.h"
#include "ui/jobs/job.h"

#include <QWidget>

class QComboBox;
class QLabel;

namespace facefactor {

class LazyTileView;

/// Overlays the NMF components of the embedding network's feature maps on a model's gallery faces.
class NetworkPartsView : public QWidget {
    Q_OBJECT

public:
    NetworkPartsView();

    /// `model` is null or uses an embedding network.
    void setModel(std::shared_ptr<const Model> model);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void findParts();
    void showParts();

    std::shared_ptr<const Model> model_;
    std::shared_ptr<const FeatureMapParts> parts_;
    QComboBox* part_;
    LazyTileView* faces_;
    QLabel* status_;
    Job job_{this};
};

} // namespace facefactor
