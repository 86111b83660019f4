#pragma once

#include "core/experiment/run.h"

#include <map>
#include <memory>
#include <mutex>
#include <string_view>

namespace facefactor {

/// Finds the training images nearest to the test images of one split. Thread-safe.
class NearestSampleFinder {
public:
    /// `run->dataset` must not be null, and `cache` must belong to that dataset.
    NearestSampleFinder(std::shared_ptr<const Run> run, int splitIndex, std::shared_ptr<PreprocessingCache> cache);

    /// The aligned face of `sample`, with the corruption that the split applied to it.
    [[nodiscard]] Image getTestImage(int sample) const;
    [[nodiscard]] Image getTrainingImage(int sample) const;

    /// For each person of the dataset, the training sample nearest to the test sample in the features of the split's
    /// model; -1 for a person without one. A run keeps only its first split's model, so the first call for another
    /// split trains. An external method's test features are not stored, so its preprocessed images are compared.
    [[nodiscard]] Indices findNearestSamples(int testSample) const;

    [[nodiscard]] const Run& getRun() const { return *run_; }
    /// The model of the split. The first call trains it as `findNearestSamples` describes, and reports to `monitor`.
    [[nodiscard]] const Model& getSplitModel(Monitor& monitor = Monitor::silent()) const;
    /// The face that this model received for a test sample, or for the image with index `image` in its gallery.
    [[nodiscard]] AlignedFace getTestFace(int sample) const;
    [[nodiscard]] Image getGalleryImage(int image) const;

private:
    std::shared_ptr<const Run> run_;
    int splitIndex_;
    std::shared_ptr<PreprocessingCache> cache_;
    std::optional<Corruption> testCorruption_;
    std::optional<Corruption> trainingCorruption_;
    std::map<std::string_view, int> trainingSampleByName_;
    mutable std::mutex modelMutex_;
    mutable std::shared_ptr<const Model> splitModel_;
};

} // namespace facefactor
