#pragma once

#include "core/experiment/run.h"
#include "core/experiment/verification/pair_plan.h"
#include "core/experiment/verification/pair_summary.h"
#include "core/experiment/verification/verification_task.h"

namespace facefactor {

/// A finished, immutable verification of many pairs.
struct PairRun {
    std::shared_ptr<const Dataset> dataset;
    /// Of the method or the network.
    std::string title{};
    /// Which pairs were verified, and what the method was fitted to.
    std::string protocol{};
    RankedPairs pairs{};
    PairSummary summary{};
    /// For a pair list: its pairs with a missing image, then those with an image that shows no face.
    std::vector<SkippedPair> skipped{};
    /// In complete sentences.
    Strings warnings{};
    /// The mean over the folds.
    double fitSeconds = 0;
};

// In each function, `task` must come from resolveVerificationTask(). Errors by group are at the threshold of
// `defaultFalseAcceptRate`.

/// Scores each pair by the cosine of its images' features. Unless the method is "none", it is fitted for each fold, to
/// images that are not in that fold's pairs.
PairRun evaluatePairs(PreprocessingCache& cache, const VerificationTask& task, const Protocol& protocol,
                      const PipelineConfig& config, Monitor& monitor);

/// Scores each pair as `verifier` scores two photos. `seed` draws the splits, if the task uses any.
PairRun evaluatePairs(const std::shared_ptr<const Dataset>& dataset, const VerificationTask& task,
                      const SplitPlan& plan, std::uint64_t seed, const FaceVerifier& verifier, Monitor& monitor);

/// All pairs of the test images of the run's first split. The run must have its dataset.
PairRun evaluateTestPairs(const Run& run, Monitor& monitor);

/// The score of a mated probe whose first candidate is wrong, which is an error at any threshold.
inline constexpr float misrankedScore = std::numeric_limits<float>::lowest();

/// The open-set searches of all splits. Each pairs a probe with a training image of its first candidate, and has their
/// comparison score. `summary` has only the counts.
PairRun collectOpenSetSearches(const Run& run);

} // namespace facefactor
