#pragma once

#include "core/experiment/breakdown.h"
#include "core/experiment/run.h"
#include "core/report/charts/chart.h"
#include "core/report/inspection/error_kind.h"

namespace facefactor {

struct PlottedRun {
    std::string title;
    int series = 0;
    std::shared_ptr<const Run> run{};
};

/// For example "96.5% ± 1.2". A single split has no standard deviation; a run without test images gives "".
std::string formatRunAccuracy(const Run& run);

/// The dataset's name and the evaluation protocol.
std::string formatProtocol(const Run& run);

/// The axes of a cumulative match characteristic (CMC) chart, without curves.
CurveChart makeEmptyCmcChart();
Curve makeCmcCurve(const Summary& summary, std::string name, const Stroke& stroke);

/// CMC curves with a band of one standard deviation over the splits. Every run must have mated probes.
CurveChart makeCmcChart(const std::vector<PlottedRun>& runs);

/// TPIR against FPIR. Only runs with non-mated probes get a curve.
CurveChart makeOpenSetChart(const std::vector<PlottedRun>& runs);

/// Accuracy and its confidence interval for each value of `attribute`. `rows[i]` holds one method's accuracies, and
/// `curves[i]` gives its name and stroke.
CurveChart makeBreakdownChart(const Dataset& dataset, const std::string& attribute, std::vector<Curve> curves,
                              const std::vector<std::vector<ValueAccuracy>>& rows);

/// Includes only the runs that share the first run's images.
CurveChart makeBreakdownChart(const std::vector<PlottedRun>& runs, const std::string& attribute);
/// `rows` come from measureTestNoiseEffect().
CurveChart makeTestNoiseChart(const PlottedRun& plottedRun, const std::vector<ValueAccuracy>& rows);

/// The per-iteration objective of a finished or ongoing training.
struct TrainingCurves {
    std::string title;
    int series = 0;
    std::vector<SolverStage> stages{};
    int mainStage = 0;
    /// What the main stage's fit term measures.
    ErrorKind errorKind = ErrorKind::Pixel;
    /// False for an external method, which does not report why it stopped.
    bool hasStopReasons = true;
};

std::vector<TrainingCurves> collectTrainingCurves(const std::vector<PlottedRun>& runs);

struct ConvergenceChartOptions {
    bool isBySeconds = false;
    /// The scale stays linear if a value is negative.
    bool prefersLogScale = true;
    /// Draws the loss and the penalty as separate curves, in the stages that have a penalty.
    bool showsTerms = true;
};

bool hasPenaltyTerm(const SolverStage& stage);

/// For one training, the objective of every stage. For several, makeTrainingErrorChart(), since their objectives differ
/// in scale.
CurveChart makeConvergenceChart(const std::vector<TrainingCurves>& trainings, const ConvergenceChartOptions& view);

/// The main stage of each training: its relative error if all have the same ErrorKind, otherwise its objective divided
/// by that of the first iteration.
CurveChart makeTrainingErrorChart(const std::vector<TrainingCurves>& trainings, const ConvergenceChartOptions& view);

} // namespace facefactor
