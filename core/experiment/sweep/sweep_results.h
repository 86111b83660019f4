#pragma once

#include "core/base/version.h"
#include "core/estimators/metrics/confusion_matrix.h"
#include "core/estimators/metrics/t_test.h"
#include "core/estimators/metrics/verification.h"
#include "core/experiment/breakdown.h"
#include "core/experiment/clustering/clustering_result.h"
#include "core/experiment/open_set.h"
#include "core/experiment/predictions.h"
#include "core/experiment/sweep/sweep.h"
#include "core/experiment/verification/pair_summary.h"

namespace facefactor {

/// A finished or failed cell; immutable.
struct CellResult {
    /// The error message; empty on success. The other members of a failed cell are empty.
    std::string failure{};
    std::vector<SplitResult> splits{};
    Summary summary{};
    /// The rank-1 accuracy of each split that has a mated probe.
    std::vector<double> accuracies{};
    /// Computed from the pooled scores of all splits.
    VerificationMetrics verification{};
    /// Means over the splits.
    std::optional<double> reconstructionError{};
    double fitSeconds = 0;
    /// The operating point at the default false accept rate; set for open-set splits.
    std::optional<OpenSetPoint> openSetPoint{};
    /// For a clustering, one element for each seed. Of the members above, it sets only the reconstruction error and the
    /// fit time.
    std::vector<ClusteringResult> clusterings{};
    std::vector<ClusteringMetrics> clusteringMetrics{};
    std::vector<ClusteringMetrics> baselineClusteringMetrics{};
    PredictionSummary predictions{};
    /// Set for a verification. Of the members above, it sets only `verification` and the fit time.
    std::optional<PairSummary> pairSummary{};

    [[nodiscard]] bool hasFailed() const { return !failure.empty(); }
    [[nodiscard]] bool isClustering() const { return !clusterings.empty(); }
    /// The number of splits with a mated probe, of clustering seeds, or of folds with both kinds of pair.
    [[nodiscard]] std::size_t getRepeatCount() const {
        return pairSummary ? pairSummary->foldAucs.size() : accuracies.size() + clusterings.size();
    }
};

using SharedCellResult = std::shared_ptr<const CellResult>;

/// Computes a cell's metrics from its splits.
CellResult summarizeCell(std::vector<SplitResult> splits);
/// Computes a cell's metrics from its clusterings of a labeled dataset.
CellResult summarizeCell(const Dataset& dataset, std::vector<ClusteringResult> clusterings);

struct SweepDataset {
    std::shared_ptr<const Dataset> dataset;
    std::string fingerprint;
};

/// An experiment on its datasets, finished or not. Copies are cheap.
struct SweepResults {
    Experiment experiment{};
    /// The first dataset. For that of a cell, call getCellDataset().
    std::shared_ptr<const Dataset> dataset{};
    std::string datasetFingerprint{};
    std::vector<Cell> cells{};
    /// For each cell; null until it is done.
    std::vector<SharedCellResult> results{};
    /// The version that computed the cells.
    std::string release = getVersion();
    /// The datasets after the first, in the order of `axis::dataset`.
    std::vector<SweepDataset> otherDatasets{};
};

/// All datasets, by Cell::datasetIndex.
std::vector<SweepDataset> listSweepDatasets(const SweepResults& sweep);
const std::shared_ptr<const Dataset>& getCellDataset(const SweepResults& sweep, int cell);
const std::string& getCellFingerprint(const SweepResults& sweep, int cell);
/// The datasets' names, and their fingerprints, separated by commas.
std::string joinDatasetNames(const SweepResults& sweep);
std::string joinDatasetFingerprints(const SweepResults& sweep);

/// Creates all cells, without results. Throws an Error if the experiment is invalid.
SweepResults planSweep(const Experiment& experiment, const std::shared_ptr<const Dataset>& dataset);
/// The same for one or more datasets. Published results apply to the first.
SweepResults planSweep(const Experiment& experiment, const std::vector<std::shared_ptr<const Dataset>>& datasets);

/// The heading of each method's column. It reflects the steps that the dataset gave the method.
Strings formatMethodTitles(const SweepResults& sweep);
std::string makeMethodTitle(const SweepResults& sweep, int methodIndex);

/// The attribute that the experiment requests, or else the one that defines its splits; empty if there is none.
std::string resolveBreakdownAttribute(const SweepResults& sweep);

/// Empty unless the cell has a mated probe.
std::vector<ValueAccuracy> computeAccuracyByAttribute(const SweepResults& sweep, int cell, std::string_view attribute);

/// A paired t-test of the two cells' accuracies. None unless both finished on the same splits, of which there are at
/// least two.
std::optional<PairedTTestResult> compareCells(const CellResult& first, const CellResult& second);

/// For each point of the grid, a finished cell that has the pixel baseline of all its methods, or null. Nothing if the
/// methods of some point have different baselines.
std::optional<std::vector<const CellResult*>> findSharedBaselines(const SweepResults& sweep);

/// Pools `splits`. Rows and columns are indices into the dataset's people.
ConfusionMatrix computeConfusionMatrix(const Dataset& dataset, const std::vector<SplitResult>& splits);

/// Converts a finished cell to a run: retrains its first split for the model, and keeps the cell's scores.
Run makeRunFromCell(const SweepResults& sweep, int cell, Monitor& monitor);

} // namespace facefactor
