#include "core/pipeline/preprocessed_dataset.h"

#include "core/base/parallel.h"
#include "core/linalg/columns.h"
#include "core/linalg/missing_values.h"
#include "core/pipeline/preprocessing/masked_steps.h"

#include <algorithm>
#include <functional>

namespace facefactor {
namespace {

Matrix stackImages(const Indices& samples, Index rowCount, const std::function<Image(int)>& makeImage) {
    Matrix columns = allocateMatrix(rowCount, std::ssize(samples));
    parallelFor(columns.cols(), [&](Index j) {
        const Image image = makeImage(samples[j]);
        std::copy_n(image.data(), rowCount, columns.col(j).data());
    });
    return columns;
}

} // namespace

PreprocessedDataset::PreprocessedDataset(std::shared_ptr<const Dataset> dataset, const std::vector<Step>& steps,
                                         const PreprocessedDataset* faceSource)
    : dataset_(std::move(dataset)), preprocessor_(steps, dataset_->workingSize), faceSource_(faceSource),
      entries_(dataset_->samples.size()) {}

const MainFace& PreprocessedDataset::getMainFace(int sample) const {
    if (faceSource_ != nullptr)
        return faceSource_->getMainFace(sample);
    Entry& entry = entries_[sample];
    const std::scoped_lock lock(entry.faceMutex);
    if (entry.mainFace.face.image.size() == 0)
        entry.mainFace = preprocessor_.getExtractor().extractSampleFace(dataset_->samples[sample]);
    return entry.mainFace;
}

Image PreprocessedDataset::getFaceImage(int sample, const std::optional<Corruption>& corruption) const {
    const StoredImage& stored = *dataset_->samples[sample].image;
    Image image = preprocessor_.detectsFaces() ? Image(getMainFace(sample).face.image)
                  : stored.hasMissingValues()
                      ? resizeMaskedImage(stored.toMaskedImage(), preprocessor_.getFaceSize())
                      : preprocessor_.getExtractor().extractSampleFace(dataset_->samples[sample]).face.image;
    return corruption
               ? applyCorruption(std::move(image), corruption->noise, corruption->random.makeStream("image", sample))
               : image;
}

AlignedFace PreprocessedDataset::getFace(int sample, const std::optional<Corruption>& corruption) const {
    if (preprocessor_.detectsFaces() && !corruption)
        return getMainFace(sample).face;
    return preprocessor_.getExtractor().makeFace(fillWithMean(getFaceImage(sample, corruption)));
}

Matrix PreprocessedDataset::getColumns(const Indices& samples, const std::optional<Corruption>& corruption) const {
    return stackImages(samples, preprocessor_.getOutputSize().getPixelCount(), [&](int sample) {
        if (corruption || preprocessor_.getSteps().empty() || dataset_->samples[sample].image->hasMissingValues())
            return preprocessor_.transform(getFaceImage(sample, corruption));
        Entry& entry = entries_[sample];
        const std::scoped_lock lock(entry.mutex);
        if (entry.preprocessed.size() == 0)
            entry.preprocessed = preprocessor_.transform(getFace(sample));
        return entry.preprocessed;
    });
}

Matrix PreprocessedDataset::computeAugmentedColumns(const Indices& samples, const Augmentation& augmentation,
                                                    int version, const Random& random,
                                                    const std::optional<Corruption>& corruption) const {
    return stackImages(samples, preprocessor_.getOutputSize().getPixelCount(), [&](int sample) {
        return preprocessor_.transform(
            augmentation.makeVersion(getFaceImage(sample, corruption), version, random.makeStream("image", sample)));
    });
}

const PreprocessedDataset& PreprocessingCache::getPreprocessed(const std::vector<Step>& steps) {
    const Strings key = toTexts(steps);
    const std::scoped_lock lock(mutex_);
    if (const auto cached = preprocessed_.find(key); cached != preprocessed_.end())
        return cached->second;
    const PreprocessedDataset* faceSource = nullptr;
    if (const FaceExtractor& extractor = getFaceExtractor(steps); extractor.getTraits().detectsFaces)
        faceSource =
            &faceSources_.try_emplace(extractor.getCacheKey(), dataset_, std::vector{steps.front()}).first->second;
    return preprocessed_.try_emplace(key, dataset_, steps, faceSource).first->second;
}

} // namespace facefactor
