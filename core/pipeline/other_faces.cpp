#include "core/pipeline/other_faces.h"

#include "core/base/parallel.h"

#include <atomic>
#include <cmath>
#include <ranges>

namespace facefactor {

std::vector<SampleFace> extractOtherFaces(const PreprocessedDataset& inputs, const Indices& samples, Monitor& monitor) {
    const FaceExtractor& extractor = inputs.getPreprocessor().getExtractor();
    std::vector<std::vector<SampleFace>> facesBySample(samples.size());
    std::atomic<int> doneCount = 0;
    parallelFor(std::ssize(samples), [&](Index j) {
        const FaceBox& mainBox = inputs.getMainFace(samples[j]).face.box;
        const Photo photo = loadSamplePhoto(inputs.getDataset().samples[samples[j]]);
        for (const FaceBox& box : extractor.findFaces(photo)) {
            if (std::hypot(box.x - mainBox.x, box.y - mainBox.y) > mainBox.width / 3)
                facesBySample[j].push_back({samples[j], extractor.extractFace(photo, box)});
        }
        monitor.onProgress("Finding further faces", ++doneCount / static_cast<double>(samples.size()));
    });
    return facesBySample | std::views::join | std::views::as_rvalue | std::ranges::to<std::vector>();
}

} // namespace facefactor
