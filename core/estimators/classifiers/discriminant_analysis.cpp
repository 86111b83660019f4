#include "core/estimators/classifiers/discriminant_analysis.h"

#include "core/estimators/classifiers/similarity.h"
#include "core/linalg/columns.h"
#include "core/linalg/least_squares.h"
#include "core/linalg/product.h"
#include "core/linalg/svd.h"

namespace facefactor {
namespace {

/// (R R' + ridge I)^-1 B, through the smaller of R R' and R'R.
Matrix solveScatter(const Matrix& r, float ridge, const Matrix& b) {
    if (r.rows() <= r.cols())
        return solveRidge(computeGram(transposeView(r)), ridge, b);
    return (b - multiply(r, solveRidge(computeGram(r), ridge, multiply(transposeView(r), b)))) / ridge;
}

/// The between-class scatter is M M', so the eigenproblem is only classes x classes.
Matrix solveClassSpaceEigenproblem(const Matrix& m, const Matrix& residuals, float ridge, Index count) {
    const Matrix solved = solveScatter(residuals, ridge, m);
    const Matrix reduced = multiply(transposeView(m), solved);
    const auto [values, vectors] = computeSymmetricEigenpairs(0.5F * (reduced + transposeCopy(reduced)), count);
    const Vector scales = values.cwiseMax(1e-6F * values(0) + 1e-12F).cwiseSqrt().cwiseInverse();
    return multiply(solved, Matrix(vectors * scales.asDiagonal()));
}

} // namespace

Matrix computeLdaDirections(const Matrix& x, const std::vector<int>& labels, int classCount, Index count,
                            double shrinkage) {
    const Matrix means = computeClassMeans(x, labels, classCount);
    Matrix residuals = gatherColumns(means, labels);
    residuals -= x;
    const Matrix m =
        centerColumns(means, computeMeanColumn(x)) * countClassSizes(labels, classCount).cwiseSqrt().asDiagonal();
    const double withinScatter = computeSquaredNorm(residuals);
    const double meanEigenvalue = withinScatter / static_cast<double>(std::min(x.rows(), x.cols() - 1));
    const auto ridge =
        static_cast<float>(shrinkage * meanEigenvalue + 1e-6 * (withinScatter + computeSquaredNorm(m)) + 1e-12);
    if (classCount > x.rows())
        return solveGeneralizedEigenproblem(computeGram(transposeView(m)), computeGram(transposeView(residuals)), ridge,
                                            count);
    Matrix directions = solveClassSpaceEigenproblem(m, residuals, ridge, std::min<Index>(count, classCount - 1));
    if (count >= classCount && x.cols() > classCount) {
        const Svd svd = computeTruncatedSvd(residuals, count - directions.cols(), Precision::Coarse);
        directions.conservativeResize(Eigen::NoChange, directions.cols() + svd.u.cols());
        directions.rightCols(svd.u.cols()) =
            svd.u * (svd.values.array().square() + ridge).rsqrt().matrix().asDiagonal();
    }
    return directions;
}

} // namespace facefactor
