#include "core/linalg/svd.h"

#include "core/linalg/columns.h"
#include "core/linalg/product.h"

namespace facefactor {

Svd computeTruncatedSvd(const Matrix& x, Index count, Precision precision) {
    const bool isTall = x.rows() >= x.cols();
    const MatrixOperand tall = isTall ? MatrixOperand(x) : transposeView(x);
    const Eigenpairs pairs = computeTopGramEigenpairs(tall, count, precision);
    const Index kept = std::max<Index>(1, (pairs.values.array() > 3e-7F * pairs.values(0)).count());
    Svd svd{{}, pairs.values.head(kept).cwiseMax(0.0F).cwiseSqrt(), pairs.vectors.leftCols(kept)};
    svd.u = normalizeColumns(multiply(tall, svd.v));
    if (!isTall)
        svd.u.swap(svd.v);
    for (Index k = 0; k < kept; ++k) {
        if (svd.u.col(k).maxCoeff() < -svd.u.col(k).minCoeff()) {
            svd.u.col(k) *= -1;
            svd.v.col(k) *= -1;
        }
    }
    return svd;
}

SvtResult thresholdSingularValues(const Matrix& x, float threshold) {
    const Svd svd = computeTruncatedSvd(x, std::min(x.rows(), x.cols()));
    const Vector values = (svd.values.array() - threshold).max(0.0F);
    return {multiply(Matrix(svd.u * values.asDiagonal()), transposeView(svd.v)), static_cast<double>(values.sum())};
}

PrincipalComponents computePca(const Matrix& x, Index count) {
    const Vector mean = computeMeanColumn(x);
    return {mean, computeTruncatedSvd(centerColumns(x, mean), count)};
}

} // namespace facefactor
