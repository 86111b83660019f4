// k-nearest neighbors. With k = 1, a class's score is the similarity of its nearest sample. Otherwise it is the class's
// vote count among the k nearest, plus a tie-breaker below one vote that increases with that similarity.
#include "core/base/parallel.h"
#include "core/estimators/classifiers/similarity.h"
#include "core/estimators/metrics/identification.h"

namespace facefactor {

namespace setting {
constexpr Parameter<int> knnNeighborCount{"classifier.k", "Neighbours", "1", {1, 1000}, "How many images vote."};
} // namespace setting

namespace {

/// `heldOutIndices` is empty, or gives for each probe one gallery sample to ignore.
Matrix scoreKnn(const LabeledFeatures& gallery, const Parameters& parameters, const Matrix& probes,
                const std::vector<int>& heldOutIndices) {
    constexpr float excludedScore = std::numeric_limits<float>::lowest();
    const int k = parameters[setting::knnNeighborCount];
    Matrix similarities = computeSimilarities(parameters, gallery.features, probes);
    Matrix scores = Matrix::Constant(gallery.classCount, probes.cols(), excludedScore);
    parallelFor(probes.cols(), [&](Index probe) {
        if (!heldOutIndices.empty())
            similarities(heldOutIndices[probe], probe) = excludedScore;
        auto column = scores.col(probe).array();
        for (Index i = 0; i < similarities.rows(); ++i)
            column(gallery.labels[i]) = std::max(column(gallery.labels[i]), similarities(i, probe));
        if (k == 1)
            return;
        const float minScore = column.minCoeff();
        column = 0.5F * (column - minScore) / (column.maxCoeff() - minScore + 1e-20F);
        for (const int neighbor : findTopIndices(similarities.col(probe), k))
            column(gallery.labels[neighbor]) += similarities(neighbor, probe) > excludedScore ? 1 : 0;
    });
    return scores;
}

} // namespace

Classifier describeKnn() {
    return {.id = "knn",
            .title = "Nearest neighbours",
            .help = "The gallery images nearest to a probe vote for their people.",
            .parameters = {setting::knnNeighborCount, setting::metric},
            .fit = [](const LabeledFeatures&, const Parameters&) { return NamedMatrices{}; },
            .decisionFunction = [](const LabeledFeatures& gallery, const NamedMatrices&, const Parameters& parameters,
                                   const Matrix& probes) { return scoreKnn(gallery, parameters, probes, {}); },
            .scoreLeaveOneOut = scoreKnn};
}

} // namespace facefactor
