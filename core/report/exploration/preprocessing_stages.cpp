#include "core/report/exploration/preprocessing_stages.h"

namespace facefactor {

std::vector<PreprocessingStage> computePreprocessingStages(const Preprocessor& preprocessor, const Image& image) {
    std::vector<PreprocessingStage> stages{{{}, preprocessor.extractFaceImage(image)}};
    for (const Step& step : preprocessor.getSteps()) {
        if (step.extractor && step.extractor->getTraits().outputsImage)
            stages.front().step = toText(step);
        else if (step.extractor)
            stages.push_back({toText(step), step.extractor->computeFeatures({stages.back().image})});
        else
            stages.push_back({toText(step), step.kind->apply(stages.back().image, step.parameters)});
    }
    return stages;
}

} // namespace facefactor
