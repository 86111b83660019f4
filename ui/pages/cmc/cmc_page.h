#pragma once

#include "core/report/charts/run_charts.h"
#include "ui/widgets/page_stack.h"

namespace facefactor {

class CurvePlot;
class Document;

/// Cumulative match characteristic (CMC) curves, with open-set curves beside them.
class CmcPage : public PageStack {
    Q_OBJECT

public:
    explicit CmcPage(Document& document);

signals:
    void thresholdRequested();

private:
    /// The first run is the current one.
    void setRuns(const std::vector<PlottedRun>& runs);

    QLabel* accuracy_;
    QLabel* explanation_;
    CurvePlot* plot_;
    CurvePlot* openSet_;
    QPushButton* threshold_;
};

} // namespace facefactor
