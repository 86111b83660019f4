#include "app/cli/recognition_options.h"

#include "core/biometrics/threshold.h"
#include "core/io/models/model_file.h"

#include <format>

namespace facefactor::cli {

QCommandLineOption makeFalseAcceptOption() {
    return {"false-accept",
            QString("The share of strangers that may get a name. Default: %1, or the one that a model was saved with.")
                .arg(defaultFalseAcceptRate),
            "RATE"};
}

double parseFalseAcceptRate(const Arguments& arguments, double defaultRate) {
    return arguments.getReal("false-accept", {minFalseAcceptRate, maxFalseAcceptRate}).value_or(defaultRate);
}

QCommandLineOption makeNetworkOption() {
    Strings ids;
    for (const EmbeddingModel* model : getEmbeddingModels())
        ids.push_back(model->getSpec().id);
    return {"network",
            QString("The face network: %1 or FILE.onnx. A file takes RGB from -1 to 1; otherwise add its order and "
                    "range, as in FILE.onnx+bgr+0..255. Default: %2.")
                .arg(QString::fromStdString(joinText(ids, ", ")), defaultNetwork),
            "NAME"};
}

const EmbeddingModel& parseNetworkOption(const Arguments& arguments) {
    return findEmbeddingModel(arguments.getString("network").value_or(defaultNetwork));
}

Model loadModelWithNetwork(const std::filesystem::path& path, const Arguments& arguments) {
    const EmbeddingModel& network = parseNetworkOption(arguments);
    Model model = loadModel(path);
    const EmbeddingModel* trained = model.pipeline.getExtractor().getEmbeddingModel();
    if (arguments.isSet("network") && trained != &network)
        throw UsageError(std::format("'--network' is '{}', but the model was trained with {}.", network.getSpec().id,
                                     trained != nullptr ? "'" + trained->getSpec().id + "'" : "no network"));
    return model;
}

} // namespace facefactor::cli
