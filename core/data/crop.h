#pragma once

#include "core/data/dataset.h"

namespace facefactor {

/// A rectangle in fractions of an image's width and height, so that it applies to images of any size.
struct CropRegion {
    double left = 0;
    double top = 0;
    double width = 1;
    double height = 1;

    bool operator==(const CropRegion&) const = default;
};

/// Parses "LEFT,TOP,WIDTH,HEIGHT". Throws an Error for `field::dataset` unless it has an area and lies in the image.
CropRegion parseCropRegion(std::string_view text);
/// Rounds to four decimals.
std::string toText(const CropRegion& region);

/// The region of the original image that results from cropping by `outer` and then by `inner`.
CropRegion composeCrops(const CropRegion& outer, const CropRegion& inner);

/// Crops the gray and the color image of every sample. Duplicate groups stay as they are, and the working size is not
/// changed. Throws an Error for `field::dataset` if the samples are feature vectors.
void cropSamples(Dataset& dataset, const CropRegion& region);

} // namespace facefactor
