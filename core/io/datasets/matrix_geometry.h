#pragma once

#include "core/base/matrix.h"

#include <optional>
#include <vector>

namespace facefactor {

/// A pixels x samples view of a matrix whose samples may be rows or columns.
using SampleColumns = Eigen::Map<const Matrix, 0, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;

SampleColumns makeSampleColumns(const Matrix& values, Index sampleCount, bool isSampleAxisFirst);

/// Evenly spaced samples, about 2^20 values in all: the `subsample` (pixels x samples) of the functions below. It has
/// estimates in place of missing values.
Matrix subsampleSamples(const SampleColumns& samples);

/// The mean absolute difference of adjacent pixels if the columns are images of `size`; minimal for the true size.
double computeRoughness(const Matrix& subsample, ImageSize size);

/// The candidate image sizes of the columns, most likely first. Never empty.
std::vector<ImageSize> rankImageSizes(const Matrix& subsample);

/// Whether the columns are smooth in two dimensions as images of `size`, which feature vectors and spectra are not.
/// Adjacent pixels must differ less than distant ones by at least the fraction `minMargin`.
bool hasImageStructure(const Matrix& subsample, ImageSize size, float minMargin);

/// Values of `minMargin`. Faces pass the first under 40% of salt-and-pepper noise. A matrix that is read across its
/// samples does not pass the second, even if they are sorted by person and by lighting.
inline constexpr float weakImageMargin = 0.04F;
inline constexpr float clearImageMargin = 0.25F;

/// Which symmetry is measured. Side lighting gives an upright face the shading of a sideways one.
enum class SymmetryEvidence { Detail, DetailOrConsistentShading, DetailOrShading };

/// Whether the mean image is symmetric from top to bottom but not from left to right, as a sideways face is.
bool isMeanImageSideways(const Matrix& subsample, ImageSize size, SymmetryEvidence evidence = SymmetryEvidence::Detail);

/// Whether it is symmetric from left to right only. For asymmetric objects, both functions return false.
bool isMeanImageUpright(const Matrix& subsample, ImageSize size, SymmetryEvidence evidence);

/// Whether these dimensions are plausible for an image.
bool isImageShape(Index height, Index width);

/// If `axis` holds color channels, converts the array to gray and returns true. Channels have nearly equal gradients,
/// unlike three images of one person.
bool mergeColorAxis(Matrix& values, std::vector<Index>& shape, std::size_t axis);

/// Converts planar or interleaved RGB samples to gray; nullopt if they are neither.
std::optional<Matrix> convertColorSamplesToGray(const SampleColumns& samples);

/// The index of the first or last row, if it holds integers that are not pixels.
std::optional<Index> findLabelRow(const SampleColumns& samples);

/// Like findLabelRow(), for labels in the range of the adjacent pixels but uncorrelated with them.
std::optional<Index> findUncorrelatedLabelRow(const SampleColumns& samples);

/// The index in getOrientationNames() that undoes row-major storage, as in NumPy and C.
inline constexpr int transposedOrientation = 4;

Image applyOrientation(Image image, int orientation);

} // namespace facefactor
