#include "core/pipeline/preprocessing/preprocessor.h"

#include "core/base/registry.h"
#include "core/data/image_operations.h"
#include "core/linalg/missing_values.h"
#include "core/pipeline/preprocessing/masked_steps.h"
#include "core/vision/embedding_model.h"

#include <format>
#include <ranges>

namespace facefactor {
namespace {

std::string formatStepUsage(const StepKind& kind) {
    std::string usage = kind.id;
    for (const auto& spec : kind.parameters)
        usage += ":<" + spec.key + ">";
    return usage;
}

Image applyStep(const Step& step, const Image& image) {
    return step.kind->apply(image, step.parameters);
}

} // namespace

Step parseStep(std::string_view text, std::string_view network) {
    Strings pieces = splitText(text, ':');
    const StepKind& kind =
        findById(getStepKinds(), pieces.empty() ? "" : pieces.front(), "preprocessing step", field::preprocess);
    if (!kind.parameters.empty() && kind.parameters.back().key == networkModelKey) {
        const std::size_t modelIndex = kind.parameters.size();
        const std::string model = joinText(pieces | std::views::drop(modelIndex) | std::ranges::to<Strings>(), ":");
        pieces.resize(std::min(pieces.size(), modelIndex));
        while (pieces.size() < modelIndex)
            pieces.push_back(kind.parameters[pieces.size() - 1].defaultValue);
        pieces.push_back(findEmbeddingModel(model.empty() || model == autoValue ? network : model).getSpec().id);
    }
    if (pieces.size() > kind.parameters.size() + 1)
        throw Error(std::format("The step '{}' has too many values. Write it as {}.", trimWhitespace(text),
                                formatStepUsage(kind)),
                    field::preprocess);
    Settings settings;
    for (std::size_t i = 1; i < pieces.size(); ++i)
        settings[kind.parameters[i - 1].key] = pieces[i];
    try {
        const Parameters parameters(kind.parameters, settings);
        return {&kind, parameters, kind.detectsFaces() ? kind.makeExtractor(parameters) : nullptr};
    } catch (const Error& error) {
        throw Error(std::format("In the step '{}', {} Write it as {}.", trimWhitespace(text), error.what(),
                                formatStepUsage(kind)),
                    field::preprocess);
    }
}

std::string toText(const Step& step) {
    std::string text = step.kind->id;
    for (const auto& spec : step.kind->parameters)
        text += ":" + step.parameters.getSettings().at(spec.key);
    return text;
}

std::vector<Step> parseSteps(const Strings& texts, std::string_view network) {
    std::vector<Step> steps;
    for (const auto& text : texts) {
        if (toLowerAscii(trimWhitespace(text)) != "none")
            steps.push_back(parseStep(text, network));
    }
    return steps;
}

Strings toTexts(const std::vector<Step>& steps) {
    Strings texts;
    for (const Step& step : steps)
        texts.push_back(toText(step));
    return texts;
}

const FaceExtractor& getFaceExtractor(const std::vector<Step>& steps) {
    static const FaceExtractor wholeImage({1, 1});
    return !steps.empty() && steps.front().extractor ? *steps.front().extractor : wholeImage;
}

Image applySteps(const std::vector<Step>& steps, Image face) {
    const bool isMasked = !steps.empty() && hasMissingValues(face);
    for (const Step& step : steps) {
        if (!step.extractor)
            face = isMasked ? applyMaskedStep(step, face) : applyStep(step, face);
    }
    return face;
}

Image propagateWeights(const std::vector<Step>& steps, Image weights) {
    for (const Step& step : steps) {
        if (step.kind->poolWeights != nullptr)
            weights = step.kind->poolWeights(weights, step.parameters);
        else if (!step.extractor)
            weights = resizeImage(weights, getImageSize(applyStep(step, weights)));
    }
    return weights;
}

Preprocessor::Preprocessor(std::vector<Step> steps, ImageSize workingSize)
    : steps_(std::move(steps)), workingSize_{std::max(workingSize.width, 1), std::max(workingSize.height, 1)},
      extractor_(!steps_.empty() && steps_.front().extractor ? steps_.front().extractor
                                                             : std::make_shared<const FaceExtractor>(workingSize_)) {
    for (std::size_t i = 1; i < steps_.size(); ++i) {
        if (steps_[i].extractor)
            throw Error(
                std::format("The step '{}' must come first, and only one step can find the face.", steps_[i].kind->id),
                field::preprocess);
    }
    // A step's output size depends on its input size alone, so a blank image measures it.
    outputSize_ = getImageSize(transform(Image(Image::Zero(getFaceSize().height, getFaceSize().width))));
}

Image Preprocessor::transform(AlignedFace face) const {
    return applySteps(steps_, extractor_->computeFeatures(std::move(face)));
}

} // namespace facefactor
