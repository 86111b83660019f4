#pragma once

#include "core/experiment/planning/pipeline_text.h"
#include "core/experiment/split_evaluation.h"

namespace facefactor {

struct Summary {
    /// Rank-1 accuracy over the splits, from 0 to 1.
    MeanStd accuracy;
    /// The mean cumulative match characteristic: rank 1, rank 2, ...
    std::vector<double> cmc{};
    /// The accuracy of the pixel baseline; none for a result that release 0.1.0 stored.
    std::optional<MeanStd> baseline{};
};

/// Over the splits that tested an enrolled person; `cmc` is empty if none did.
Summary summarizeSplits(const std::vector<SplitResult>& splits);

/// A finished, immutable evaluation.
struct Run {
    /// The requested configuration, before planning or model selection.
    PipelineConfig pipeline;
    Protocol protocol{};
    std::shared_ptr<const Dataset> dataset{};
    /// Trained on the first split.
    std::shared_ptr<const Model> model{};
    std::vector<SplitResult> splits{};
    Summary summary{};
    double seconds = 0;
};

/// An evaluation that is validated for one dataset.
struct RunPlan {
    PipelineConfig config;
    Protocol protocol;
    std::vector<Split> splits;
    PipelinePlan pipeline;
};

/// Parses `config`, draws the splits and plans the pipeline. Throws an Error that names the field if it cannot work.
/// `dataset` must be the result of applyPredictionTask() for `protocol`.
RunPlan planRun(const Dataset& dataset, const PipelineConfig& config, const Protocol& protocol);

/// Trains and tests the pipeline and its pixel baseline on every split. `plan` must be for `dataset`. The monitor gets
/// the first split's iterations and the whole run's progress. Models of open-set splits are calibrated, and the run's
/// own model is if `calibratesModel`.
Run executeRun(const std::shared_ptr<const Dataset>& dataset, const RunPlan& plan, Monitor& monitor,
               bool calibratesModel = false);

/// `applyPredictionTask`, `planRun`, then `executeRun`.
Run evaluate(const std::shared_ptr<const Dataset>& dataset, const PipelineConfig& config, const Protocol& protocol,
             Monitor& monitor, bool calibratesModel = false);

} // namespace facefactor
