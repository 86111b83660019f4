#pragma once

#include "core/experiment/sweep/sweep_results.h"
#include "ui/jobs/job.h"

#include <QWidget>

class QComboBox;

namespace facefactor {

class RankDiagramPlot;
class SaveQueue;
class TextTableView;

/// The paired tests of a sweep, or the comparison over its datasets with the critical-difference diagram. It hides
/// itself while there is nothing to test.
class SignificanceView : public QWidget {
    Q_OBJECT

public:
    explicit SignificanceView(SaveQueue& saves);

    /// `cell` selects the values of the other axes for the comparison over the datasets.
    void setSweep(const SweepResults& sweep, int cell);

signals:
    /// setSweep() must be called again.
    void scopeChanged();

private:
    QComboBox* scope_;
    TextTableView* table_;
    RankDiagramPlot* diagram_;
    Job job_{this};
};

} // namespace facefactor
