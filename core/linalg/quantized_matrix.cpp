#include "core/linalg/quantized_matrix.h"

#include "core/base/cancellation.h"
#include "core/base/parallel.h"
#include "core/linalg/columns.h"
#include "core/linalg/panel.h"
#include "core/linalg/simd/quantized.h"
#include "core/linalg/simd/vectors.h"

#include <array>
#include <cstring>
#include <numeric>

namespace facefactor {
namespace {

struct QuantizationOptions {
    /// A matrix with fewer elements does not amortize the packing.
    Index minSize = 1 << 14;
    /// The limit on the expected squared quantization error, as a fraction of |X|^2.
    double maxRelativeError = 1e-7;
};
constexpr QuantizationOptions quantizationOptions;

/// The number of packed elements in one panel of a matrix with this many `columns`.
Index computePanelLength(Index columns) {
    return roundUpTo(columns, simd::quantizedPadding) / 2 * simd::panelRows;
}

Index countPanels(Index rows) {
    return roundUpTo(rows, simd::panelRows) / simd::panelRows;
}

float computeQuantizationScale(float maxValue) {
    return std::max(maxValue, 1e-30F) / simd::maxQuantizedValue;
}

} // namespace

QuantizedFactor::QuantizedFactor(Matrix& factor)
    : length_(roundUpTo(factor.rows(), simd::quantizedPadding)), scales_(factor.cols()),
      quantized_(allocateAligned<std::int16_t>(length_ * roundUpTo(factor.cols(), simd::quantizedBlockColumns))) {
    const Index rows = factor.rows();
    std::fill(quantized_.get() + length_ * factor.cols(),
              quantized_.get() + length_ * roundUpTo(factor.cols(), simd::quantizedBlockColumns), 0);
    parallelForBlocks(factor.cols(), 1 + (1 << 16) / rows, [&](Index first, Index count) {
        for (Index k = first; k < first + count; ++k) {
            std::int16_t* quantized = quantized_.get() + k * length_;
            scales_(k) = computeQuantizationScale(simd::findRange(&factor(0, k), rows).maximum);
            simd::quantize(&factor(0, k), scales_(k), quantized, &factor(0, k), rows);
            std::fill(quantized + rows, quantized + length_, 0);
        }
    });
}

Matrix QuantizedFactor::computeGram() const {
    constexpr Index group = simd::quantizedBlockColumns;
    const Index rank = scales_.size();
    const Index groups = roundUpTo(rank, group) / group;
    Matrix result(rank, rank);
    parallelForBlocks(groups, 1 + (1 << 19) / (length_ * rank), [&](Index firstGroup, Index count) {
        Eigen::Matrix<double, group, group> products;
        for (Index left = firstGroup * group; left < (firstGroup + count) * group; left += group) {
            throwIfCanceled();
            for (Index top = left; top < rank; top += group) {
                simd::computeBlockProducts(products.data(), quantized_.get() + top * length_,
                                           quantized_.get() + left * length_, length_);
                for (Index j = left; j < std::min(left + group, rank); ++j) {
                    for (Index i = top; i < std::min(top + group, rank); ++i)
                        result(i, j) = result(j, i) =
                            static_cast<float>(products(i - top, j - left) * scales_(i) * scales_(j));
                }
            }
        }
    });
    return result;
}

std::optional<QuantizedMatrix> QuantizedMatrix::tryQuantize(const Matrix& x, double squaredNorm) {
    if (x.size() < quantizationOptions.minSize)
        return std::nullopt;
    const auto [minValue, maxValue] = simd::findRange(x.data(), x.size());
    const auto scale = static_cast<double>(computeQuantizationScale(maxValue));
    if (minValue < 0 ||
        scale * scale / 12 * static_cast<double>(x.size()) > quantizationOptions.maxRelativeError * squaredNorm)
        return std::nullopt;
    return QuantizedMatrix(x, computeQuantizationScale(maxValue));
}

QuantizedMatrix::QuantizedMatrix(const Matrix& x, float scale)
    : rowCount_(x.rows()), columnCount_(x.cols()), scale_(scale),
      panels_(allocateAligned<std::int32_t>(countPanels(rowCount_) * computePanelLength(columnCount_))),
      transposedPanels_(allocateAligned<std::int32_t>(countPanels(columnCount_) * computePanelLength(rowCount_))) {
    constexpr Index side = simd::panelRows;
    const Index length = roundUpTo(rowCount_, side);
    const Index pairsDown = computePanelLength(rowCount_) / side;
    const Index pairsAcross = computePanelLength(columnCount_) / side;
    std::vector<double> sums(countPanels(columnCount_));
    parallelFor(countPanels(columnCount_), [&](Index block) {
        std::vector<std::int16_t> quantized(length * side);
        Vector dequantized(rowCount_);
        for (Index j = 0; j < std::min(side, columnCount_ - block * side); ++j) {
            simd::quantize(&x(0, block * side + j), scale, &quantized[j * length], dequantized.data(), rowCount_);
            sums[block] += simd::dot(dequantized.data(), dequantized.data(), rowCount_);
        }
        for (Index panel = 0; panel < countPanels(rowCount_); ++panel) {
            std::int32_t* pairs = panels_.get() + (panel * pairsAcross + block * side / 2) * side;
            for (Index j = 0; j < std::min(side, 2 * pairsAcross - block * side); j += 2)
                simd::packPairs(&quantized[j * length + panel * side], &quantized[(j + 1) * length + panel * side],
                                pairs + j / 2 * side);
        }
        // Transposes one cache line of each column at a time.
        constexpr Index run = simd::quantizedPadding / 2;
        std::int32_t* pairs = transposedPanels_.get() + block * pairsDown * side;
        for (Index first = 0; first < pairsDown; first += run) {
            for (Index j = 0; j < side; ++j) {
                std::array<std::int32_t, run> line{};
                std::memcpy(line.data(), &quantized[j * length + 2 * first], sizeof(line));
#pragma GCC unroll 16
                for (Index i = 0; i < run; ++i)
                    pairs[(first + i) * side + j] = line[i];
            }
        }
    });
    squaredNorm_ = std::accumulate(sums.begin(), sums.end(), 0.0);
}

void QuantizedMatrix::multiply(const AlignedArray<std::int32_t>& panels, Index rows, const QuantizedFactor& factor,
                               Matrix& result) const {
    const Index rank = factor.scales_.size();
    result.resize(rows, rank);
    const Vector scales = scale_ * factor.scales_;
    parallelForBlocks(countPanels(rows), std::clamp<Index>(countPanels(rows) / 8, 1, 8), [&](Index first, Index count) {
        Panel sums(rank);
        for (Index panel = first; panel < first + count; ++panel) {
            throwIfCanceled();
            simd::multiplyPanel(sums.getColumn(0), panels.get() + panel * computePanelLength(factor.length_),
                                {factor.quantized_.get(), factor.length_, rank});
            const Index row = panel * simd::panelRows;
            sums.copyTo(result, row, std::min(simd::panelRows, rows - row), scales.data());
        }
    });
}

} // namespace facefactor
