#include "core/pipeline/preprocessing/steps/steps.h"

#include <array>

namespace facefactor {

namespace setting {
enum class Wavelet { Db2, Haar };
constexpr Parameter<Wavelet> wavelet{"wavelet", "Wavelet", "db2", "db2, haar",
                                     "Daubechies' filter of four taps, or Haar's of two."};
constexpr Parameter<int> waveletLevels{"levels", "Levels", "1", {1, 6}, "How often the image is halved."};
} // namespace setting

namespace {

constexpr std::array haarLowPass{0.70710678118654757F, 0.70710678118654757F};
constexpr std::array db2LowPass{-0.12940952255126037F, 0.22414386804201339F, 0.83651630373780794F,
                                0.48296291314453416F};

/// Symmetric extension: ... x1 x0 | x0 x1 ... xn | xn ...
Index reflectIndex(Index index, Index count) {
    while (index < 0 || index >= count)
        index = index < 0 ? -1 - index : 2 * count - 1 - index;
    return index;
}

/// Filters along the rows and keeps every second column, so that all arithmetic is on whole columns.
template <std::size_t Taps>
Image downsampleColumns(const Image& image, const std::array<float, Taps>& filter) {
    Image result = Image::Zero(image.rows(), (image.cols() + Index{Taps} - 1) / 2);
    for (Index x = 0; x < result.cols(); ++x) {
        const auto getSourceColumn = [&](Index tap) { return image.col(reflectIndex(2 * x + 1 - tap, image.cols())); };
        for (Index tap = 0; tap < Index{Taps}; tap += 2)
            result.col(x) += filter[tap] * getSourceColumn(tap) + filter[tap + 1] * getSourceColumn(tap + 1);
    }
    return result;
}

Image computeWaveletLowBand(const Image& image, const Parameters& parameters) {
    const bool isHaar = parameters[setting::wavelet] == setting::Wavelet::Haar;
    const int levels = parameters[setting::waveletLevels];
    const auto downsample = [&](const Image& input) {
        return isHaar ? downsampleColumns(input, haarLowPass) : downsampleColumns(input, db2LowPass);
    };
    // The two directions commute, so all levels of one can run before the other.
    const auto downsampleAndTranspose = [&](const Image& input) -> Image {
        Image output = downsample(input);
        for (int level = 1; level < levels; ++level)
            output = downsample(output);
        return output.transpose();
    };
    return downsampleAndTranspose(downsampleAndTranspose(image)).cwiseMax(0.0F);
}

} // namespace

StepKind describeWaveletStep() {
    return {.id = "dwt",
            .title = "Wavelet low band",
            .help = "Keeps the smooth quarter of a wavelet transform, which removes much noise. Each level halves the "
                    "width and height and doubles the values.",
            .parameters = {setting::wavelet, setting::waveletLevels},
            .apply = computeWaveletLowBand};
}

} // namespace facefactor
