#pragma once

#include "core/biometrics/face_identifier.h"

#include <deque>

namespace facefactor {

struct IdentityFilterOptions {
    /// The number of frames that vote.
    std::size_t windowLength = 15;
    /// Another label replaces the displayed one if its weighted votes exceed that label's by this factor.
    int switchRatio = 2;
    /// The weight of a vote for a match; any other vote has the weight 1.
    int matchWeight = 2;
    /// Without embeddings, two crops show one face if their Pearson correlation is at least this.
    float minCorrelation = 0.95F;
};

/// The Pearson correlation of two images of one size; 0 if either is constant.
float computeImageCorrelation(const Image& first, const Image& second);

/// Whether two faces from nearby frames show one person, by their embeddings or else by their pixels. It does not
/// consult the gallery. False if either face is empty.
bool isSameFace(const Model& model, const AlignedFace& first, const AlignedFace& second,
                const IdentityFilterOptions& options = {});

/// Smooths the decisions of one track by a vote with hysteresis. A name is carried over to a frame that does not match
/// by itself only if `isSameFace` holds against the last frame that did.
class IdentityFilter {
public:
    /// `result` is the model's answer for `face` alone. Returns the result to display: that one, or an earlier one.
    IdentificationResult update(const Model& model, const AlignedFace& face, const IdentificationResult& result,
                                const IdentityFilterOptions& options = {});
    /// The face of the last update; empty before the first.
    [[nodiscard]] const AlignedFace& getLastFace() const { return lastFace_; }

private:
    struct Label {
        Decision decision = Decision::Uncalibrated;
        /// `unlabeled` unless the decision is a match or a possible match.
        int person = unlabeled;

        bool operator==(const Label&) const = default;
    };

    std::deque<Label> votes_;
    AlignedFace lastFace_;
    /// The displayed label, with the result and the face of the last frame that had it.
    Label label_;
    IdentificationResult anchorResult_;
    AlignedFace anchorFace_;
};

} // namespace facefactor
