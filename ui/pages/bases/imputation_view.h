#pragma once

#include "ui/jobs/job.h"

#include <QWidget>

#include <memory>

class QLabel;
class QPushButton;

namespace facefactor {

class LazyTileView;
class SaveQueue;
struct Imputation;
struct Run;

/// A run's images with missing pixels, each beside its filled-in and its clean version.
class ImputationView : public QWidget {
    Q_OBJECT

public:
    explicit ImputationView(SaveQueue& saves);

    /// `run` is null, or has missing pixels.
    void setRun(std::shared_ptr<const Run> run);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void startImputing();
    void showImputations();

    Job job_{this};
    QLabel* summary_;
    QPushButton* export_;
    LazyTileView* faces_;
    std::shared_ptr<const Run> run_;
    std::shared_ptr<const std::vector<Imputation>> imputations_;
};

} // namespace facefactor
