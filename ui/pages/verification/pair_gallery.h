#pragma once

#include "core/experiment/verification/pair_run.h"
#include "ui/jobs/job.h"

#include <QWidget>

class QLabel;

namespace facefactor {

class ImageGrid;

/// A heading over pairs of faces with their names and scores. The images are rendered in a worker thread.
class PairGallery : public QWidget {
    Q_OBJECT

public:
    /// `name` is the object name of its ImageGrid.
    explicit PairGallery(const QString& name);

    /// `message` is shown if there are no `pairs`.
    void setPairs(const QString& heading, std::shared_ptr<const Dataset> dataset, std::vector<ScoredPair> pairs,
                  const QString& message);

private:
    QLabel* heading_;
    ImageGrid* grid_;
    Job job_{this};
};

} // namespace facefactor
