#pragma once

#include "core/linalg/truncated_eigen.h"

namespace facefactor {

/// x ~ u diag(values) v', with the singular values in descending order. For an m x n matrix, u is m x k and v is n x k.
struct Svd {
    Matrix u;
    Vector values;
    Matrix v;
};

/// At most `count` leading singular triplets. Those below the rounding error are omitted, but at least one is returned.
/// In each column of `u`, the element of largest magnitude is positive.
Svd computeTruncatedSvd(const Matrix& x, Index count, Precision precision = Precision::Precise);

struct SvtResult {
    Matrix matrix;
    double nuclearNorm;
};

/// Singular value thresholding: the A that minimizes threshold |A|_* + |A - x|^2 / 2.
SvtResult thresholdSingularValues(const Matrix& x, float threshold);

struct PrincipalComponents {
    Vector mean;
    /// The SVD of the centered data.
    Svd svd;

    /// The principal component scores, components x samples.
    [[nodiscard]] Matrix computeScores() const { return svd.values.asDiagonal() * svd.v.transpose(); }
};

/// At most `count` principal components of `x` (features x samples).
PrincipalComponents computePca(const Matrix& x, Index count);

} // namespace facefactor
