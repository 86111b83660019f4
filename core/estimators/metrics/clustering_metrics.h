#pragma once

#include <array>
#include <vector>

namespace facefactor {

/// The agreement of predicted clusters with the true classes. Each metric is 1 for a perfect match.
struct ClusteringMetrics {
    /// The fraction of samples that are correct under the best one-to-one assignment of clusters to classes.
    double accuracy = 0;
    /// Normalized mutual information: divided by the larger of the two entropies.
    double nmi = 0;
    /// The adjusted Rand index, which is about 0 for random clusters.
    double ari = 0;
    /// The F1 score over pairs of samples, where a pair in one cluster is a positive prediction.
    double pairwiseF1 = 0;
};

struct ClusteringMetricSpec {
    /// The key in JSON and CSV.
    const char* key;
    const char* title;
    double ClusteringMetrics::* value;
};

/// The first metric ranks methods, and is the one that published figures refer to.
inline constexpr auto clusteringMetricSpecs =
    std::to_array<ClusteringMetricSpec>({{"nmi", "NMI", &ClusteringMetrics::nmi},
                                         {"accuracy", "Accuracy", &ClusteringMetrics::accuracy},
                                         {"ari", "ARI", &ClusteringMetrics::ari}});

/// Both lists have a label for each of one or more samples. Labels are arbitrary integers.
ClusteringMetrics computeClusteringMetrics(const std::vector<int>& predictedLabels, const std::vector<int>& trueLabels);

/// Renumbers `labels` from 0, in order of first appearance.
std::vector<int> renumberLabels(std::vector<int> labels);

} // namespace facefactor
