#include "core/experiment/clustering/clustering_result.h"

#include <algorithm>

namespace facefactor {

Dataset makeFaceDataset(Dataset dataset, const ClusteringResult& result) {
    std::map<int, int> otherFaceCounts;
    for (const int sample : result.otherFaceSamples) {
        Sample copy = dataset.samples[sample];
        copy.name += " (face " + std::to_string(++otherFaceCounts[sample] + 1) + ")";
        copy.person = unlabeled;
        dataset.samples.push_back(std::move(copy));
    }
    return dataset;
}

std::vector<Indices> listClusterMembers(const std::vector<int>& labels) {
    std::vector<Indices> members(labels.empty() ? 0 : std::ranges::max(labels) + 1);
    for (int sample = 0; sample < std::ssize(labels); ++sample) {
        if (labels[sample] != unclustered)
            members[labels[sample]].push_back(sample);
    }
    return members;
}

int findMajorityPerson(const Dataset& dataset, const Indices& samples) {
    std::map<int, int> counts;
    for (const int sample : samples)
        ++counts[dataset.samples[sample].person];
    counts[unlabeled] = 0;
    return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
}

Strings makeClusterNames(const std::vector<int>& labels, const std::map<int, std::string>& customNames) {
    Strings names;
    names.reserve(labels.size());
    for (const int label : labels)
        names.push_back(label == unclustered          ? ""
                        : customNames.contains(label) ? customNames.at(label)
                                                      : "Group " + std::to_string(label + 1));
    return names;
}

std::optional<ClusteringMetrics> evaluateClustering(const Dataset& dataset, const std::vector<int>& labels) {
    std::vector<int> predictedLabels;
    std::vector<int> trueLabels;
    for (std::size_t i = 0; i < std::min(labels.size(), dataset.samples.size()); ++i) {
        if (const Sample& sample = dataset.samples[i]; !sample.isExcluded && sample.person != unlabeled) {
            predictedLabels.push_back(labels[i]);
            trueLabels.push_back(sample.person);
        }
    }
    return predictedLabels.empty() ? std::nullopt
                                   : std::optional(computeClusteringMetrics(predictedLabels, trueLabels));
}

MeanStd computeMeanStd(const std::vector<ClusteringMetrics>& metrics, double ClusteringMetrics::* metric) {
    std::vector<double> values(metrics.size());
    std::ranges::transform(metrics, values.begin(), metric);
    return computeMeanStd(values);
}

} // namespace facefactor
