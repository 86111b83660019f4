#include "core/io/models/model_file.h"

#include "core/io/models/fields.h"
#include "core/io/storage/container.h"

namespace facefactor {
namespace {

constexpr ContainerType modelContainer{"model", modelExtension, 2, "training", "train the model again"};

} // namespace

const FileType modelFiles{"a model",
                          [](const std::filesystem::path& path) { return isContainer(modelContainer, path); }};

void saveModel(const Model& model, const std::filesystem::path& path) {
    requireTransformer(*model.pipeline.getSpec().method);
    writeContainer(modelContainer, path, [&](ZipMembers& arrays) { return stored::toManifest(model, arrays); });
}

bool isModelFile(const std::filesystem::path& path) {
    return toLowerAscii(path.extension().string()) == modelExtension || isContainer(modelContainer, path);
}

Model loadModel(const std::filesystem::path& path) {
    Model model;
    readContainer(modelContainer, path, [&](const QJsonObject& manifest, const ZipMembers& arrays) {
        model = stored::fromManifest<Model>(manifest, arrays);
    });
    return model;
}

} // namespace facefactor
