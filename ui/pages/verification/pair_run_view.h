#pragma once

#include "ui/jobs/job.h"
#include "ui/pages/verification/threshold_view.h"

class QLineEdit;
class QTabWidget;

namespace facefactor {

class CurvePlot;
class GroupErrorsView;
class SaveQueue;
class TextTableModel;

/// The results of a PairRun: its threshold, curves, worst pairs and errors by group.
class PairRunView : public QWidget {
    Q_OBJECT

public:
    /// `name` starts the object names of its parts.
    PairRunView(const QString& name, SaveQueue& saves);

    /// The threshold starts at `reference`. Open-set searches have no curves or groups here.
    void setRun(std::shared_ptr<const PairRun> run, DecisionKind kind, float reference);

private:
    QWidget* buildCurves(const QString& name, SaveQueue& saves);
    QWidget* buildWorstPairs();
    void showSummary();
    void showGroups();

    std::shared_ptr<const PairRun> run_;
    QLabel* description_;
    QTabWidget* tabs_;
    ThresholdView* thresholdView_;
    QLineEdit* rates_;
    QLabel* ratesError_;
    TextTableModel* summary_;
    CurvePlot* roc_;
    CurvePlot* det_;
    PairGallery* worstMated_;
    PairGallery* worstNonMated_;
    GroupErrorsView* groups_;
    Job summaryJob_{this};
};

/// A run with the threshold at which its view starts.
struct ThresholdedPairRun {
    std::shared_ptr<const PairRun> run;
    float threshold = 0;
};

/// The threshold gives `defaultFalseAcceptRate` on the run's own non-mated pairs.
ThresholdedPairRun addDefaultThreshold(PairRun run);

} // namespace facefactor
