#pragma once

#include "core/base/matrix.h"
#include "core/linalg/simd/panels.h"

#include <memory>

namespace facefactor {

/// The rows of `matrix` from `firstRow` on.
inline simd::RowBlock makeRowBlock(const Matrix& matrix, Index firstRow) {
    return {&matrix(firstRow, 0), matrix.rows(), matrix.cols()};
}

/// A `simd::panelRows` x `columns` buffer, aligned to cache lines: a load that crosses two lines runs at half speed.
class Panel {
public:
    using View = Eigen::Map<Eigen::Matrix<float, simd::panelRows, Eigen::Dynamic>>;

    explicit Panel(Index columns)
        : storage_(Vector::Zero(simd::panelRows * columns + floatsPerCacheLine)), columnCount_(columns) {}

    float* getColumn(Index index) {
        void* address = storage_.data();
        std::size_t space = floatsPerCacheLine * sizeof(float);
        return static_cast<float*>(std::align(floatsPerCacheLine * sizeof(float), 0, address, space)) +
               index * simd::panelRows;
    }
    View getView() { return {getColumn(0), simd::panelRows, columnCount_}; }

    /// Copies `rows` rows of every column from or to `matrix`, starting at its row `first`. `scales` is null, or has a
    /// factor for each column.
    void copyFrom(const Matrix& matrix, Index first, Index rows) {
        simd::copyColumns(makeRowBlock(matrix, first), getColumn(0), simd::panelRows, rows);
    }
    void copyTo(Matrix& matrix, Index first, Index rows, const float* scales = nullptr) {
        simd::copyColumns({getColumn(0), simd::panelRows, matrix.cols()}, &matrix(first, 0), matrix.rows(), rows,
                          scales);
    }

private:
    static constexpr Index floatsPerCacheLine = 16;
    Vector storage_;
    Index columnCount_;
};

} // namespace facefactor
