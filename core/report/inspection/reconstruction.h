#pragma once

#include "core/data/dataset.h"
#include "core/estimators/decomposition/fit_result.h"

#include <span>

namespace facefactor {

/// A face as a weighted sum of basis images, plus the bases' offset.
struct BasisEncoding {
    Vector face;
    /// One least-squares coefficient per basis; non-negative unless the bases are signed.
    Vector coefficients{};
    /// The Euclidean norm of each basis image.
    Vector basisNorms{};
    /// Basis indices by descending |coefficient| * norm.
    Indices order{};
};

/// Fits the coefficients of `bases` to the preprocessed, flattened `face`. Throws an Error if their sizes differ.
BasisEncoding encodeFace(const BasisImages& bases, const Vector& face);

/// The offset plus the weighted sum of the bases in `basisIndices`.
Vector reconstructFace(const BasisImages& bases, const Vector& coefficients, std::span<const int> basisIndices);

/// |face - reconstruction| / |face|; |reconstruction| if `face` is zero.
double computeReconstructionError(const Vector& face, const Vector& reconstruction);

} // namespace facefactor
