#pragma once

#include "core/base/matrix.h"

namespace facefactor {

/// A non-owning view of a column-major matrix or block, optionally transposed. `rows` and `columns` are those after the
/// transposition; `stride` is the leading dimension of the storage.
struct MatrixOperand {
    const float* data;
    Index rows;
    Index columns;
    Index stride;
    bool isTransposed = false;

    template <typename Derived>
    // NOLINTNEXTLINE(google-explicit-constructor): any matrix is an operand
    MatrixOperand(const Eigen::MatrixBase<Derived>& matrix)
        : data(matrix.derived().data()), rows(matrix.rows()), columns(matrix.cols()),
          stride(std::max<Index>(1, matrix.derived().outerStride())) {
        static_assert(!Derived::IsRowMajor, "Use transposeView() for a transpose");
    }
};

inline MatrixOperand transposeView(MatrixOperand operand) {
    std::swap(operand.rows, operand.columns);
    operand.isTransposed = !operand.isTransposed;
    return operand;
}

/// result = alpha a b + beta result. Every large product uses this. It is parallel and cancelable, and its result does
/// not depend on the thread count.
void multiplyInto(Eigen::Ref<Matrix> result, const MatrixOperand& a, const MatrixOperand& b, float alpha = 1,
                  float beta = 0);

Matrix multiply(const MatrixOperand& a, const MatrixOperand& b);

/// The Gram matrix a' a, exactly symmetric. Pass `transposeView(a)` for a a'.
Matrix computeGram(const MatrixOperand& a);

/// A transposed copy.
Matrix transposeCopy(const MatrixView& matrix);

/// The Frobenius inner product, accumulated in double precision.
double computeInnerProduct(const Matrix& a, const Matrix& b);
inline double computeSquaredNorm(const Matrix& a) {
    return computeInnerProduct(a, a);
}

/// Below this fraction of |x|^2, a squared residual computed from Gram matrices is dominated by cancellation error.
inline constexpr double cancellationThreshold = 1e-3;

/// |x - a b|^2, computed in blocks of columns without storing the full product.
double computeSquaredResidual(const Matrix& x, const MatrixOperand& a, const MatrixOperand& b);

/// Squared Euclidean distances: a row for each column of `a`, a column for each column of `b`.
Matrix computeSquaredDistances(const MatrixView& a, const MatrixView& b);

/// The mean squared Euclidean distance between two different columns; 1 if all columns are equal.
double computeMeanSquaredDistance(const Matrix& x);

/// Scales each column to unit L2 norm; a zero column stays zero.
Matrix normalizeColumns(Matrix x);

} // namespace facefactor
