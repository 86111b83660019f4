// Nearest centroid: a class's score is the similarity of the probe to the mean of its samples.
#include "core/estimators/classifiers/similarity.h"

namespace facefactor {
namespace {

Matrix scoreCentroidsLeaveOneOut(const LabeledFeatures& gallery, const Parameters& parameters, const Matrix& probes,
                                 const std::vector<int>& heldOutIndices) {
    const Matrix means = computeClassMeans(gallery.features, gallery.labels, gallery.classCount);
    const Vector sizes = countClassSizes(gallery.labels, gallery.classCount);
    Matrix scores = computeSimilarities(parameters, means, probes);
    for (Index j = 0; j < probes.cols(); ++j) {
        const int classIndex = gallery.labels[heldOutIndices[j]];
        const Matrix heldOutMean =
            (sizes(classIndex) * means.col(classIndex) - gallery.features.col(heldOutIndices[j])) /
            (sizes(classIndex) - 1);
        scores(classIndex, j) = computeSimilarities(parameters, heldOutMean, probes.col(j))(0);
    }
    return scores;
}

} // namespace

Classifier describeNearestCentroid() {
    return {.id = "mean",
            .title = "Nearest mean",
            .help = "Compares a probe with the mean of each person's features.",
            .parameters = {setting::metric},
            .fit = [](const LabeledFeatures& gallery, const Parameters&) -> NamedMatrices {
                return {{"means", computeClassMeans(gallery.features, gallery.labels, gallery.classCount)}};
            },
            .decisionFunction =
                [](const LabeledFeatures& gallery, const NamedMatrices& state, const Parameters& parameters,
                   const Matrix& probes) {
                    return computeSimilarities(
                        parameters, getStateMatrix(state, "means", probes.rows(), gallery.classCount), probes);
                },
            .scoreLeaveOneOut = scoreCentroidsLeaveOneOut};
}

} // namespace facefactor
