// The step "network": an embedding model detects, aligns and embeds the face.
#include "core/pipeline/preprocessing/face_extractor.h"
#include "core/pipeline/preprocessing/preprocessor.h"
#include "core/pipeline/preprocessing/steps/steps.h"
#include "core/vision/embedding_model.h"

#include <numeric>

namespace facefactor {

namespace setting {
enum class EmbeddingForm { NonNegative, Signed, Pixels };
constexpr Parameter<EmbeddingForm> embeddingForm{
    "form", "Form", "non-negative", "non-negative, signed, pixels",
    "Signed is the embedding. Non-negative holds its positive and negative parts, which suits every method. Pixels is "
    "the aligned face itself."};
constexpr Parameter<std::string> embeddingModel{
    networkModelKey,
    "Model",
    autoValue,
    {},
    "The pretrained network, or the path of an ONNX file. Auto takes the network that is chosen for the whole run."};
} // namespace setting

namespace {

class EmbeddingExtractor final : public FaceExtractor {
public:
    using Form = setting::EmbeddingForm;

    EmbeddingExtractor(const EmbeddingModel& model, Form form)
        : FaceExtractor(model.getSpec().inputSize,
                        {.detectsFaces = true,
                         .usesColor = true,
                         .outputsImage = form == Form::Pixels,
                         .outputsNegatives = form == Form::Signed,
                         .isPretrained = true,
                         .featureTitle = form == Form::Pixels ? "" : model.getTitle()},
                        "network " + model.getSpec().id),
          model_(model), form_(form) {}

    [[nodiscard]] const EmbeddingModel* getEmbeddingModel() const override { return &model_; }

    void requireInstalled() const override { model_.requireInstalled(); }

    [[nodiscard]] std::vector<FaceBox> findFaces(const Photo& photo) const override {
        return model_.findFaces(photo, FaceSelection::All);
    }

    [[nodiscard]] AlignedFace extractFace(const Photo& photo, const FaceBox& box) const override {
        AlignedFace face = model_.embedFace(
            photo, box == makeFullImageBox(getImageSize(photo.gray)) ? model_.alignWholePhoto(photo) : box);
        face.box = box;
        return face;
    }

    [[nodiscard]] MainFace extractMainFace(const Photo& photo) const override {
        if (photo.gray.minCoeff() >= photo.gray.maxCoeff())
            return {makeFace(Image::Zero(getFaceSize().height, getFaceSize().width))};
        const auto faces = model_.findFaces(photo, FaceSelection::Main);
        return {model_.embedFace(photo, faces.empty() ? model_.alignWholePhoto(photo) : faces.front()),
                countLargeFaces(faces)};
    }

    [[nodiscard]] AlignedFace makeFace(Image image) const override {
        Vector embedding = model_.embedGrayFace(image);
        return {std::move(image), std::move(embedding)};
    }

    [[nodiscard]] Image computeFeatures(AlignedFace face) const override {
        // Steps exchange matrices, and model files record this shape as the input size.
        const Index rowCount = std::gcd(16, model_.getSpec().dimension);
        if (form_ == Form::Pixels)
            return std::move(face.image);
        const Vector embedding = face.embedding.size() > 0 ? face.embedding : model_.embedGrayFace(face.image);
        Image values = embedding.normalized().reshaped(rowCount, embedding.size() / rowCount);
        if (form_ == Form::Signed)
            return values;
        Image parts(rowCount, 2 * values.cols());
        parts << values.cwiseMax(0.0F), (-values).cwiseMax(0.0F);
        return parts;
    }

private:
    const EmbeddingModel& model_;
    Form form_;
};

ParameterSpecs listNetworkParameters() {
    ParameterSpec model = setting::embeddingModel;
    model.choices = {autoValue};
    for (const EmbeddingModel* builtIn : getEmbeddingModels())
        model.choices.push_back(builtIn->getSpec().id);
    return {setting::embeddingForm, model};
}

} // namespace

Step replaceEmbeddingForm(const Step& step, const char* form) {
    Settings settings = step.parameters.getSettings();
    settings[std::string(setting::embeddingForm.key)] = form;
    const Parameters parameters(step.kind->parameters, settings);
    return {step.kind, parameters, step.kind->makeExtractor(parameters)};
}

StepKind describeNetworkStep() {
    return {.id = "network",
            .title = "Face network",
            .help = "Finds the main face and embeds it with a pretrained network, which has to be downloaded once. "
                    "Much the best for ordinary photos.",
            .parameters = listNetworkParameters(),
            .makeExtractor = [](const Parameters& parameters) -> std::shared_ptr<const FaceExtractor> {
                return std::make_shared<EmbeddingExtractor>(findEmbeddingModel(parameters[setting::embeddingModel]),
                                                            parameters[setting::embeddingForm]);
            }};
}

} // namespace facefactor
