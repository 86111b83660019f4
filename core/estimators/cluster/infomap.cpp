// Objective: the map equation, the description length of a random walk with a codebook for each community and one for
// the transitions between them. Nodes move greedily, one at a time; then each community is contracted to a node.
// Source: Rosvall and Bergstrom, 2008.
#include "core/estimators/cluster/infomap.h"

#include "core/base/cancellation.h"
#include "core/base/parallel.h"
#include "core/estimators/metrics/clustering_metrics.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace facefactor {
namespace {

struct InfomapOptions {
    /// The limit on passes over the nodes at each level.
    int maxSweeps = 100;
    /// The number of independent searches; the shortest description wins.
    int trialCount = 6;
};
constexpr InfomapOptions infomapOptions;

double computeXLogX(double probability) {
    return probability > 0 ? probability * std::log(probability) : 0;
}

/// The probabilities that a step of the walk starts in a community, and that it leaves it.
struct Flow {
    double visits = 0;
    double exits = 0;

    [[nodiscard]] double computeCodeLength() const { return computeXLogX(exits + visits) - 2 * computeXLogX(exits); }
};

struct CommunityPartition {
    std::vector<int> labels;
    /// Up to a constant.
    double codeLength = 0;
};

/// One level of the search, from singleton communities. The weights of `graph` must sum to 1.
class InfomapLevel {
public:
    explicit InfomapLevel(const Graph& graph) : graph_(graph), nodes_(graph.size()), labels_(graph.size()) {
        for (int i = 0; i < graph.size(); ++i) {
            for (int edge = graph.rowOffsets[i]; edge < graph.rowOffsets[i + 1]; ++edge) {
                nodes_[i].visits += static_cast<double>(graph.weights[edge]);
                nodes_[i].exits += graph.neighbors[edge] == i ? 0 : static_cast<double>(graph.weights[edge]);
            }
            totalExits_ += nodes_[i].exits;
        }
        flows_ = nodes_;
        std::ranges::iota(labels_, 0);
    }

    CommunityPartition optimize(Random& random) {
        bool hasMoved = true;
        for (int sweep = 0; sweep < infomapOptions.maxSweeps && std::exchange(hasMoved, false); ++sweep) {
            throwIfCanceled();
            for (const int node : random.drawPermutation(graph_.size()))
                hasMoved = moveNode(node) || hasMoved;
        }
        double length = computeXLogX(totalExits_);
        for (const Flow& flow : flows_)
            length += flow.computeCodeLength();
        return {renumberLabels(labels_), length};
    }

private:
    bool moveNode(int node) {
        std::map<int, double> linkWeights;
        for (int edge = graph_.rowOffsets[node]; edge < graph_.rowOffsets[node + 1]; ++edge) {
            if (graph_.neighbors[edge] != node)
                linkWeights[labels_[graph_.neighbors[edge]]] += static_cast<double>(graph_.weights[edge]);
        }
        const int source = labels_[node];
        const auto [visits, exits] = nodes_[node];
        const Flow sourceFlow{flows_[source].visits - visits, flows_[source].exits - exits + 2 * linkWeights[source]};
        const auto computeTargetFlow = [&](int community) {
            return Flow{flows_[community].visits + visits,
                        flows_[community].exits + exits - 2 * linkWeights.at(community)};
        };
        const auto computeTotalExits = [&](int community) {
            return totalExits_ + 2 * (linkWeights.at(source) - linkWeights.at(community));
        };
        int best = source;
        double minLength =
            computeXLogX(totalExits_) + flows_[source].computeCodeLength() - sourceFlow.computeCodeLength() - 1e-12;
        for (const auto& entry : linkWeights) {
            const int community = entry.first;
            const double length = computeXLogX(computeTotalExits(community)) +
                                  computeTargetFlow(community).computeCodeLength() -
                                  flows_[community].computeCodeLength();
            if (community != source && length < minLength) {
                minLength = length;
                best = community;
            }
        }
        if (best == source)
            return false;
        totalExits_ = computeTotalExits(best);
        flows_[best] = computeTargetFlow(best);
        flows_[source] = sourceFlow;
        labels_[node] = best;
        return true;
    }

    const Graph& graph_;
    std::vector<Flow> nodes_;
    std::vector<int> labels_;
    /// The flow of each community.
    std::vector<Flow> flows_;
    double totalExits_ = 0;
};

Graph contractGraph(const Graph& graph, const std::vector<int>& labels) {
    std::vector<std::map<int, float>> rows(std::ranges::max(labels) + 1);
    for (int i = 0; i < graph.size(); ++i) {
        for (int edge = graph.rowOffsets[i]; edge < graph.rowOffsets[i + 1]; ++edge)
            rows[labels[i]][labels[graph.neighbors[edge]]] += graph.weights[edge];
    }
    return makeGraphFromRows(rows);
}

CommunityPartition searchCommunities(Graph graph, Random random) {
    std::vector<int> labels(graph.size());
    std::ranges::iota(labels, 0);
    for (;;) {
        const CommunityPartition level = InfomapLevel(graph).optimize(random);
        for (int& community : labels)
            community = level.labels[community];
        if (std::ranges::max(level.labels) + 1 == graph.size())
            return {labels, level.codeLength};
        graph = contractGraph(graph, level.labels);
    }
}

} // namespace

std::vector<int> detectCommunities(const Graph& graph, const Random& random) {
    const Graph transitions =
        computeWeightedSum(Vector::Zero(graph.size()), {{1 / graph.computeDegrees().sum(), &graph}});
    std::vector<CommunityPartition> trials(infomapOptions.trialCount);
    parallelFor(infomapOptions.trialCount,
                [&](Index i) { trials[i] = searchCommunities(transitions, random.makeStream("search", i)); });
    return std::ranges::min_element(trials, {}, &CommunityPartition::codeLength)->labels;
}

} // namespace facefactor
