#pragma once

#include "core/base/matrix.h"

#include <vector>

namespace facefactor {

// Parallel passes over a data matrix. Eigen's equivalents are single-threaded, and its row-wise sums are strided.

/// Requests transparent huge pages for memory that is not yet touched: faulting in small pages takes longer than
/// filling them.
void adviseHugePages(void* address, std::size_t bytes);

/// An uninitialized matrix, on huge pages if it is large.
Matrix allocateMatrix(Index rows, Index columns);

Matrix copyMatrix(const Matrix& x);

/// The mean of the columns of `x`.
Vector computeMeanColumn(const MatrixView& x);

/// `x` with `center` subtracted from every column.
Matrix centerColumns(const MatrixView& x, const Vector& center);

/// Column j of the result is column `columns[j]` of `x`.
Matrix gatherColumns(const Matrix& x, const std::vector<int>& columns);

/// `count` evenly spaced indices in [0, `total`), ascending from 0.
std::vector<int> makeEvenlySpacedIndices(Index total, Index count);

Matrix subsampleColumns(const Matrix& x, Index count);

Vector computeSquaredColumnNorms(const Matrix& x);

/// Whether `x` contains neither NaN nor infinity.
bool isFinite(const Matrix& x);

} // namespace facefactor
