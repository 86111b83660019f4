#pragma once

#include "core/base/matrix.h"

namespace facefactor {

/// A linear Gaussian model of standardized faces at one resolution. Each vector has a value for each pixel.
struct FacePrior {
    ImageSize size{};
    Vector mean{};
    /// Pixels x components: a constant, then the principal components of the training faces in the subspace of the
    /// bases, each scaled to one standard deviation.
    Matrix components{};
    /// The variance of each pixel around the mean, and around its reconstruction from the components.
    Vector variance{};
    Vector residualVariance{};
};

struct OcclusionDetector {
    FacePrior coarse{};
    FacePrior fine{};
    /// The typical decrease in cost from an occlusion mask on the training images, where a uniform background, for
    /// example, resembles an occlusion.
    float baselineGain = 0;
};

/// The occlusion detected in one probe. The images have the probe's size.
struct OcclusionMask {
    /// 1 for a face pixel, and 0 for an occluded one.
    Image visible{};
    /// The face reconstructed from the visible pixels, in the probe's gray levels.
    Image reconstruction{};
    /// As `estimateNoiseLevel` returns, over the visible pixels only.
    float noiseLevel = 0;
    /// From 0 if the mask barely lowers the cost, to 1 if it clearly does.
    float confidence = 0;

    /// The fraction of the pixels that are occluded.
    [[nodiscard]] float getOccludedFraction() const { return 1 - visible.mean(); }
};

/// Scales each column to zero mean and unit standard deviation.
Matrix standardizeColumns(Matrix faces);

/// `faces` are standardized images of `size`, in columns. `subspace` has orthonormal zero-mean columns that span the
/// bases.
OcclusionDetector fitOcclusionDetector(const Matrix& faces, const Matrix& subspace, ImageSize size);

/// The mask is invariant to the probe's brightness and contrast.
OcclusionMask detectOcclusion(const OcclusionDetector& detector, const Image& probe);

/// The standard deviation of the pixel noise in the smooth regions of `probe`, as a fraction of the image's.
float estimateNoiseLevel(const OcclusionDetector& detector, const Image& probe);

} // namespace facefactor
