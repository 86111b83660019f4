#include "core/pipeline/preprocessing/augmentation.h"

#include "core/base/registry.h"
#include "core/data/image_operations.h"

#include <algorithm>
#include <array>
#include <format>

namespace facefactor {
namespace {

constexpr double shiftFractionOfWidth = 0.03;
/// Offsets (x, y), with y pointing down.
constexpr std::array<std::pair<int, int>, 5> shiftDirections{{{0, 0}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}}};

CorruptionSpec parseAugmentingNoise(const std::string& name) {
    const Strings kinds = listIds(getCorruptionTypes());
    if (std::ranges::count(kinds, trimWhitespace(std::string_view(name).substr(0, name.find(':')))) == 0)
        throw Error(std::format("There is no augmentation '{}'. Choose from: mirror, shift, {}:LEVEL.", name,
                                joinText(kinds, ":LEVEL, ")),
                    field::augment);
    try {
        return parseCorruption(name);
    } catch (const Error& error) {
        throw Error(error.what(), field::augment);
    }
}

} // namespace

Augmentation::Augmentation(const Strings& names) {
    for (const auto& rawName : names) {
        const std::string name = toLowerAscii(trimWhitespace(rawName));
        if (name == "mirror")
            hasMirror_ = true;
        else if (name == "shift")
            hasShift_ = true;
        else if (name != "none")
            noises_.push_back(parseAugmentingNoise(name));
    }
}

int Augmentation::getVersionCount() const {
    return (hasMirror_ ? 2 : 1) * static_cast<int>((hasShift_ ? shiftDirections.size() : 1) * (noises_.size() + 1));
}

Image Augmentation::makeVersion(const Image& face, int index, const Random& random) const {
    // The index is a mixed-radix number whose digits select the mirroring, the shift and the noise.
    const std::div_t side = std::div(index, hasMirror_ ? 2 : 1);
    const std::div_t direction = std::div(side.quot, hasShift_ ? static_cast<int>(shiftDirections.size()) : 1);
    const int noise = direction.quot;

    Image image = side.rem == 0 ? face : Image(face.rowwise().reverse());
    if (direction.rem > 0) {
        const int distance =
            std::max(1, static_cast<int>(std::lround(shiftFractionOfWidth * getImageSize(image).width)));
        const auto [right, down] = shiftDirections.at(direction.rem);
        image = shiftImage(image, right * distance, down * distance);
    }
    if (noise == 0)
        return image;
    return applyCorruption(std::move(image), noises_.at(noise - 1), random.makeStream("augment", index));
}

} // namespace facefactor
