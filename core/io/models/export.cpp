#include "core/io/models/model_file.h"

#include "core/base/error.h"
#include "core/base/version.h"
#include "core/io/datasets/mat_file.h"
#include "core/io/files/atomic_file.h"
#include "core/io/storage/mat_writer.h"

#include <algorithm>
#include <array>
#include <format>

namespace facefactor {
namespace {

Strings listExportedSettings(const Model& model) {
    const PipelineConfig& pipeline = model.pipeline.getConfig();
    Strings lines{std::format("version={}", getVersion()),
                  "dataset=" + model.record.datasetName,
                  "fingerprint=" + model.record.datasetFingerprint,
                  std::format("seed={}", pipeline.seed),
                  "method=" + pipeline.method,
                  "preprocess=" + joinText(pipeline.preprocess.value_or(Strings{}), ","),
                  "augment=" + joinText(pipeline.augment, ","),
                  "classifier=" + pipeline.classifier.value_or("")};
    for (const auto& [key, value] : pipeline.settings)
        lines.push_back(std::format("{}={}", key, value));
    for (const auto& [key, value] : model.pipeline.getFitResult().resolvedSettings)
        lines.push_back(std::format("resolved.{}={}", key, value));
    for (const std::string& change : model.record.inputChanges.value_or(Strings{}))
        lines.push_back("input." + change);
    return lines;
}

/// The factors that have a column for each training image.
constexpr std::array perImageFactors{"H", "X", "E"};

/// The image indices in [`first`, `end`) whose person was not removed.
Indices listRemainingImages(const Model& model, Index first, Index end) {
    Indices images;
    for (auto i = static_cast<int>(first); i < end; ++i) {
        if (model.gallery.getPeople().empty() || model.gallery.getImages()[i].person != unlabeled)
            images.push_back(i);
    }
    return images;
}

MatWriter makeExportVariables(const Model& model) {
    MatWriter variables;
    for (const auto& [name, factor] : getExportedFactors(model))
        variables.addMatrix(name, factor);
    const auto addImages = [&](const Indices& images, const char* namesName, const char* labelsName) {
        Strings names;
        Matrix labels(images.size(), 1);
        for (const int i : images) {
            labels(std::ssize(names), 0) = static_cast<float>(model.gallery.getImages()[i].person + 1);
            names.push_back(model.gallery.getImages()[i].name);
        }
        variables.addTexts(namesName, names);
        if (!model.gallery.getPeople().empty())
            variables.addMatrix(labelsName, labels);
    };
    const Index trainingImageCount = model.gallery.getState().trainingImageCount;
    addImages(listRemainingImages(model, 0, trainingImageCount), "image_names", "labels");
    if (const Indices enrolled = listRemainingImages(model, trainingImageCount, std::ssize(model.gallery.getImages()));
        !enrolled.empty())
        addImages(enrolled, "enrolled_names", "enrolled_labels");
    variables.addMatrix("image_size",
                        Eigen::RowVector2f(model.pipeline.getInputSize().height, model.pipeline.getInputSize().width));
    variables.addTexts("settings", listExportedSettings(model));
    if (!model.gallery.getPeople().empty())
        variables.addTexts("people", model.gallery.getPeople());
    return variables;
}

bool isFactorFile(const std::filesystem::path& path) {
    try {
        const auto variables = listMatVariables(path);
        return std::ranges::all_of(std::array{"image_size", "image_names", "settings"}, [&](const char* name) {
            return std::ranges::contains(variables, name, &MatVariable::name);
        });
    } catch (const Error&) {
        return false;
    }
}

} // namespace

const FileType factorFiles{"a file of exported factors", isFactorFile};

NamedMatrices getExportedFactors(const Model& model) {
    const Index trainingImageCount = model.gallery.getState().trainingImageCount;
    const Indices remaining = listRemainingImages(model, 0, trainingImageCount);
    NamedMatrices factors = model.pipeline.getFitResult().factors;
    for (auto& [name, factor] : factors) {
        if (std::ranges::contains(perImageFactors, name) && factor.cols() == trainingImageCount)
            factor = factor(Eigen::all, remaining).eval();
        else if (name == "image_weights" && factor.rows() == trainingImageCount)
            factor = factor(remaining, Eigen::all).eval();
    }
    return factors;
}

void exportFactors(const Model& model, const std::filesystem::path& path) {
    makeExportVariables(model).write(path);
}

} // namespace facefactor
