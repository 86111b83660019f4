#pragma once

#include "core/experiment/run.h"

namespace facefactor {

/// The error on the missing pixels whose clean value is known, after preprocessing.
struct ImputationError {
    double rmse = 0;
    /// In decibels, for a peak of 1 or of the largest clean magnitude, whichever is higher. At most 100.
    double psnr = 0;
    /// The RMSE of each pixel's mean over the training images, for comparison.
    double meanImageRmse = 0;
};

/// Preprocessed images with missing pixels, and a model's estimates of those.
struct Imputation {
    /// "training" or "test".
    std::string role;
    ImageSize imageSize{};
    /// Of the dataset: those that miss a pixel.
    Indices samples{};
    /// Pixels x `samples`. `given` has NaN for a missing pixel, and `clean` where the dataset has no value either.
    Matrix clean{};
    Matrix given{};
    Matrix filled{};

    [[nodiscard]] double getMissingFraction() const { return given.array().isNaN().cast<double>().mean(); }
    /// Over all samples, or one column. Empty if no clean value is known, as for NaN in a file.
    [[nodiscard]] std::optional<ImputationError> measureError(std::optional<Index> column = {}) const;

    /// Each pixel's mean over the observed training images.
    Vector meanImage{};
};

/// Whether a sample of the run's first split has missing pixels, from its file, a mask or the protocol's noise.
bool hasMissingPixels(const Run& run);

/// The first split's training images, then its test images, filled in by the run's model. A set without a missing pixel
/// is left out.
std::vector<Imputation> imputeRun(const Run& run);

/// For example "RMSE 0.066, PSNR 23.6 dB".
std::string describe(const ImputationError& error);
/// For example "50% of the pixels of 400 training images are missing: RMSE 0.066, PSNR 23.6 dB; ...".
std::string describe(const Imputation& imputation);

} // namespace facefactor
