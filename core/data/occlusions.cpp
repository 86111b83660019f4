#include "core/data/occlusions.h"

#include "core/data/image_operations.h"

#include <algorithm>
#include <cmath>

namespace facefactor {
namespace {

auto selectRandomSquare(Image& image, float side, Random& random) {
    const ImageSize size = getImageSize(image);
    const int width = std::min(static_cast<int>(side), size.width);
    const int height = std::min(static_cast<int>(side), size.height);
    const int left = random.uniformInt(size.width - width + 1);
    const int top = random.uniformInt(size.height - height + 1);
    return image.block(top, left, height, width);
}

/// Value noise with four octaves, which approximates the texture of a photograph.
Image makeRandomTexture(ImageSize size, float mean, float deviation, Random& random) {
    Image sum = Image::Zero(size.height, size.width);
    for (const int cells : {3, 6, 12, 24})
        sum += resizeImage(random.drawNormalMatrix(cells, cells), size);
    sum.array() -= sum.mean();
    return mean + sum.array() * (deviation / std::max(std::sqrt(sum.array().square().mean()), 1e-6F));
}

/// Paints the pixels for which `isInside(x, y)` holds, with x from -0.5 to 0.5 across and y from 0 to 1 down.
void paintWhere(Image& image, const Image& paint, const auto& isInside) {
    const auto toFraction = [](Index index, Index length) {
        return (static_cast<float>(index) + 0.5F) / static_cast<float>(length);
    };
    for (Index x = 0; x < image.cols(); ++x) {
        for (Index y = 0; y < image.rows(); ++y) {
            if (isInside(toFraction(x, image.cols()) - 0.5F, toFraction(y, image.rows())))
                image(y, x) = paint(y, x);
        }
    }
}

/// Returns the y of the eyes as a fraction of the height: the darkest row relative to the forehead and the cheeks.
float estimateEyeLine(const Image& face) {
    constexpr int rows = 40;
    const Image small = blurImage(resizeImage(face, {10, rows}), 0.7);
    const Vector gray = (small.middleCols(2, 2) + small.middleCols(6, 2)).rowwise().sum();
    const auto computeDarkness = [&](int row) {
        return std::min(gray.segment(row - 8, 7).maxCoeff(), gray(row + 4)) + gray(row + 4) - 2 * gray(row);
    };
    // A tall crop includes the hairline, which is darker than the eyes. A square crop may start at the brows.
    const bool isTall = 10 * face.rows() > 11 * face.cols();
    int best = isTall ? 17 : 9;
    for (int row = best; row <= (isTall ? 21 : 19); ++row)
        best = computeDarkness(row) > computeDarkness(best) ? row : best;
    return (static_cast<float>(best) + 0.5F) / rows;
}

} // namespace

void addBlackSquare(Image& image, float side, Random& random) {
    selectRandomSquare(image, side, random).setZero();
}

void addTexturedSquare(Image& image, float side, Random& random) {
    auto square = selectRandomSquare(image, side, random);
    if (square.size() > 0)
        square = makeRandomTexture(getImageSize(square), random.uniform(0.35F, 0.65F), 0.2F, random);
}

void addSunglasses(Image& image, float height, Random& random) {
    const float middle = random.uniform(-0.02F, 0.02F);
    const float line = estimateEyeLine(image) + random.uniform(-0.01F, 0.01F);
    const Image glass = makeRandomTexture(getImageSize(image), random.uniform(0.04F, 0.12F), 0.015F, random);
    paintWhere(image, glass, [&](float x, float y) {
        const float across = std::abs(std::abs(x - middle) - 0.21F) / 0.19F;
        const float down = (y - line) / std::max(height / 2, 1e-9F);
        const bool isFrame = std::abs(down + 0.45F) < 0.15F && std::abs(x - middle) < 0.46F;
        return height > 0 && (isFrame || std::pow(across, 3.0F) + std::pow(std::abs(down), 3.0F) < 1);
    });
}

void addFaceMask(Image& image, float height, Random& random) {
    const float middle = random.uniform(-0.02F, 0.02F);
    Image cloth = makeRandomTexture(getImageSize(image), random.uniform(0.15F, 0.9F), 0.02F, random);
    const float pleats = random.uniform(40, 70);
    cloth.colwise() += 0.03F * Eigen::ArrayXf::LinSpaced(image.rows(), 0, pleats).sin().matrix();
    paintWhere(image, cloth, [&](float x, float y) {
        const float across = std::abs(x - middle);
        const float up = (1 - y) / std::max(height, 1e-9F);
        // It rises over the nose, and narrows to the chin.
        return up < 1 - 0.4F * across && across < 0.24F + 0.2F * std::sqrt(up);
    });
}

} // namespace facefactor
