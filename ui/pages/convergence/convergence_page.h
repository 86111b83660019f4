#pragma once

#include "core/report/charts/run_charts.h"
#include "ui/widgets/page_stack.h"

class QCheckBox;
class QComboBox;

namespace facefactor {

class CurvePlot;
class Document;

/// The objective of each stage of training, for the run in progress and for finished runs.
class ConvergencePage : public PageStack {
    Q_OBJECT

public:
    explicit ConvergencePage(Document& document);

    /// Plots the stages of the training in progress. `series` selects the color.
    void showLive(const std::vector<SolverStage>& stages, int series);

private:
    /// Also replaces any live curves.
    void setRuns(const std::vector<PlottedRun>& runs);
    void refresh();

    std::vector<TrainingCurves> trainings_;
    bool isLive_ = false;
    QComboBox* xAxis_;
    QComboBox* scale_;
    QCheckBox* terms_;
    QLabel* note_;
    CurvePlot* plot_;
};

} // namespace facefactor
