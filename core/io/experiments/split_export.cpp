#include "core/io/experiments/split_export.h"

#include "core/base/cancellation.h"
#include "core/io/storage/mat_writer.h"

#include <format>

namespace facefactor {

const FileType splitFiles{"a split of FaceFactor's", [](const std::filesystem::path& path) {
                              return fileContains(path, "facefactor_fingerprint");
                          }};

void exportSplits(const std::filesystem::path& directory, const std::shared_ptr<const Dataset>& dataset,
                  const PipelineSpec& pipeline, const Protocol& protocol, const std::vector<SplitResult>& splits,
                  bool includesImages) {
    const auto makeSplitPath = [&](Index split) { return directory / std::format("split{}.mat", split + 1); };
    if (std::error_code failure; !create_directories(directory, failure) && failure)
        throw Error(std::format("Cannot make the folder '{}': {}.", directory.string(), failure.message()));
    for (Index split = 0; split < std::ssize(splits); ++split)
        checkReplaceable(makeSplitPath(split), splitFiles);
    const PreprocessedDataset preprocessed(dataset, pipeline.steps);
    const std::string datasetFingerprint = computeFingerprint(*dataset);
    const std::uint64_t seed = pipeline.config.seed;
    for (int index = 0; index < std::ssize(splits); ++index) {
        throwIfCanceled();
        const Split& split = splits[index].split;
        MatWriter file;
        file.addText("facefactor_fingerprint", datasetFingerprint);
        file.addIndices("trainIdx", split.train);
        file.addIndices("testIdx", split.test);
        const auto addImages = [&](const char* name, const char* labelsName, const Indices& samples,
                                   const std::optional<Corruption>& noise) {
            Indices labels;
            for (const int i : samples)
                labels.push_back(dataset->samples[i].person);
            file.addIndices(labelsName, labels);
            file.addMatrix(name, preprocessed.getColumns(samples, noise));
        };
        if (includesImages) {
            addImages("train", "labels", split.train, makeTrainingCorruption(protocol, seed, index));
            addImages("test", "test_labels", split.test, makeTestCorruption(protocol, seed, index));
            const ImageSize size = preprocessed.getPreprocessor().getOutputSize();
            file.addMatrix("image_size", Eigen::RowVector2f(size.height, size.width));
            file.addTexts("people", dataset->people);
        }
        file.write(makeSplitPath(index));
    }
    for (Index split = std::ssize(splits); splitFiles.matches(makeSplitPath(split)); ++split)
        std::filesystem::remove(makeSplitPath(split));
}

} // namespace facefactor
