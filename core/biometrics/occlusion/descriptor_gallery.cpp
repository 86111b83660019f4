#include "core/biometrics/occlusion/descriptor_gallery.h"

#include "core/base/error.h"
#include "core/data/image_operations.h"
#include "core/estimators/classifiers/discriminant_analysis.h"
#include "core/linalg/columns.h"
#include "core/linalg/product.h"

#include <algorithm>
#include <format>

namespace facefactor {
namespace {

constexpr float minDescriptorVariance = 1e-20F;

} // namespace

Image inpaintOcclusion(const Image& face, const Image& visible) {
    constexpr float wideKernelWeight = 1e-3F;
    const ImageSize reducedSize = limitPixelCount(getImageSize(face), 1600);
    const double sigma = reducedSize.height / 20.0;
    const auto diffuse = [&](const Image& values) -> Image {
        const Image shrunk = resizeImage(values, reducedSize);
        return blurImage(shrunk, sigma) + wideKernelWeight * blurImage(shrunk, 4 * sigma);
    };
    const Image mean = diffuse(face.cwiseProduct(visible)).array() / (diffuse(visible).array() + 1e-12F);
    return (visible.array() > 0).select(face, resizeImage(mean, getImageSize(face)));
}

float computeUpperQuantile(Vector values) {
    const Index index = values.size() * 97 / 100;
    std::ranges::nth_element(values.data(), values.data() + index, values.data() + values.size());
    return values(index);
}

void fitDescriptorStatistics(DescriptorGallery& descriptorGallery, const Matrix& features) {
    descriptorGallery.mean = computeMeanColumn(features);
    descriptorGallery.variance.setZero(features.rows());
    Vector distances(features.cols());
    for (Index j = 0; j < features.cols(); ++j) {
        const Vector squares = (features.col(j) - descriptorGallery.mean).cwiseAbs2();
        descriptorGallery.variance += squares / static_cast<float>(features.cols());
        distances(j) = squares.sum();
    }
    descriptorGallery.outlierScoreQuantile =
        std::max(computeUpperQuantile(distances) / (descriptorGallery.variance.sum() + minDescriptorVariance), 1.0F);
}

DescriptorGallery makeReducedGallery(const LabeledFeatures& sample, Index rank) {
    // With few people, only `people - 1` directions would not separate those who are enrolled later.
    constexpr Index minDirectionCount = 150;
    const Matrix& features = sample.features;
    const Index count = std::min({rank, features.rows(), std::max<Index>(sample.classCount - 1, minDirectionCount)});
    DescriptorGallery descriptorGallery{.reduction = transposeCopy(computeLdaDirections(
                                            features, sample.labels, sample.classCount, count, defaultShrinkage))};
    fitDescriptorStatistics(descriptorGallery, features);
    return descriptorGallery;
}

Matrix reduceDescriptors(const DescriptorGallery& descriptorGallery, const Matrix& descriptors) {
    return descriptorGallery.reduction
               ? multiply(*descriptorGallery.reduction, centerColumns(descriptors, descriptorGallery.mean))
               : descriptors;
}

ProbeDescriptor computeVisibleDescriptor(const DescriptorGallery& descriptorGallery, const std::vector<Step>& steps,
                                         const Image& faceImage, const OcclusionMask& occlusion) {
    const auto extractDescriptor = [&](const Image& face) {
        Vector features = applySteps(steps, face).reshaped();
        if (features.size() != descriptorGallery.mean.size())
            throw Error(
                std::format("The model is damaged: the 'descriptor' steps output {} values, but 'descriptors' has {}.",
                            features.size(), descriptorGallery.mean.size()));
        return features;
    };
    Vector features = occlusion.confidence < 1 ? extractDescriptor(faceImage) : descriptorGallery.mean;
    Vector weights = Vector::Ones(features.size());
    if (occlusion.confidence > 0) {
        const Image visibleMask =
            (resizeImage(occlusion.visible, getImageSize(faceImage)).array() > 0.99F).cast<float>();
        const Vector deviation = extractDescriptor(inpaintOcclusion(faceImage, visibleMask)) - descriptorGallery.mean;
        const Vector visibleWeights = propagateWeights(steps, visibleMask).reshaped();
        features += occlusion.confidence * (descriptorGallery.mean + visibleWeights.cwiseProduct(deviation) - features);
        weights += occlusion.confidence * (visibleWeights - weights);
    }
    const float expected = weights.cwiseAbs2().dot(descriptorGallery.variance) + minDescriptorVariance;
    return {features, (features - descriptorGallery.mean).squaredNorm() / expected};
}

} // namespace facefactor
