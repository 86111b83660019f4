#pragma once

#include "core/base/parameters.h"
#include "core/data/dataset.h"
#include "core/estimators/metrics/clustering_metrics.h"
#include "core/estimators/metrics/identification.h"
#include "core/vision/face_box.h"

namespace facefactor {

inline constexpr int unclustered = -1;
inline constexpr int maxClusterCount = 4000;

/// The clustering of a dataset.
struct ClusteringResult {
    /// The cluster of each sample, from 0 in order of first appearance; `unclustered` if it is excluded or has no face.
    std::vector<int> labels{};
    /// The same for k-means on the preprocessed pixels; empty unless requested.
    std::vector<int> baselineLabels{};
    /// The time of the fit and the clustering, without preprocessing.
    double fitSeconds = 0;
    std::optional<double> reconstructionError{};
    /// Messages for the user, in complete sentences.
    Strings warnings{};
    /// The face box in each sample's image; empty unless a detector ran.
    std::vector<FaceBox> faces{};
    /// The sample of each face that is not its photo's main one. These faces follow the samples in `labels` and
    /// `faces`.
    Indices otherFaceSamples{};
    /// The value that each "auto" parameter became, by key, including an estimated number of clusters.
    Settings resolvedSettings{};
};

/// The dataset with a sample for each of `result.labels`: each other face is an unlabeled copy of its photo's sample.
Dataset makeFaceDataset(Dataset dataset, const ClusteringResult& result);

/// The sample indices of each cluster.
std::vector<Indices> listClusterMembers(const std::vector<int>& labels);

/// The most frequent person among `samples`; the unlabeled value if none has a label.
int findMajorityPerson(const Dataset& dataset, const Indices& samples);

/// For each sample, its cluster's entry in `customNames`, or else a name such as "Group 3"; empty if it is unclustered.
Strings makeClusterNames(const std::vector<int>& labels, const std::map<int, std::string>& customNames);

/// The metrics over the included, labeled samples, with `unclustered` as one more cluster. Empty if there are no such
/// samples or `labels` is empty.
std::optional<ClusteringMetrics> evaluateClustering(const Dataset& dataset, const std::vector<int>& labels);

MeanStd computeMeanStd(const std::vector<ClusteringMetrics>& metrics, double ClusteringMetrics::* metric);

} // namespace facefactor
