#pragma once

#include "core/biometrics/model.h"

namespace facefactor {

/// Each vector has a value in [0, 1] per basis, or is empty if the model lacks the data for it.
struct BasisScores {
    /// |w|^2 |h|^2 as a fraction of its sum over the bases. Requires codes.
    Vector energy{};
    /// Hoyer's sparseness: 0 if all pixels are equal, 1 if only one is nonzero.
    Vector sparseness{};
    /// Between-class variance of the codes over their total variance. Requires codes, two people, and a person with two
    /// images.
    Vector separation{};
};

/// Whether `model` stores the training images' codes (bases x images).
bool hasBasisCodes(const Model& model);

BasisScores scoreBases(const Model& model);

/// The indices that sort `values` in descending order. The sort is stable.
Indices argsortDescending(const Vector& values);

/// Indices of at most `count` gallery images, by descending magnitude of their code for `basis`. Negligible codes are
/// skipped.
Indices findTopActivatingImages(const Model& model, int basis, int count);

} // namespace facefactor
