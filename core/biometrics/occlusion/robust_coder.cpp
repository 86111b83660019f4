#include "core/biometrics/occlusion/robust_coder.h"

#include "core/base/parallel.h"
#include "core/data/image_operations.h"
#include "core/estimators/metrics/identification.h"
#include "core/linalg/columns.h"
#include "core/linalg/least_squares.h"
#include "core/linalg/product.h"
#include "core/linalg/svd.h"

#include <algorithm>

namespace facefactor {

RobustCoder fitRobustCoder(const Matrix& bases, const Vector& offset, const Matrix& faces, ImageSize size) {
    // These limits bound the cost of training and of each probe.
    constexpr Index maxSubspaceRank = 200;
    constexpr Index maxFaceCount = 2000;
    Matrix all(bases.rows(), bases.cols() + (offset.size() > 0 ? 1 : 0));
    all.leftCols(bases.cols()) = bases;
    if (offset.size() > 0)
        all.rightCols(1) = offset;
    const Matrix standardized = standardizeColumns(subsampleColumns(faces, std::min(faces.cols(), maxFaceCount)));
    Matrix subspace = orthonormalize(computeTruncatedSvd(standardizeColumns(all), std::min(all.rows(), all.cols())).u);
    if (subspace.cols() > maxSubspaceRank)
        subspace = multiply(subspace, computeTruncatedSvd(multiply(transposeView(subspace), standardized),
                                                          std::min(maxSubspaceRank, standardized.cols()))
                                          .u);
    return {subspace, fitOcclusionDetector(standardized, subspace, size), Matrix(subspace.cols(), 0)};
}

void addToCoder(RobustCoder& coder, const Matrix& faces, ImageSize size) {
    const Index first = coder.codes.cols();
    coder.codes.conservativeResize(Eigen::NoChange, first + faces.cols());
    multiplyInto(coder.codes.rightCols(faces.cols()), transposeView(coder.subspace), faces);
    coder.noiseLevels.conservativeResize(coder.codes.cols());
    parallelFor(faces.cols(), [&](Index j) {
        coder.noiseLevels(first + j) = estimateNoiseLevel(coder.detector, reshapeToImage(faces.col(j), size));
    });
}

VisibleFeatures computeVisibleFeatures(const RobustCoder& coder, const Image& probe, const Image& visible) {
    // Regularizes the directions that are entirely occluded.
    constexpr float ridge = 1e-4F;
    std::vector<int> occludedPixels;
    for (int pixel = 0; pixel < visible.size(); ++pixel) {
        if (visible(pixel) == 0)
            occludedPixels.push_back(pixel);
    }
    const float count = std::max(visible.sum(), 1.0F);
    // The Gram matrix of the subspace's centered visible rows is the identity minus the occluded rows' contribution.
    Matrix metric = Matrix::Identity(coder.subspace.cols(), coder.subspace.cols());
    if (!occludedPixels.empty()) {
        const Matrix occludedRows = coder.subspace(occludedPixels, Eigen::all);
        const Vector sums = occludedRows.colwise().sum();
        metric -= computeGram(occludedRows) + sums * sums.transpose() / count;
    }
    const Image centered = visible.array() * (probe.array() - probe.cwiseProduct(visible).sum() / count);
    const Matrix whitening = computeWhiteningMatrix(metric, ridge);
    const Matrix coordinates =
        multiply(transposeView(whitening), multiply(transposeView(coder.subspace), Vector(centered.reshaped())));
    // Scaling to the gallery's RMS code norm gives distances the same scale as for an unoccluded face.
    const auto length =
        static_cast<float>(std::sqrt(computeSquaredNorm(coder.codes) / static_cast<double>(coder.codes.cols())));
    return {length * normalizeColumns(coordinates),
            length * normalizeColumns(multiply(multiply(transposeView(whitening), metric), coder.codes))};
}

Vector scoreVisible(const VisibleFeatures& features, const LabeledFeatures& gallery, const Classifier& classifier,
                    const Parameters& parameters) {
    constexpr Index maxColumnCount = 256;
    // Each of the nearest people gets a column, even if the very nearest one has more columns than the limit.
    constexpr int minPersonCount = 8;
    const Vector similarities =
        multiply(transposeView(features.gallery), features.probe) / std::max(features.probe.squaredNorm(), 1e-20F);
    LabeledFeatures nearest;
    std::vector<int> columns;
    std::vector<int> labelByPerson(gallery.classCount, -1);
    Vector scores = Vector::Constant(gallery.classCount, -1);
    for (const int column : findTopIndices(similarities, similarities.size())) {
        const int person = gallery.labels[column];
        scores(person) = std::max(scores(person), similarities(column));
        const bool isNew = labelByPerson[person] < 0;
        if (std::ssize(columns) >= maxColumnCount && !(isNew && nearest.classCount < minPersonCount))
            continue;
        if (isNew)
            labelByPerson[person] = nearest.classCount++;
        columns.push_back(column);
        nearest.labels.push_back(labelByPerson[person]);
    }
    nearest.features = gatherColumns(features.gallery, columns);
    const Vector fitted =
        classifier.decisionFunction(nearest, classifier.fit(nearest, parameters), parameters, features.probe);
    // The remaining people score slightly below the lowest fitted score, ordered by similarity.
    const float minScore = fitted.minCoeff();
    const float step = 0.01F * (fitted.maxCoeff() - minScore);
    for (int person = 0; person < gallery.classCount; ++person)
        scores(person) =
            labelByPerson[person] < 0 ? minScore - step * (2 - scores(person)) : fitted(labelByPerson[person]);
    return scores;
}

} // namespace facefactor
