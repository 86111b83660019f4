#include "core/pipeline/preprocessing/masked_steps.h"

#include "core/base/error.h"
#include "core/data/image_operations.h"
#include "core/linalg/missing_values.h"

#include <format>

namespace facefactor {

Image resizeMaskedImage(const Image& image, ImageSize size) {
    if (getImageSize(image) == size)
        return image;
    const auto [values, weights] = splitObserved(image.reshaped());
    const Image sums = resizeImage(reshapeToImage(values.matrix(), getImageSize(image)), size);
    const Image coverage = resizeImage(reshapeToImage(weights.matrix(), getImageSize(image)), size);
    return Image::NullaryExpr(size.height, size.width, [&](Index y, Index x) {
        const float center =
            image((2 * y + 1) * image.rows() / (2 * size.height), (2 * x + 1) * image.cols() / (2 * size.width));
        return std::isnan(center) || coverage(y, x) <= 0 ? center : sums(y, x) / coverage(y, x);
    });
}

void requireMissingValueSupport(const Step& step, const std::string& source) {
    if (step.kind->maskHandling != MaskHandling::Unsupported)
        return;
    Strings ids;
    for (const StepKind& kind : getStepKinds()) {
        if (kind.maskHandling != MaskHandling::Unsupported)
            ids.push_back(kind.id);
    }
    throw Error(std::format("Missing values come from {}, and the step '{}' cannot take them. These steps can: {}.",
                            source, step.kind->id, joinText(ids, ", ")),
                field::preprocess);
}

Image applyMaskedStep(const Step& step, const Image& image) {
    requireMissingValueSupport(step, "the image");
    if (step.kind->maskHandling == MaskHandling::Resample)
        return resizeMaskedImage(image, getImageSize(step.kind->apply(image, step.parameters)));
    std::vector<Index> observed;
    for (Index i = 0; i < image.size(); ++i) {
        if (!std::isnan(image(i)))
            observed.push_back(i);
    }
    Image result = image;
    if (!observed.empty())
        result.reshaped()(observed) = step.kind->apply(Vector(image.reshaped()(observed)), step.parameters).col(0);
    return result;
}

} // namespace facefactor
