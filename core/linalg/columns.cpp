#include "core/linalg/columns.h"

#include "core/base/parallel.h"
#include "core/linalg/simd/vectors.h"

#include <sys/mman.h>

#include <memory>

namespace facefactor {
namespace {

constexpr Index valuesPerColumnTask = 1 << 16;

template <typename Body>
void forEachColumn(Index rows, Index columns, const Body& body) {
    parallelForBlocks(columns, 1 + valuesPerColumnTask / (rows + 1), [&](Index first, Index count) {
        for (Index j = first; j < first + count; ++j)
            body(j);
    });
}

} // namespace

void adviseHugePages(void* address, std::size_t bytes) {
    constexpr std::size_t hugePage = 2U << 20U;
    if (std::align(hugePage, hugePage, address, bytes) != nullptr)
        madvise(address, bytes / hugePage * hugePage, MADV_HUGEPAGE);
}

Matrix allocateMatrix(Index rows, Index columns) {
    Matrix matrix(rows, columns);
    adviseHugePages(matrix.data(), matrix.size() * sizeof(float));
    return matrix;
}

Matrix copyMatrix(const Matrix& x) {
    return subsampleColumns(x, x.cols());
}

Vector computeMeanColumn(const MatrixView& x) {
    constexpr Index columnsPerSum = 128;
    Matrix sums = Matrix::Zero(x.rows(), (x.cols() + columnsPerSum - 1) / columnsPerSum);
    parallelForBlocks(x.cols(), columnsPerSum, [&](Index first, Index count) {
        for (Index j = first; j < first + count; ++j)
            simd::addScaled(sums.col(first / columnsPerSum).data(), x.col(j).data(), 1, x.rows());
    });
    return sums.rowwise().sum() / static_cast<float>(x.cols());
}

Matrix centerColumns(const MatrixView& x, const Vector& center) {
    Matrix result = allocateMatrix(x.rows(), x.cols());
    forEachColumn(x.rows(), x.cols(), [&](Index j) { result.col(j) = x.col(j) - center; });
    return result;
}

Matrix gatherColumns(const Matrix& x, const std::vector<int>& columns) {
    Matrix result = allocateMatrix(x.rows(), std::ssize(columns));
    forEachColumn(x.rows(), result.cols(), [&](Index j) { result.col(j) = x.col(columns[j]); });
    return result;
}

std::vector<int> makeEvenlySpacedIndices(Index total, Index count) {
    std::vector<int> indices(count);
    for (Index j = 0; j < count; ++j)
        indices[j] = static_cast<int>(j * total / count);
    return indices;
}

Matrix subsampleColumns(const Matrix& x, Index count) {
    return gatherColumns(x, makeEvenlySpacedIndices(x.cols(), count));
}

Vector computeSquaredColumnNorms(const Matrix& x) {
    Vector norms(x.cols());
    forEachColumn(x.rows(), x.cols(), [&](Index j) {
        norms(j) = static_cast<float>(simd::dot(x.col(j).data(), x.col(j).data(), x.rows()));
    });
    return norms;
}

bool isFinite(const Matrix& x) {
    // Eigen's allFinite() is not vectorized.
    return (x.array() * 0).sum() == 0;
}

} // namespace facefactor
