#include "core/experiment/feature_extraction.h"

#include "core/base/error.h"
#include "core/biometrics/probe_features.h"
#include "core/experiment/planning/face_screening.h"
#include "core/linalg/columns.h"
#include "core/vision/embedding_model.h"

#include <algorithm>
#include <format>

namespace facefactor {
namespace {

void requireMatchingSamples(const Model& model, const Dataset& dataset) {
    const ImageSize expected = model.pipeline.getPreprocessor().getWorkingSize();
    const auto describeSamples = [](bool areVectors, ImageSize size) {
        return areVectors ? std::format("feature vectors of length {}", size.height) : std::string("images");
    };
    if ((takesFeatureVectors(model) || dataset.hasFeatureVectors) && dataset.workingSize != expected)
        throw Error(std::format("The model was trained on {}, but the dataset holds {}.",
                                describeSamples(takesFeatureVectors(model), expected),
                                describeSamples(dataset.hasFeatureVectors, dataset.workingSize)),
                    field::dataset);
}

} // namespace

bool takesFeatureVectors(const Model& model) {
    return model.pipeline.getPreprocessor().getWorkingSize().width == 1;
}

DatasetFeatures transformDataset(const Model& model, Dataset dataset, Monitor& monitor) {
    // Batches bound the preprocessed matrix, and give progress.
    constexpr Index batchSize = 1024;
    const FittedPipeline& pipeline = model.pipeline;
    requireTransformer(*pipeline.getSpec().method);
    pipeline.getExtractor().requireInstalled();
    requireMatchingSamples(model, dataset);
    DatasetFeatures result{listIncludedSamples(dataset)};
    const bool detectsFaces = pipeline.getPreprocessor().detectsFaces();
    const ImageSize trainingSize = pipeline.getPreprocessor().getWorkingSize();
    if (!detectsFaces && dataset.workingSize != trainingSize)
        result.warnings.push_back(std::format("The images were resized whole from {} to the model's {}, so they must "
                                              "be cropped like its training images.",
                                              toText(dataset.workingSize), toText(trainingSize)));
    dataset.workingSize = trainingSize;
    const PreprocessedDataset inputs(std::make_shared<const Dataset>(std::move(dataset)), pipeline.getSpec().steps);
    if (detectsFaces) {
        const Index includedCount = std::ssize(result.samples);
        result.samples = screenForFaces(inputs, result.samples, monitor).samples;
        if (const Index facelessCount = includedCount - std::ssize(result.samples); facelessCount > 0)
            result.warnings.push_back(std::format("No face was found in {}, which the file omits.",
                                                  formatCount(facelessCount, "image", "images")));
    }

    const auto transformBatch = [&](const Indices& batch) {
        return computeProbeFeatures(model, inputs.getColumns(batch),
                                    [&](Index j) { return inputs.getFaceImage(batch[j]); });
    };
    const Index sampleCount = std::ssize(result.samples);
    const double initialProgress = detectsFaces ? 0.9 : 0;
    for (Index first = 0; first < sampleCount; first += batchSize) {
        monitor.onProgress("Transforming", initialProgress + (1 - initialProgress) * static_cast<double>(first) /
                                                                 static_cast<double>(sampleCount));
        const auto begin = result.samples.begin() + first;
        const Matrix features = transformBatch(Indices(begin, begin + std::min(batchSize, sampleCount - first)));
        if (first == 0)
            result.features = allocateMatrix(features.rows(), sampleCount);
        result.features.middleCols(first, features.cols()) = features;
    }
    if (!isFinite(result.features))
        throw Error("The features are not finite in single precision. Scale the dataset like the model's training "
                    "images.",
                    field::dataset);
    return result;
}

DatasetEmbeddings embedDataset(const EmbeddingModel& network, const std::shared_ptr<const Dataset>& dataset,
                               bool includesOtherFaces, Monitor& monitor) {
    network.requireInstalled();
    const PreprocessedDataset inputs(dataset, {parseStep("network:signed", network.getSpec().id)});
    const auto [samples, warnings] = screenForFaces(inputs, listIncludedSamples(*dataset), monitor);
    DatasetEmbeddings result{{}, warnings};
    for (const int sample : samples)
        result.faces.push_back({sample, inputs.getMainFace(sample).face});
    if (includesOtherFaces)
        result.faces.append_range(extractOtherFaces(inputs, samples, monitor));
    return result;
}

} // namespace facefactor
