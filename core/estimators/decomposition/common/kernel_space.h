#pragma once

#include "core/estimators/decomposition/method.h"

namespace facefactor {

/// The kernel's parameters and `landmarks`.
ParameterSpecs makeKernelSpaceParameters();

/// The number of Nystrom landmarks for `sampleCount` training samples.
Index resolveLandmarkCount(Index sampleCount, const Parameters& parameters);

/// An estimate of a kernel method's working memory, in floats.
double estimateKernelSpaceFloats(const TrainingShape& shape, const Parameters& parameters);

/// Throws an Error if the kernel matrix can have negative entries on this data.
void requireNonNegativeKernel(const TrainingShape& shape, const Parameters& parameters);

/// Adds a warning to `result` for each kernel width or offset that was clamped below the requested value.
void warnIfKernelClamped(FitResult& result, const Parameters& parameters);

/// The training samples in a kernel's feature space, spanned by landmarks: all samples, or a random subset of a large
/// set (the Nystrom method). `context` must outlive it.
class KernelSpace {
public:
    explicit KernelSpace(FitContext& context);

    /// The landmarks, features x landmarks.
    [[nodiscard]] const Matrix& getLandmarks() const { return isExact() ? context_.x : landmarks_; }
    /// The kernel matrix, landmarks x landmarks.
    [[nodiscard]] const Matrix& getKernelMatrix() const { return matrix_; }
    [[nodiscard]] bool isExact() const { return landmarks_.size() == 0; }
    /// The kernel matrix, landmarks x samples.
    [[nodiscard]] Matrix computeCrossKernel() const;

    /// Extends `root` R, with R'R approximating the landmarks' kernel matrix, to a non-negative column for every
    /// sample.
    [[nodiscard]] Matrix extendRoot(const Matrix& root) const;
    /// Approximate pre-images, pixels x rank: for each column of `a` (landmarks x rank), the mean of the landmarks
    /// weighted by its positive part.
    [[nodiscard]] Matrix computePreImages(const Matrix& a) const;
    /// Sets the kernel stage of the transformer in `result`, and adds the kernel preview and the warnings.
    void finalizeResult(FitResult& result) const;

private:
    const FitContext& context_;
    Kernel kernel_;
    /// Empty if every sample is a landmark.
    Matrix landmarks_;
    Matrix matrix_;
};

/// The matrix square root of `kernel`, with its elements clamped to a small positive minimum.
Matrix computeNonNegativeSqrt(const Matrix& kernel);

} // namespace facefactor
