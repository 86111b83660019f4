#pragma once

#include "core/biometrics/face_identifier.h"
#include "core/data/corruption.h"
#include "ui/style/images.h"

#include <QImage>

namespace facefactor {

/// Synthetic noise and occlusion applied to an aligned probe.
struct ProbeCorruption {
    CorruptionSpec noise{"gaussian"};
    /// The id of a noise kind that occludes part of the face.
    std::string occlusionKind = "occlusion";
    /// In [0, 1]: the side of a centered square as a fraction of the face's width, or the relative height of another
    /// kind of occlusion.
    double occlusionFraction = 0;
};

/// Images that explain one identification result.
struct IdentificationExplanation {
    /// The face, the preprocessed input and the occlusion sensitivity map.
    std::vector<CaptionedImage> probe{};
    /// Robust models only: the probe, the detected occlusion mask and the reconstruction.
    std::vector<CaptionedImage> occlusion{};
    std::vector<CaptionedImage> nearest{};
    std::vector<CaptionedImage> bases{};
};

struct PhotoIdentification {
    /// One result per face.
    std::vector<IdentificationResult> results{};
    IdentificationExplanation explanation{};
    /// For each face, the pixels that the corruption changed; null if it changed none.
    std::vector<QImage> overlays{};
    /// The explained face, with the corruption.
    AlignedFace face{};
};

/// Identifies every box of `faces`. Only the face at the given index is explained; -1 explains none.
PhotoIdentification identifyPhotoFaces(const Model& model, const Photo& photo, const std::vector<FaceBox>& faces,
                                       int selected, const ProbeCorruption& corruption);

/// The basis image with index `basis`: gray, or in diverging colors if the bases are signed.
QImage renderBasisImage(const Model& model, int basis);

/// The person's name, with underscores replaced by spaces.
QString formatPersonName(const Model& model, int person);

/// The name for a match, "Probably NAME" for a possible match, otherwise "Unknown" or "Cannot tell".
QString formatDecision(const Model& model, const IdentificationResult& identification);

/// Explains the decision in terms of the comparison score and the threshold.
QString explainDecision(const Model& model, const IdentificationResult& identification);

/// A sentence, after a space, on why the threshold was raised; empty if there is no cause to name.
QString explainPenalty(const QualityPenalty& penalty);

} // namespace facefactor
