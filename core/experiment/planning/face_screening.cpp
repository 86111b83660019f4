#include "core/experiment/planning/face_screening.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/biometrics/crop_geometry.h"

#include <algorithm>
#include <format>

namespace facefactor {
namespace {

int countFaces(const PreprocessedDataset& inputs, int sample) {
    const StoredImage& image = *inputs.getDataset().samples[sample].image;
    if (inputs.getPreprocessor().detectsFaces() && image.getSize().getPixelCount() > maxAssumedCropPixels)
        return inputs.getMainFace(sample).largeFaceCount;
    const ByteImage bytes = image.toByteImage();
    const bool isFlat =
        std::all_of(bytes.data(), bytes.data() + bytes.size(), [&](auto value) { return value == bytes(0); });
    return inputs.getDataset().hasFeatureVectors || image.hasNegatives() || !isFlat ? 1 : 0;
}

} // namespace

ScreeningResult screenForFaces(const PreprocessedDataset& inputs, const Indices& samples, Monitor& monitor) {
    constexpr std::size_t maxListedWarnings = 8;
    const Dataset& dataset = inputs.getDataset();
    std::vector<int> faceCounts(samples.size());
    std::mutex progressMutex;
    double doneCount = 0;
    parallelFor(std::ssize(samples), [&](Index j) {
        faceCounts[j] = countFaces(inputs, samples[j]);
        const std::scoped_lock lock(progressMutex);
        monitor.onProgress("Finding faces", 0.9 * ++doneCount / static_cast<double>(samples.size()));
    });
    ScreeningResult result;
    for (std::size_t j = 0; j < samples.size(); ++j) {
        if (faceCounts[j] > 0)
            result.samples.push_back(samples[j]);
        if (faceCounts[j] == 1)
            continue;
        const std::string person = getPersonName(dataset, samples[j]);
        const std::string image = dataset.samples[samples[j]].name + (person.empty() ? "" : " of '" + person + "'");
        result.warnings.push_back(
            faceCounts[j] == 0
                ? std::format("No face was found in {}, so it did not train.", image)
                : std::format("{} shows {} faces, and the clearest was taken. Crop it if that is someone else.", image,
                              faceCounts[j]));
    }
    if (result.samples.empty() && inputs.getPreprocessor().getExtractor().getTraits().isPretrained)
        throw Error("No face was found in any training image, and the face network describes nothing else.",
                    field::dataset);
    if (result.samples.empty())
        return {samples, {"No face was found in any training image, so they were taken whole."}};
    if (const std::size_t count = result.warnings.size(); count > maxListedWarnings) {
        result.warnings.resize(maxListedWarnings);
        result.warnings.push_back(std::format("In all, {} training images show no face, and {} show several.",
                                              samples.size() - result.samples.size(),
                                              count - (samples.size() - result.samples.size())));
    }
    return result;
}

} // namespace facefactor
