#include "core/linalg/product.h"

#include "core/base/cancellation.h"
#include "core/base/parallel.h"
#include "core/linalg/columns.h"
#include "core/linalg/onednn.h"
#include "core/linalg/simd/vectors.h"

#include <format>
#include <numeric>
#include <stdexcept>

namespace facefactor {
namespace {

struct ProductOptions {
    /// A call to oneDNN cannot be canceled, so this bounds the latency of cancellation.
    Index maxMultiplicationsPerCall = Index{1} << 30;
    /// The least work for a parallel task. The partition depends only on the shapes, so the thread count never changes
    /// a result.
    Index minMultiplicationsPerTask = 1 << 19;
};
constexpr ProductOptions productOptions;

MatrixOperand sliceColumns(MatrixOperand operand, Index first, Index count) {
    operand.data += operand.isTransposed ? first : first * operand.stride;
    operand.columns = count;
    return operand;
}

MatrixOperand sliceRows(const MatrixOperand& operand, Index first, Index count) {
    return transposeView(sliceColumns(transposeView(operand), first, count));
}

/// A matrix-vector product without oneDNN, so that a single probe does not wait for JIT compilation.
void multiplyVector(float* result, const MatrixOperand& a, const float* b, float alpha, float beta) {
    Eigen::Map<Vector> out(result, a.rows);
    out = beta == 0 ? Vector::Zero(a.rows) : Vector(beta * out);
    if (a.isTransposed) {
        for (Index i = 0; i < a.rows; ++i)
            out(i) += alpha * static_cast<float>(simd::dot(a.data + i * a.stride, b, a.columns));
    } else {
        for (Index j = 0; j < a.columns; ++j)
            simd::addScaled(result, a.data + j * a.stride, alpha * b[j], a.rows);
    }
}

void multiplyBlock(float* result, Index stride, const MatrixOperand& a, const MatrixOperand& b, float alpha,
                   float beta) {
    throwIfCanceled();
    const Index longest = std::max({a.rows, a.columns, b.columns});
    if (a.rows * a.columns * b.columns > productOptions.maxMultiplicationsPerCall) {
        const Index half = longest / 32 * 16;
        if (longest == b.columns) {
            multiplyBlock(result, stride, a, sliceColumns(b, 0, half), alpha, beta);
            multiplyBlock(result + half * stride, stride, a, sliceColumns(b, half, longest - half), alpha, beta);
        } else if (longest == a.rows) {
            multiplyBlock(result, stride, sliceRows(a, 0, half), b, alpha, beta);
            multiplyBlock(result + half, stride, sliceRows(a, half, longest - half), b, alpha, beta);
        } else {
            multiplyBlock(result, stride, sliceColumns(a, 0, half), sliceRows(b, 0, half), alpha, beta);
            multiplyBlock(result, stride, sliceColumns(a, half, longest - half), sliceRows(b, half, longest - half),
                          alpha, 1);
        }
        return;
    }
    const onednn::SingleThreadScope scope;
    onednn::sgemm(a.isTransposed, b.isTransposed, a.rows, b.columns, a.columns, alpha, a.data, a.stride, b.data,
                  b.stride, beta, result, stride);
}

/// The offset and the length of slice `index` when `total` is split into `count` slices at multiples of 16.
std::pair<Index, Index> computeSlice(Index total, Index index, Index count) {
    const auto edge = [&](Index i) { return i == count ? total : (total * i / count + 8) / 16 * 16; };
    return {edge(index), edge(index + 1) - edge(index)};
}

void multiplyInTiles(float* result, Index stride, const MatrixOperand& a, const MatrixOperand& b, float alpha,
                     float beta) {
    Index rowTiles = 1;
    Index columnTiles = 1;
    // Each tile repacks its operands, so only the first split may produce small tiles.
    for (Index longest = 64;; longest = 512) {
        const Index rows = a.rows / rowTiles;
        const Index columns = b.columns / columnTiles;
        if (std::max(rows, columns) < longest ||
            rows * columns * a.columns < 2 * productOptions.minMultiplicationsPerTask)
            break;
        (rows >= columns ? rowTiles : columnTiles) *= 2;
    }
    parallelFor(rowTiles * columnTiles, [&](Index tile) {
        const auto [row, rows] = computeSlice(a.rows, tile % rowTiles, rowTiles);
        const auto [column, columns] = computeSlice(b.columns, tile / rowTiles, columnTiles);
        multiplyBlock(result + row + column * stride, stride, sliceRows(a, row, rows), sliceColumns(b, column, columns),
                      alpha, beta);
    });
}

/// Splits the inner dimension, for a small result with long sums.
void multiplySplitK(Eigen::Ref<Matrix> result, const MatrixOperand& a, const MatrixOperand& b, float alpha,
                    float beta) {
    const Index splitCount = a.columns >= 4096 ? 8 : 2;
    std::vector<Matrix> sums(splitCount);
    parallelFor(splitCount, [&](Index split) {
        const auto [first, depth] = computeSlice(a.columns, split, splitCount);
        sums[split].resize(a.rows, b.columns);
        multiplyBlock(sums[split].data(), a.rows, sliceColumns(a, first, depth), sliceRows(b, first, depth), alpha, 0);
    });
    for (Index split = 1; split < splitCount; ++split)
        simd::addScaled(sums[0].data(), sums[split].data(), 1, result.size());
    if (beta == 0)
        result = sums[0];
    else
        result = beta * result + sums[0];
}

} // namespace

void multiplyInto(Eigen::Ref<Matrix> result, const MatrixOperand& a, const MatrixOperand& b, float alpha, float beta) {
    if (a.columns != b.rows || result.rows() != a.rows || result.cols() != b.columns)
        throw std::logic_error(std::format(
            "matrix product: a is {} x {}, b is {} x {} and result is {} x {}, but they must be m x k, k x n and m x n",
            a.rows, a.columns, b.rows, b.columns, result.rows(), result.cols()));
    if (result.size() == 0 || (a.columns == 0 && beta == 1))
        return;
    if (a.columns == 0)
        result = beta == 0 ? Matrix::Zero(a.rows, b.columns) : Matrix(beta * result);
    else if (b.columns == 1 && !b.isTransposed)
        multiplyVector(result.data(), a, b.data, alpha, beta);
    else if (a.columns >= 4 * std::max<Index>({a.rows, b.columns, 64}) && result.size() <= 1 << 17 &&
             result.size() * a.columns >= 2 * productOptions.minMultiplicationsPerTask)
        multiplySplitK(result, a, b, alpha, beta);
    else
        multiplyInTiles(result.data(), result.outerStride(), a, b, alpha, beta);
}

Matrix multiply(const MatrixOperand& a, const MatrixOperand& b) {
    Matrix result = allocateMatrix(a.rows, b.columns);
    multiplyInto(result, a, b);
    return result;
}

Matrix computeGram(const MatrixOperand& a) {
    constexpr Index blockWidth = 192;
    const Index size = a.columns;
    Matrix result = allocateMatrix(size, size);
    // Touches the pages in parallel; the first block would otherwise fault them all in on one thread.
    parallelForBlocks(size, 256, [&](Index first, Index count) { result.row(0).segment(first, count).setZero(); });
    // Computing only the lower triangle, in blocks of columns, saves nearly half of the work.
    for (Index first = 0; first < size; first += blockWidth) {
        const Index width = std::min(blockWidth, size - first);
        const Index below = size - first - width;
        multiplyInto(result.block(first, first, size - first, width),
                     transposeView(sliceColumns(a, first, size - first)), sliceColumns(a, first, width));
        auto square = result.block(first, first, width, width);
        square.triangularView<Eigen::StrictlyUpper>() = square.transpose();
        result.block(first, first + width, width, below) =
            transposeCopy(result.block(first + width, first, below, width));
    }
    return result;
}

Matrix transposeCopy(const MatrixView& matrix) {
    constexpr Index tile = 16;
    constexpr Index valuesPerTask = 1 << 16;
    Matrix result = allocateMatrix(matrix.cols(), matrix.rows());
    const Index rowsPerTask = tile * (1 + valuesPerTask / (tile * (matrix.cols() + 1)));
    parallelForBlocks(matrix.rows(), rowsPerTask, [&](Index first, Index rows) {
        for (Index column = 0; column < matrix.cols(); column += tile) {
            const Index width = std::min(tile, matrix.cols() - column);
            result.block(column, first, width, rows) = matrix.block(first, column, rows, width).transpose();
        }
    });
    return result;
}

double computeInnerProduct(const Matrix& a, const Matrix& b) {
    constexpr Index blockSize = 1 << 17;
    std::vector<double> sums(1 + a.size() / blockSize);
    parallelForBlocks(a.size(), blockSize, [&](Index first, Index count) {
        sums[first / blockSize] = simd::dot(a.data() + first, b.data() + first, count);
    });
    return std::accumulate(sums.begin(), sums.end(), 0.0);
}

double computeSquaredResidual(const Matrix& x, const MatrixOperand& a, const MatrixOperand& b) {
    constexpr Index blockWidth = 512;
    double sum = 0;
    for (Index first = 0; first < x.cols(); first += blockWidth) {
        const Index width = std::min(blockWidth, x.cols() - first);
        Matrix residual = x.middleCols(first, width);
        multiplyInto(residual, a, sliceColumns(b, first, width), -1, 1);
        sum += computeSquaredNorm(residual);
    }
    return sum;
}

Matrix computeSquaredDistances(const MatrixView& a, const MatrixView& b) {
    Matrix distances = allocateMatrix(a.cols(), b.cols());
    if (b.cols() == 1) {
        for (Index i = 0; i < a.cols(); ++i)
            distances(i) = (a.col(i) - b.col(0)).squaredNorm();
        return distances;
    }
    // Centering reduces the cancellation in |a|^2 + |b|^2 - 2 a'b.
    const Vector center = computeMeanColumn(a);
    const Matrix left = centerColumns(a, center);
    const Vector leftNorms = computeSquaredColumnNorms(left);
    const auto fromInnerProducts = [&](Index first, const Vector& rightNorms) {
        parallelForBlocks(rightNorms.size(), 128, [&](Index offset, Index count) {
            for (Index j = offset; j < offset + count; ++j) {
                auto column = distances.col(first + j).array();
                column = (leftNorms.array() + rightNorms(j) - 2 * column).max(0.0F);
            }
        });
    };
    if (a.cols() == b.cols() && (a.data() == b.data() || a == b)) {
        distances = computeGram(left);
        fromInnerProducts(0, leftNorms);
        distances.diagonal().setZero();
        return distances;
    }
    constexpr Index blockWidth = 2048;
    for (Index first = 0; first < b.cols(); first += blockWidth) {
        const Matrix right = centerColumns(b.middleCols(first, std::min(blockWidth, b.cols() - first)), center);
        multiplyInto(distances.middleCols(first, right.cols()), transposeView(left), right);
        fromInnerProducts(first, computeSquaredColumnNorms(right));
    }
    return distances;
}

double computeMeanSquaredDistance(const Matrix& x) {
    const Vector center = computeMeanColumn(x);
    Eigen::VectorXd deviations(x.cols());
    parallelForBlocks(x.cols(), 64, [&](Index first, Index count) {
        for (Index j = first; j < first + count; ++j)
            deviations(j) = static_cast<double>((x.col(j) - center).squaredNorm());
    });
    const bool allEqual = deviations.mean() <= 1e-10 * computeSquaredNorm(center);
    return allEqual ? 1 : 2 * deviations.sum() / static_cast<double>(x.cols() - 1);
}

Matrix normalizeColumns(Matrix x) {
    for (Index j = 0; j < x.cols(); ++j)
        x.col(j).normalize();
    return x;
}

} // namespace facefactor
