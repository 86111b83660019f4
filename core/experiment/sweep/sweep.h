#pragma once

#include "core/experiment/external/command.h"
#include "core/experiment/run.h"
#include "core/experiment/verification/verification_task.h"

namespace facefactor {

/// Keys of the axes that are not a setting of a method or classifier.
namespace axis {
inline constexpr const char* trainPerPerson = "train-per-person";
/// Values are "KIND:LEVEL" or "none".
inline constexpr const char* testNoise = "test-noise";
inline constexpr const char* trainingNoise = "train-noise";
/// Values are comma-separated lists, as on the command line.
inline constexpr const char* preprocess = "preprocess";
inline constexpr const char* augment = "augment";
inline constexpr const char* classifier = "classifier";
inline constexpr const char* preset = "preset";
inline constexpr const char* clusters = "clusters";
/// Added by planSweep() as the first axis if there are several datasets. Values are their names.
inline constexpr const char* dataset = "dataset";
} // namespace axis

/// One swept parameter and its values. A setting is ignored by the methods that do not have it.
struct SweepAxis {
    std::string key;
    Strings values{};

    bool operator==(const SweepAxis&) const = default;
};

struct SweepMethod {
    /// The experiment's seed replaces the pipeline's.
    PipelineConfig pipeline;
    /// Empty for describe(pipeline).
    std::string label{};
    /// Accuracies in percent from a paper, or the NMI of a clustering, for each point of the grid in order; NaN where
    /// it gives none. May be empty.
    std::vector<double> published{};

    bool operator==(const SweepMethod& other) const;
};

/// Clusters all images instead of evaluating recognition. Only the protocol's training noise and repeat count apply;
/// each repeat increments the seed.
struct ClusteringTask {
    /// May be unset only for the method "auto", which estimates it.
    std::optional<int> clusterCount{};

    bool operator==(const ClusteringTask&) const = default;
};

inline constexpr int maxSeedCount = 1000;

enum class PairedTest { CorrectedT, Wilcoxon, McNemar };

/// How reports compare the methods. It does not affect any cell.
struct SignificanceOptions {
    /// The label or id of the method that the others are tested against; empty for the best at each grid point.
    std::string referenceMethod{};
    /// The test that marks the accuracies. If unset: the corrected t-test, or McNemar's if there is only one split.
    std::optional<PairedTest> markingTest{};

    bool operator==(const SignificanceOptions&) const = default;
};

/// Every method at every combination of the axes' values, on the same splits and the same noise.
struct Experiment {
    std::string title{};
    std::string description{};
    std::vector<SweepMethod> methods{};
    std::vector<SweepAxis> axes{};
    Protocol protocol{};
    std::uint64_t seed = 1;
    std::optional<ClusteringTask> clustering{};
    /// The attribute by which reports break the accuracy down, or empty.
    std::string breakdownAttribute{};
    /// If set, pairs of images are verified instead. Its attribute is `breakdownAttribute`.
    std::optional<VerificationTask> verification{};
    SignificanceOptions significance{};

    bool operator==(const Experiment&) const = default;
};

inline constexpr int maxSweepCellCount = 5000;

/// One method at one point of the grid.
struct Cell {
    int method = 0;
    /// The index of its value on each axis.
    std::vector<int> position{};
    /// With every default spelled out.
    PipelineConfig pipeline{};
    Protocol protocol{};
    /// A hash of the data, the settings, the seed and the code. Cells with equal keys have equal results, unless they
    /// run an external method, whose code is not hashed.
    std::string key{};
    /// The published result, from 0 to 1.
    std::optional<double> published{};
    std::optional<ClusteringTask> clustering{};
    /// A hash of splits that a file or an attribute defines, which the settings only refer to.
    std::optional<std::string> splitHash{};
    /// planSweep() resolves it for the dataset.
    std::optional<VerificationTask> verification{};
    /// Its value's index on `axis::dataset`; 0 without that axis.
    int datasetIndex = 0;
};

/// What makeCells() needs to know about a dataset.
struct DatasetSignature {
    std::string fingerprint;
    SampleKind sampleKind = SampleKind::CroppedFaces;
};

std::string formatLabel(const SweepMethod& method);

/// A display title, with the method's title instead of its id, and without the settings that `axes` replace.
std::string formatTitle(const SweepMethod& method, const std::vector<SweepAxis>& axes = {});

/// The number of combinations of the axes' values; 1 without axes.
int countGridPoints(const Experiment& experiment);

/// Cells are ordered by method, then by point, with the last axis changing fastest.
int computeCellIndex(const Experiment& experiment, int method, const std::vector<int>& position);

/// The value of `Cell::key` in this build.
std::string computeCellKey(const Cell& cell, const std::string& datasetFingerprint);

/// Throws an Error for an unknown name, an invalid value or too many cells. It reads no data. Cells without explicit
/// steps get the defaults for `sampleKind`, as a single run does.
std::vector<Cell> makeCells(const Experiment& experiment, const std::string& datasetFingerprint,
                            SampleKind sampleKind = SampleKind::CroppedFaces);

/// makeCells() with an element of `datasets` for each value of `axis::dataset`, or one element without that axis.
std::vector<Cell> makeCellsForDatasets(const Experiment& experiment, const std::vector<DatasetSignature>& datasets);

/// Throws an Error if the setting `key` affects none of the cells, as `kernel.width` with `kernel=rbf`. The message
/// names the settings that do apply.
void validateSettingApplies(const std::vector<Cell>& cells, const std::string& key);

/// The same for each swept value, which would otherwise label a cell that was computed without it. Stored results are
/// opened without this check.
void validateAxesApply(const std::vector<SweepAxis>& axes, const std::vector<Cell>& cells);

/// Every setting of the cell, on one line. With the data and the release, they determine its result.
std::string describeSettings(const Cell& cell);

/// The cell's point, such as "rank=40, test-noise=gaussian:0.2"; empty without axes.
std::string describePoint(const Experiment& experiment, const Cell& cell);

/// A sentence that lists what else differs between the methods at some grid point: steps, augmentation, classifier or
/// rank. Empty if nothing does.
std::string describeConfounds(const Experiment& experiment, const std::vector<Cell>& cells);

/// The distinct external commands that the cells would run.
std::vector<ExternalCommand> listExternalCommands(const std::vector<Cell>& cells);

/// False for a recognition-only axis in a clustering, and for a clustering-only axis in recognition.
bool isAxisValidForTask(const std::string& key, bool isClustering);

/// The keys that can be swept with these methods.
Strings listSweepableKeys(const Experiment& experiment);

/// A heading, such as "Training images per person".
std::string getAxisTitle(const SweepAxis& sweepAxis);

/// For example "Rank: 40, Test noise: gaussian:0.1".
std::string formatPointTitle(const Experiment& experiment, const Cell& cell);

/// The values as numbers if all are numbers or levels of one noise ("none" is 0); otherwise empty.
std::vector<double> parseAxisNumbers(const SweepAxis& sweepAxis);

} // namespace facefactor
