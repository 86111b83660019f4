#pragma once

#include "core/biometrics/occlusion/occlusion_detector.h"
#include "core/estimators/classifiers/classifier.h"

namespace facefactor {

/// The state for detecting a probe's occlusion, and for comparing its visible pixels with the gallery.
struct RobustCoder {
    /// Pixels x rank: orthonormal zero-mean columns that span the bases.
    Matrix subspace{};
    OcclusionDetector detector{};
    /// Each gallery column's coordinates in the subspace (rank x columns), and its noise level.
    Matrix codes{};
    Vector noiseLevels{};
};

/// `bases` and `faces` are images of `size`, in columns. `offset` is added to every reconstruction, and may be empty.
/// The result has no gallery columns; `addToCoder` appends them.
RobustCoder fitRobustCoder(const Matrix& bases, const Vector& offset, const Matrix& faces, ImageSize size);

void addToCoder(RobustCoder& coder, const Matrix& faces, ImageSize size);

/// The probe and the gallery's columns under the same mask, in coordinates whose distances depend only on the visible
/// pixels, after normalizing brightness and contrast.
struct VisibleFeatures {
    Vector probe;
    Matrix gallery;
};

VisibleFeatures computeVisibleFeatures(const RobustCoder& coder, const Image& probe, const Image& visible);

/// A score for each person, from the classifier refitted to the probe's nearest columns. Only the labels of `gallery`
/// are used.
Vector scoreVisible(const VisibleFeatures& features, const LabeledFeatures& gallery, const Classifier& classifier,
                    const Parameters& parameters);

} // namespace facefactor
