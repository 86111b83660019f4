#pragma once

#include <Eigen/Core>

#include <algorithm>
#include <compare>
#include <map>
#include <string>

namespace facefactor {

using Index = Eigen::Index;
/// Column-major. A data matrix is features x samples: the transpose of scikit-learn's X, with the same memory layout.
using Matrix = Eigen::MatrixXf;
using Vector = Eigen::VectorXf;
using MatrixView = Eigen::Ref<const Matrix>;
using NamedMatrices = std::map<std::string, Matrix>;

/// Height x width gray values. Columns are contiguous, so `reshaped()` lists the pixels in MATLAB's order.
using Image = Eigen::MatrixXf;
using ByteImage = Eigen::Matrix<std::uint8_t, Eigen::Dynamic, Eigen::Dynamic>;

/// In pixels.
struct ImageSize {
    int width = 0;
    int height = 0;

    [[nodiscard]] Index getPixelCount() const { return Index{width} * height; }
    auto operator<=>(const ImageSize&) const = default; // NOLINT(modernize-use-nullptr): a false alarm
};

template <typename Derived>
ImageSize getImageSize(const Eigen::DenseBase<Derived>& image) {
    return {static_cast<int>(image.cols()), static_cast<int>(image.rows())};
}

/// Clamps gray values to [0, 1] and rounds them to 0 to 255. NaN, a missing value, becomes 0.
inline ByteImage toBytes(const MatrixView& values) {
    return values.unaryExpr(
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): the value is not negative, and lround is not vectorized
        [](float value) { return static_cast<std::uint8_t>(std::min(std::max(0.0F, value), 1.0F) * 255.0F + 0.5F); });
}

} // namespace facefactor
