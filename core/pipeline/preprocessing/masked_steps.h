#pragma once

#include "core/pipeline/preprocessing/preprocessor.h"

namespace facefactor {

/// Resizes an image with missing pixels. A new pixel is missing if the old one at its center is, so that the missing
/// fraction stays. Any other is the weighted mean of the observed pixels that it covers.
Image resizeMaskedImage(const Image& image, ImageSize size);

/// Throws an Error for `field::preprocess` if the step cannot take missing pixels. `source` names their origin.
void requireMissingValueSupport(const Step& step, const std::string& source);

/// Applies a step to the observed pixels of `image`, and leaves the others missing. Throws as the function above.
Image applyMaskedStep(const Step& step, const Image& image);

} // namespace facefactor
