#pragma once

#include "core/base/random.h"

/// Synthetic occlusions. `random` determines their appearance and position.
namespace facefactor {

/// A square of `side` pixels at a random position, clipped to the image's size.
void addBlackSquare(Image& image, float side, Random& random);
void addTexturedSquare(Image& image, float side, Random& random);

/// `height` is a fraction of the image's height.
void addSunglasses(Image& image, float height, Random& random);
void addFaceMask(Image& image, float height, Random& random);

} // namespace facefactor
