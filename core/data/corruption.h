#pragma once

#include "core/base/parameters.h"
#include "core/base/random.h"

namespace facefactor {

struct CorruptionType {
    std::string id;
    std::string title;
    /// Its default is a typical level.
    ParameterSpec level;
    void (*apply)(Image& image, float level, Random& random);
    /// True if it replaces one region and leaves the other pixels unchanged.
    bool isOcclusion = false;
    /// True if it sets pixels to NaN, which marks them as missing.
    bool removesPixels = false;
};

const std::vector<CorruptionType>& getCorruptionTypes();

struct CorruptionSpec {
    std::string type;
    double level = 0;

    bool operator==(const CorruptionSpec&) const = default;
};

/// Parses "TYPE:LEVEL". Throws an Error for `field::corruption`.
CorruptionSpec parseCorruption(std::string_view text);
std::string toText(const CorruptionSpec& corruption);

/// Whether it leaves missing pixels.
bool removesPixels(const CorruptionSpec& corruption);

/// The result is clipped to [0, 1], unless the corruption only removes pixels. A missing pixel stays missing.
Image applyCorruption(Image image, const CorruptionSpec& corruption, Random random);

} // namespace facefactor
