#pragma once

#include "core/pipeline/preprocessing/face_extractor.h"
#include "core/pipeline/preprocessing/step.h"
#include "core/vision/default_network.h"

namespace facefactor {

/// A parsed preprocessing step.
struct Step {
    const StepKind* kind;
    Parameters parameters;
    /// Null unless the step finds the face.
    std::shared_ptr<const FaceExtractor> extractor{};
};

/// Parses text such as "dwt:db2:2". `network` is the embedding model of a step that names none. Throws an Error for
/// `field::preprocess`.
Step parseStep(std::string_view text, std::string_view network = defaultNetwork);

/// Skips entries that are "none".
std::vector<Step> parseSteps(const Strings& texts, std::string_view network = defaultNetwork);

/// With every value spelled out.
std::string toText(const Step& step);
Strings toTexts(const std::vector<Step>& steps);

/// For a step that embeds the face: the step with the same model and another `form`, such as "pixels" or "signed".
Step replaceEmbeddingForm(const Step& step, const char* form);

/// The extractor of the first step; without one, a placeholder with the traits of resizing the whole image.
const FaceExtractor& getFaceExtractor(const std::vector<Step>& steps);

/// Applies the steps to an extracted face, skipping one that finds faces. A NaN is a missing pixel.
Image applySteps(const std::vector<Step>& steps, Image face);

/// Maps a weight for each pixel of an extracted face to a weight for each value that the steps output.
Image propagateWeights(const std::vector<Step>& steps, Image weights);

/// From an image of any size to a method's input: face extraction, then the remaining steps. It learns nothing.
class Preprocessor {
public:
    /// Without a step that finds faces, images are resized to `workingSize`. Throws an Error for `field::preprocess` if
    /// the steps cannot run.
    explicit Preprocessor(std::vector<Step> steps = {}, ImageSize workingSize = {});

    /// The main face of a gray image, at `getFaceSize()`. Corruption and augmentation act on this.
    [[nodiscard]] Image extractFaceImage(const Image& image) const {
        return extractor_->extractMainFace({image}).face.image;
    }
    /// The method's input, of `getOutputSize()`.
    [[nodiscard]] Image transform(AlignedFace face) const;
    [[nodiscard]] Image transform(Image face) const { return transform(AlignedFace{std::move(face)}); }

    [[nodiscard]] const FaceExtractor& getExtractor() const { return *extractor_; }
    [[nodiscard]] bool detectsFaces() const { return extractor_->getTraits().detectsFaces; }
    [[nodiscard]] const std::vector<Step>& getSteps() const { return steps_; }
    [[nodiscard]] ImageSize getWorkingSize() const { return workingSize_; }
    [[nodiscard]] ImageSize getFaceSize() const { return extractor_->getFaceSize(); }
    [[nodiscard]] ImageSize getOutputSize() const { return outputSize_; }

private:
    std::vector<Step> steps_;
    ImageSize workingSize_;
    std::shared_ptr<const FaceExtractor> extractor_;
    ImageSize outputSize_;
};

} // namespace facefactor
