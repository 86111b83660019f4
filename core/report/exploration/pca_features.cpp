#include "core/report/exploration/pca_features.h"

#include "core/base/parallel.h"
#include "core/biometrics/model.h"
#include "core/data/image_operations.h"
#include "core/linalg/product.h"
#include "core/linalg/svd.h"

#include <algorithm>

namespace facefactor {
namespace {

struct PcaFeatureOptions {
    /// Images are downscaled to at most this many pixels.
    Index maxPixelCount = 1024;
    Index maxComponentCount = 64;
    /// PCA is fitted to at most this many evenly spaced samples.
    Index maxFitSampleCount = 1000;
    /// Samples per parallel block, which bounds the memory in use.
    Index batchSize = 256;
    /// The standard deviation of the Gaussian window for local contrast normalization, in pixels.
    double contrastSigma = 3;
    Index maxNeighborCount = 10;
};
constexpr PcaFeatureOptions featureOptions;

using SamplePreprocessor = std::function<Image(const Sample&)>;

/// Transforms one batch at a time, so that memory does not grow with images x pixels.
Matrix computePcaFeatures(const Dataset& dataset, const SamplePreprocessor& preprocess,
                          const Transformer* transformer = nullptr) {
    const Index count = std::ssize(dataset.samples);
    if (count == 0)
        return {};
    const Index inputSize = preprocess(dataset.samples.front()).size();
    const auto computeFeatures = [&](Index columns, const std::function<Index(Index)>& getSampleIndex) {
        Matrix preprocessed(inputSize, columns);
        parallelFor(columns,
                    [&](Index i) { preprocessed.col(i) = preprocess(dataset.samples[getSampleIndex(i)]).reshaped(); });
        return transformer != nullptr ? transform(*transformer, preprocessed) : preprocessed;
    };
    const Index fitSampleCount = std::min(count, featureOptions.maxFitSampleCount);
    const Matrix features = computeFeatures(fitSampleCount, [&](Index i) { return i * count / fitSampleCount; });
    const PrincipalComponents components =
        computePca(features, std::min({featureOptions.maxComponentCount, fitSampleCount, features.rows()}));
    if (fitSampleCount == count)
        return components.computeScores();
    Matrix pcaFeatures(components.svd.u.cols(), count);
    parallelForBlocks(count, featureOptions.batchSize, [&](Index first, Index size) {
        const Matrix centered = computeFeatures(size, [&](Index i) { return first + i; }).colwise() - components.mean;
        pcaFeatures.middleCols(first, size) = multiply(transposeView(components.svd.u), centered);
    });
    return pcaFeatures;
}

Image normalizeLocalContrast(const Image& image) {
    Image detail = image.cwiseMax(0.0F).cwiseSqrt();
    detail -= blurImage(detail, featureOptions.contrastSigma);
    detail.array() /= blurImage(detail.cwiseAbs(), featureOptions.contrastSigma).array() + 0.01F;
    detail.array() -= detail.mean();
    return detail / (detail.norm() + 1e-3F);
}

} // namespace

Matrix computePixelFeatures(const Dataset& dataset) {
    const ImageSize size = limitPixelCount(dataset.workingSize, featureOptions.maxPixelCount);
    return computePcaFeatures(dataset,
                              [size](const Sample& sample) { return resizeImage(sample.image->toFloatImage(), size); });
}

Matrix computeContrastFeatures(const Dataset& dataset) {
    const ImageSize size = limitPixelCount(dataset.workingSize, featureOptions.maxPixelCount);
    return computePcaFeatures(dataset, [size](const Sample& sample) {
        return normalizeLocalContrast(resizeImage(sample.image->toFloatImage(), size));
    });
}

Matrix computeModelFeatures(const Dataset& dataset, const Model& model) {
    const Preprocessor preprocessor = model.pipeline.getPreprocessor();
    const auto preprocessSample = [&](const Sample& sample) {
        return preprocessor.transform(preprocessor.getExtractor().extractSampleFace(sample).face);
    };
    return computePcaFeatures(dataset, preprocessSample, &model.pipeline.getFitResult().transformer);
}

NeighborIndices findCosineNeighbors(const Matrix& pcaFeatures) {
    const Index count = pcaFeatures.cols();
    const Index neighborCount = std::clamp<Index>(count - 1, 0, featureOptions.maxNeighborCount);
    NeighborIndices neighbors = NeighborIndices::Zero(neighborCount, count);
    if (neighborCount == 0)
        return neighbors;
    const Matrix directions = normalizeColumns(pcaFeatures);
    parallelForBlocks(count, featureOptions.batchSize, [&](Index first, Index size) {
        const Matrix cosines = multiply(transposeView(directions), directions.middleCols(first, size));
        for (Index column = 0; column < size; ++column) {
            auto nearest = neighbors.col(first + column);
            Vector topCosines = Vector::Constant(neighborCount, -2);
            for (Index other = 0; other < count; ++other) {
                const float cosine = cosines(other, column);
                if (cosine <= topCosines(neighborCount - 1) || other == first + column)
                    continue;
                Index index = neighborCount - 1;
                for (; index > 0 && topCosines(index - 1) < cosine; --index) {
                    topCosines(index) = topCosines(index - 1);
                    nearest(index) = nearest(index - 1);
                }
                topCosines(index) = cosine;
                nearest(index) = static_cast<int>(other);
            }
        }
    });
    return neighbors;
}

} // namespace facefactor
