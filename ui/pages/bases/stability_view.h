#pragma once

#include "ui/jobs/job.h"

#include <QWidget>

#include <memory>

class QLabel;
class QPushButton;
class QSpinBox;

namespace facefactor {

class ImageGrid;
class SaveQueue;
class ScoredBasisView;
struct Run;
struct RunStability;

/// Restarts a run on its training images, and shows each basis with its score and its matches.
class StabilityView : public QWidget {
    Q_OBJECT

public:
    explicit StabilityView(SaveQueue& saves);

    void setRun(std::shared_ptr<const Run> run);
    /// Null until the restarts of the current run have finished.
    [[nodiscard]] const std::shared_ptr<const RunStability>& result() const { return result_; }

private:
    void startRestarts();
    void showResult();
    void showMatches(int row);

    Job job_{this};
    QSpinBox* restartCount_;
    QPushButton* start_;
    QPushButton* export_;
    QLabel* summary_;
    ScoredBasisView* bases_;
    ImageGrid* matches_;
    std::shared_ptr<const Run> run_;
    std::shared_ptr<const RunStability> result_;
};

} // namespace facefactor
