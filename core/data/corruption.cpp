#include "core/data/corruption.h"

#include "core/base/registry.h"
#include "core/data/occlusions.h"
#include "core/data/opencv_view.h"
#include "core/linalg/missing_values.h"

#include <opencv2/core.hpp>

#include <format>

namespace facefactor {
namespace {

/// Has the size of `image`. `first` and `second` are the uniform range, or the normal mean and standard deviation.
Image drawRandomImage(const Image& image, int distribution, double first, double second, Random& random) {
    Image values(image.rows(), image.cols());
    cv::Mat view = makeTransposedView(values);
    cv::RNG(random.next()).fill(view, distribution, first, second);
    return values;
}

void addGaussian(Image& image, float variance, Random& random) {
    image += std::sqrt(variance) * drawRandomImage(image, cv::RNG::NORMAL, 0, 1, random);
}

void addSpeckle(Image& image, float variance, Random& random) {
    image.array() *= 1 + std::sqrt(3 * variance) * drawRandomImage(image, cv::RNG::UNIFORM, -1, 1, random).array();
}

void addSaltAndPepper(Image& image, float density, Random& random) {
    const Image draws = drawRandomImage(image, cv::RNG::UNIFORM, -1, 1, random);
    image = (draws.array().abs() <= density).select((draws.array() > 0).cast<float>(), image.array());
}

void removeRandomPixels(Image& image, float fraction, Random& random) {
    for (float& value : image.reshaped())
        value = random.uniform() < fraction ? missingValue : value;
}

const CorruptionType& findCorruptionType(std::string_view typeId) {
    return findById(getCorruptionTypes(), typeId, "noise", field::noise);
}

} // namespace

const std::vector<CorruptionType>& getCorruptionTypes() {
    static const std::vector<CorruptionType> types{
        {"gaussian", "Gaussian",
         Parameter<double>{"variance", "Variance", "0.05", {0, 10}, "Of the noise added to grey values in [0, 1]."},
         addGaussian},
        {"speckle", "Speckle",
         Parameter<double>{"variance", "Variance", "0.2", {0, 10}, "Of the uniform factor that scales each pixel."},
         addSpeckle},
        {"salt-pepper", "Salt and pepper",
         Parameter<double>{"density", "Density", "0.1", {0, 1}, "The share of pixels that turn black or white."},
         addSaltAndPepper},
        {"occlusion", "Occlusion",
         Parameter<int>{"pixels", "Side", "10", {0, 10000}, "The side in pixels of a black square at a random place."},
         addBlackSquare, true},
        {"texture", "Textured square",
         Parameter<int>{
             "pixels", "Side", "10", {0, 10000}, "The side in pixels of a blotchy square at a random place."},
         addTexturedSquare, true},
        {"sunglasses", "Sunglasses",
         Parameter<double>{"height", "Height", "0.2", {0, 1}, "Of the lenses, as a share of the image's height."},
         addSunglasses, true},
        {"mask", "Face mask",
         Parameter<double>{"height", "Height", "0.4", {0, 1}, "From the chin up, as a share of the image's height."},
         addFaceMask, true},
        {"missing", "Missing pixels",
         Parameter<double>{"fraction", "Fraction", "0.5", {0, 1}, "The share of pixels that are marked as missing."},
         removeRandomPixels, false, true}};
    return types;
}

CorruptionSpec parseCorruption(std::string_view text) {
    const Strings pieces = splitText(text, ':');
    const CorruptionType& type = findCorruptionType(pieces.empty() ? "" : pieces.front());
    if (pieces.size() != 2)
        throw Error(std::format("The noise '{}' needs one level, its {}, as in {}:{}.", trimWhitespace(text),
                                type.level.key, type.id, type.level.defaultValue),
                    field::noise);
    try {
        return {type.id, parseNumber(type.level.canonicalize(pieces.back())).value_or(0)};
    } catch (const Error& error) {
        throw Error(std::format("In the noise '{}', {}", trimWhitespace(text), error.what()), field::noise);
    }
}

std::string toText(const CorruptionSpec& corruption) {
    return std::format("{}:{}", corruption.type, toText(corruption.level));
}

bool removesPixels(const CorruptionSpec& corruption) {
    return corruption.level > 0 && findCorruptionType(corruption.type).removesPixels;
}

Image applyCorruption(Image image, const CorruptionSpec& corruption, Random random) {
    const CorruptionType& type = findCorruptionType(corruption.type);
    if (!type.removesPixels && hasMissingValues(image))
        return image.array().isNaN().select(missingValue, applyCorruption(fillWithMean(image), corruption, random));
    type.apply(image, static_cast<float>(corruption.level), random);
    if (!type.removesPixels)
        image = image.cwiseMax(0.0F).cwiseMin(1.0F);
    return image;
}

} // namespace facefactor
