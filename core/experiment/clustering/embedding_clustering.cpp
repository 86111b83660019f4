// Average linkage on cosines, less the faces' quality offsets, so that poor faces do not form a cluster of their own.
#include "core/experiment/clustering/embedding_clustering.h"

#include "core/base/parallel.h"
#include "core/base/stopwatch.h"
#include "core/estimators/cluster/agglomerative.h"
#include "core/estimators/cluster/graph_clustering.h"
#include "core/vision/embedding_model.h"
#include "core/vision/quality_assessment.h"

#include <map>

namespace facefactor {

namespace {

/// `labels` has a label for each of the first columns. Each further column takes the label of the first main face in
/// its cluster of `jointLabels`, or else a new one.
void appendOtherLabels(std::vector<int>& labels, const std::vector<int>& jointLabels) {
    std::map<int, int> labelByJointLabel;
    for (std::size_t i = 0; i < jointLabels.size(); ++i) {
        const bool isMain = i < labels.size();
        const int label =
            labelByJointLabel.try_emplace(jointLabels[i], isMain ? labels[i] : static_cast<int>(i)).first->second;
        if (!isMain)
            labels.push_back(label);
    }
}

} // namespace

ClusteringResult clusterEmbeddings(const ClusteringInput& input, const PreprocessedDataset& inputs) {
    const EmbeddingModelSpec& network = inputs.getPreprocessor().getExtractor().getEmbeddingModel()->getSpec();
    const ScorePrior& prior = network.scorePrior;
    const Index mainCount = std::ssize(input.samples);
    Matrix embeddings(network.dimension, mainCount + std::ssize(input.otherFaces));
    Vector penalties(embeddings.cols());
    parallelFor(embeddings.cols(), [&](Index j) {
        const AlignedFace face =
            j < mainCount ? inputs.getFace(input.samples[j], input.corruption) : input.otherFaces[j - mainCount].face;
        embeddings.col(j) = face.embedding.normalized();
        penalties(j) = computeQualityOffset(face, prior) * (1 - prior.nonMatedCosine);
    });

    const Stopwatch stopwatch;
    const auto clusterFirstColumns = [&](Index count, std::optional<int> clusterCount) {
        // Without a prior there is no cosine to stop at, but the neighbor graph needs none.
        if (!clusterCount && !prior.hasThreshold())
            return clusterKnnGraph(embeddings.leftCols(count), clusterCount,
                                   Random(input.spec.config.seed).makeStream("groups"));
        return clusterAgglomerative(embeddings.leftCols(count), clusterCount, prior.computeLinkageCosine(count),
                                    penalties.head(count));
    };
    std::vector<int> labels =
        clusterFirstColumns(input.clusterCount ? mainCount : embeddings.cols(), input.clusterCount);
    if (std::ssize(labels) < embeddings.cols())
        appendOtherLabels(labels, clusterFirstColumns(embeddings.cols(), std::nullopt));
    return {.labels = std::move(labels),
            .fitSeconds = stopwatch.getElapsedSeconds(),
            .warnings = {"The face network described the faces."}};
}

} // namespace facefactor
