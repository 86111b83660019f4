#pragma once

#include "core/estimators/decomposition/fit_result.h"

namespace facefactor {

/// Estimates the missing values of a sample from a method's bases: the conditional mean under x = W h + noise, where h
/// has the mean and the covariance of the training codes. With no observed value, that is the mean training sample.
class Imputer {
public:
    /// For a fit with X ~ W H in pixel space. Throws an Error if it lacks its bases, codes or reconstruction error.
    explicit Imputer(const FitResult& fit);
    /// For any `bases` (features x rank): the codes are the least-squares ones of the complete training matrix `x`.
    Imputer(const Matrix& bases, const Matrix& x);

    /// Replaces each NaN in `inputs` (features x samples), and keeps the other values.
    [[nodiscard]] Matrix fill(Matrix inputs) const;

private:
    void setModel(const Matrix& bases, const Matrix& centeredCodes, double noiseVariance);

    Vector mean_;
    /// Rank x features: x = `mean_` + `loadings_`' z + noise, for a standard normal z.
    Matrix loadings_;
    /// `loadings_` `loadings_`'
    Matrix gram_;
    float noiseVariance_ = 0;
    float minValue_ = 0;
};

} // namespace facefactor
