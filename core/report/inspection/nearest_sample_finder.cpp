#include "core/report/inspection/nearest_sample_finder.h"

#include "core/data/image_operations.h"
#include "core/experiment/fallback_probe.h"
#include "core/report/inspection/match_explanation.h"

namespace facefactor {

NearestSampleFinder::NearestSampleFinder(std::shared_ptr<const Run> run, int splitIndex,
                                         std::shared_ptr<PreprocessingCache> cache)
    : run_(std::move(run)), splitIndex_(splitIndex), cache_(std::move(cache)),
      testCorruption_(makeTestCorruption(run_->protocol, run_->pipeline.seed, splitIndex)),
      trainingCorruption_(makeTrainingCorruption(run_->protocol, run_->pipeline.seed, splitIndex)) {
    for (const int sample : run_->splits[splitIndex].split.train)
        trainingSampleByName_.emplace(run_->dataset->samples[sample].name, sample);
}

Image NearestSampleFinder::getTestImage(int sample) const {
    return cache_->getPreprocessed(run_->model->pipeline.getSpec().steps).getFaceImage(sample, testCorruption_);
}

Image NearestSampleFinder::getTrainingImage(int sample) const {
    return cache_->getPreprocessed(run_->model->pipeline.getSpec().steps).getFaceImage(sample, trainingCorruption_);
}

const Model& NearestSampleFinder::getSplitModel(Monitor& monitor) const {
    const std::scoped_lock lock(modelMutex_);
    if (splitModel_)
        return *splitModel_;
    const PipelineConfig& fitted = run_->model->pipeline.getConfig();
    const bool canTransform = run_->model->pipeline.canTransform();
    if (splitIndex_ == 0 && canTransform) {
        splitModel_ = run_->model;
    } else {
        const PipelineConfig pipeline =
            canTransform ? run_->pipeline : PipelineConfig{.method = "none", .preprocess = fitted.preprocess};
        splitModel_ = std::make_shared<const Model>(
            planAndTrainModel(*cache_, run_->splits[splitIndex_].split.train, pipeline, monitor,
                              {.corruption = trainingCorruption_, .isKept = false}));
    }
    return *splitModel_;
}

AlignedFace NearestSampleFinder::getTestFace(int sample) const {
    const Model& model = getSplitModel();
    if (model.fallback)
        return makeFallbackProbe(model, *cache_, sample, testCorruption_);
    const PreprocessedDataset& inputs = cache_->getPreprocessed(model.pipeline.getSpec().steps);
    // getFace() would replace the missing pixels, which the model fills in itself.
    Image image = inputs.getFaceImage(sample, testCorruption_);
    return hasMissingValues(image) ? AlignedFace{std::move(image)} : inputs.getFace(sample, testCorruption_);
}

Image NearestSampleFinder::getGalleryImage(int image) const {
    const Model& model = getSplitModel();
    const auto found = trainingSampleByName_.find(model.gallery.getImages()[image].name);
    if (found == trainingSampleByName_.end())
        return model.gallery.getImages()[image].thumbnail.cast<float>() / 255;
    return cache_->getPreprocessed(model.pipeline.getSpec().steps).getFaceImage(found->second, trainingCorruption_);
}

Indices NearestSampleFinder::findNearestSamples(int testSample) const {
    const Model& model = getSplitModel();
    const PreprocessedDataset& inputs = cache_->getPreprocessed(model.pipeline.getSpec().steps);
    const Image input =
        reshapeToImage(inputs.getColumns({testSample}, testCorruption_).col(0), model.pipeline.getInputSize());
    const auto occlusion = model.gallery.getState().coder
                               ? std::optional(detectOcclusion(model.gallery.getState().coder->detector, input))
                               : std::nullopt;
    Indices nearestSamples(run_->dataset->people.size(), -1);
    for (const int image : findNearestGalleryImages(model, input, std::ssize(model.gallery.getImages()), occlusion,
                                                    inputs.getFaceImage(testSample, testCorruption_))) {
        const auto found = trainingSampleByName_.find(model.gallery.getImages()[image].name);
        const int person =
            found == trainingSampleByName_.end() ? unlabeled : run_->dataset->samples[found->second].person;
        if (person != unlabeled && nearestSamples[person] < 0)
            nearestSamples[person] = found->second;
    }
    return nearestSamples;
}

} // namespace facefactor
