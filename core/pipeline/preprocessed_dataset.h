#pragma once

#include "core/data/corruption.h"
#include "core/data/dataset.h"
#include "core/pipeline/preprocessing/augmentation.h"
#include "core/pipeline/preprocessing/preprocessor.h"

#include <map>
#include <memory>
#include <mutex>

namespace facefactor {

/// Noise for a set of samples. Each sample's noise depends only on `random` and the sample's index.
struct Corruption {
    CorruptionSpec noise;
    Random random;
};

/// A dataset seen through a preprocessor. Each clean sample is preprocessed once, however many splits and methods use
/// it, which leaks nothing because no step learns. It is thread-safe.
class PreprocessedDataset {
public:
    /// `faceSource`, if not null, has an extractor with the same cache key, and extracts the faces for both.
    PreprocessedDataset(std::shared_ptr<const Dataset> dataset, const std::vector<Step>& steps,
                        const PreprocessedDataset* faceSource = nullptr);

    [[nodiscard]] const Dataset& getDataset() const { return *dataset_; }
    [[nodiscard]] const Preprocessor& getPreprocessor() const { return preprocessor_; }

    /// The sample's extracted face, with the corruption if there is one. A missing pixel is NaN.
    [[nodiscard]] Image getFaceImage(int sample, const std::optional<Corruption>& corruption = {}) const;
    /// The same with any embedding: of the colors if the face is clean, else of the corrupted gray values. A missing
    /// pixel is the mean of the others.
    [[nodiscard]] AlignedFace getFace(int sample, const std::optional<Corruption>& corruption = {}) const;
    /// What the extractor found in the sample. It is cached, so use it only if the extractor detects faces.
    [[nodiscard]] const MainFace& getMainFace(int sample) const;
    /// The preprocessed samples: features x samples.
    [[nodiscard]] Matrix getColumns(const Indices& samples, const std::optional<Corruption>& corruption = {}) const;
    /// The same for one `version` of the augmentation.
    [[nodiscard]] Matrix computeAugmentedColumns(const Indices& samples, const Augmentation& augmentation, int version,
                                                 const Random& random,
                                                 const std::optional<Corruption>& corruption = {}) const;

private:
    struct Entry {
        std::mutex mutex;
        Image preprocessed;
        std::mutex faceMutex;
        MainFace mainFace;
    };

    std::shared_ptr<const Dataset> dataset_;
    Preprocessor preprocessor_;
    const PreprocessedDataset* faceSource_;
    mutable std::vector<Entry> entries_;
};

/// Keeps one preprocessed view of a dataset for each list of steps. It is thread-safe.
class PreprocessingCache {
public:
    explicit PreprocessingCache(std::shared_ptr<const Dataset> dataset) : dataset_(std::move(dataset)) {}

    [[nodiscard]] const std::shared_ptr<const Dataset>& getDataset() const { return dataset_; }
    const PreprocessedDataset& getPreprocessed(const std::vector<Step>& steps);

private:
    std::shared_ptr<const Dataset> dataset_;
    std::mutex mutex_;
    std::map<Strings, PreprocessedDataset> preprocessed_;
    /// By FaceExtractor::getCacheKey().
    std::map<std::string, PreprocessedDataset> faceSources_;
};

} // namespace facefactor
