#pragma once

#include "core/biometrics/occlusion/occlusion_detector.h"
#include "core/estimators/classifiers/classifier.h"
#include "core/pipeline/preprocessing/preprocessor.h"

#include <optional>

namespace facefactor {

/// The gallery's descriptors, which come from other steps than the inputs of the bases. Descriptors are more
/// discriminative than pixels, but less robust to corruption.
struct DescriptorGallery {
    LabeledFeatures gallery{};
    /// The mean and variance of each descriptor value, before any reduction.
    Vector mean{};
    Vector variance{};
    /// The upper quantile of `ProbeDescriptor::outlierScore` over the gallery; at least 1.
    float outlierScoreQuantile = 1;
    /// Directions x descriptor length. If set, `gallery` holds this matrix times the centered descriptors.
    std::optional<Matrix> reduction{};
};

/// Sets the mean, the variance and the outlier score quantile from `features`: descriptor length x images.
void fitDescriptorStatistics(DescriptorGallery& descriptorGallery, const Matrix& features);

/// An empty gallery with a reduction to at most `rank` discriminant directions, learned from `sample`.
DescriptorGallery makeReducedGallery(const LabeledFeatures& sample, Index rank);

/// Centers and projects `descriptors` (in columns) if the gallery has a reduction; else returns them unchanged.
Matrix reduceDescriptors(const DescriptorGallery& descriptorGallery, const Matrix& descriptors);

/// Fills the pixels where `visible` is 0 by normalized convolution. The occlusion's edge would otherwise dominate the
/// gradients of the face.
Image inpaintOcclusion(const Image& face, const Image& visible);

struct ProbeDescriptor {
    /// Occluded values are imputed with the gallery's mean, which favors no person.
    Vector features;
    /// The squared distance from the gallery's mean, divided by its expected value.
    float outlierScore = 0;
};

/// The descriptor of an extracted face, with the occluded region excluded in proportion to the mask's confidence. The
/// mask may have any size. Throws an Error if the output length of `steps` differs from the gallery's.
ProbeDescriptor computeVisibleDescriptor(const DescriptorGallery& descriptorGallery, const std::vector<Step>& steps,
                                         const Image& faceImage, const OcclusionMask& occlusion);

/// The 97th percentile of `values`, which must not be empty.
float computeUpperQuantile(Vector values);

} // namespace facefactor
