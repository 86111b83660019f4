#include "ui/document/rebuild_model.h"

#include "core/data/demo_faces.h"
#include "core/experiment/run.h"
#include "core/io/dataset_reader.h"

namespace facefactor {

RebuildModel trainRebuildModel(const Download& realFaces, Monitor& monitor) {
    // For a face outside the training set, many small bases matter more than convergence. The time to encode a face
    // grows with the square of the rank.
    constexpr std::size_t maxRank = 240;
    const bool usesRealFaces = isInstalled(realFaces);
    const auto dataset = std::make_shared<const Dataset>(
        usesRealFaces ? readDataset({realFaces.directory / realFaces.files.front().name}, monitor).dataset
                      : generateDemoFaces({.personCount = 40, .imagesPerPerson = 8}));
    // 2576 pixels are 46 x 56, half the width and height of an ORL image.
    const PipelineConfig pipeline{"sparse-nmf",
                                  {{"rank", std::to_string(std::min(maxRank, dataset->samples.size()))},
                                   {"sparseness", "0.9"},
                                   {"iterations", "20"}},
                                  Strings{"shrink:2576"}};
    return {evaluate(dataset, pipeline, {{.type = SplitType::TrainOnAll}}, monitor, true).model, usesRealFaces};
}

} // namespace facefactor
