#pragma once

#include "core/linalg/aligned_array.h"

#include <cstdint>
#include <optional>

namespace facefactor {

// Non-negative matrices quantized to 12 bits, for the products of NMF. They need half the memory and half the multiply
// instructions of single precision, and X is packed once, whereas oneDNN repacks it for every product (`./run bench
// decompositions`).

/// An n x rank factor with a quantization scale for each column.
class QuantizedFactor {
public:
    /// Also overwrites `factor` with its quantized values: least squares would amplify any difference between the two.
    explicit QuantizedFactor(Matrix& factor);

    [[nodiscard]] Matrix computeGram() const;

private:
    friend class QuantizedMatrix;
    Index length_;
    Vector scales_;
    AlignedArray<std::int16_t> quantized_;
};

/// The data matrix X, with one quantization scale.
class QuantizedMatrix {
public:
    /// `squaredNorm` is |x|^2. Empty if `x` is too small to benefit, has negative values, or has outliers that make the
    /// quantization error too large.
    static std::optional<QuantizedMatrix> tryQuantize(const Matrix& x, double squaredNorm);

    [[nodiscard]] double getSquaredNorm() const { return squaredNorm_; }
    /// result = X V, and result = X' W.
    void multiplyByFactor(const QuantizedFactor& v, Matrix& result) const { multiply(panels_, rowCount_, v, result); }
    void multiplyTransposedByFactor(const QuantizedFactor& w, Matrix& result) const {
        multiply(transposedPanels_, columnCount_, w, result);
    }

private:
    QuantizedMatrix(const Matrix& x, float scale);
    void multiply(const AlignedArray<std::int32_t>& panels, Index rows, const QuantizedFactor& factor,
                  Matrix& result) const;

    Index rowCount_;
    Index columnCount_;
    float scale_;
    double squaredNorm_ = 0;
    /// X and X', packed into panels.
    AlignedArray<std::int32_t> panels_;
    AlignedArray<std::int32_t> transposedPanels_;
};

} // namespace facefactor
