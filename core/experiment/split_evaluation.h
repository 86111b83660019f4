#pragma once

#include "core/base/error.h"
#include "core/base/matrix_cache.h"
#include "core/estimators/metrics/identification.h"
#include "core/experiment/protocol.h"
#include "core/experiment/training.h"

#include <expected>

namespace facefactor {

struct SplitResult {
    /// Its training samples are those that showed a face.
    Split split;
    /// For each row of the scores, an index into the dataset's people.
    std::vector<int> people{};
    /// A column for each sample of `split.test`.
    ScoreMatrix scores{};
    double fitSeconds = 0;
    std::optional<double> reconstructionError{};
    /// The threshold of the split's model.
    DecisionThreshold threshold{};
    /// The rank-1 accuracy of the pixel baseline on the same images, noise and classifier.
    std::optional<double> baselineAccuracy{};
    /// In an open-set split: each test image's comparison score against its first candidate.
    std::optional<Vector> comparisonScores{};
    /// The main stage of the fit; only an experiment's first split keeps it.
    std::optional<SolverStage> trainingCurve{};
    /// The value that each "auto" parameter became, by key; empty in files of 0.2.0 and before.
    Settings resolvedSettings{};
};

/// What the splits, methods and noises of an evaluation on one dataset share. It is thread-safe.
class EvaluationCache {
public:
    /// Corrupted test images are kept up to `probeFloatCount` values, which pays only if several fits test them.
    explicit EvaluationCache(std::shared_ptr<const Dataset> dataset, Index probeFloatCount = 0)
        : preprocessingCache_(std::move(dataset)), probes_(probeFloatCount) {}

    [[nodiscard]] PreprocessingCache& getPreprocessingCache() { return preprocessingCache_; }

    /// The preprocessed test images of a split. `splitKey` is equal for equal samples and corruption.
    std::shared_ptr<const MatrixCache::CachedMatrix> getProbes(const std::vector<Step>& steps, const Indices& samples,
                                                               const std::optional<Corruption>& corruption,
                                                               const std::string& splitKey);

    /// Calls `compute` once for each `key`.
    double getBaselineAccuracy(const std::string& key, const std::function<double()>& compute);

private:
    PreprocessingCache preprocessingCache_;
    MatrixCache probes_;
    std::mutex mutex_;
    struct BaselineEntry {
        std::mutex mutex;
        std::optional<double> accuracy;
    };
    std::map<std::string, BaselineEntry> baselines_;
};

struct SplitTask {
    const PipelinePlan& plan;
    const Protocol& protocol;
    const Split& split;
    /// The index of `split` in the protocol; it seeds the noise.
    int splitIndex = 0;
    /// The model is trained once and tested under each of these, in place of the protocol's.
    std::vector<std::optional<CorruptionSpec>> testNoises{protocol.testNoise};
    /// The model gets thumbnails and the dataset's fingerprint.
    bool keepsModel = false;
    /// It is calibrated even if the split is closed-set.
    bool calibratesModel = false;
    bool measuresBaseline = true;
    /// Sets `SplitResult::trainingCurve`.
    bool keepsTrainingCurve = false;
    /// May be null.
    DistanceCache* distances = nullptr;
};

struct SplitEvaluation {
    Model model;
    /// For each test noise, its result or why testing failed.
    std::vector<std::expected<SplitResult, Error>> results{};
};

/// Trains on one split and tests on it. Runs and sweeps both evaluate here. Throws an Error if training fails.
SplitEvaluation evaluateSplit(EvaluationCache& cache, const SplitTask& task, Monitor& monitor);

/// Scores a split's test images with a model that was trained on it in this process; without a baseline.
SplitResult testModel(const Model& model, PreprocessingCache& cache, const Split& split,
                      const std::optional<Corruption>& corruption);

} // namespace facefactor
