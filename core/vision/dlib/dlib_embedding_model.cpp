// Davis King's face network for dlib, with his five-point landmarks and the YuNet detector.
#include "core/vision/color_image.h"
#include "core/vision/dlib/dlib_files.h"
#include "core/vision/dlib/multiscale_detector.h"
#include "core/vision/dlib/resnet.h"
#include "core/vision/dlib/shape_predictor.h"
#include "core/vision/embedding_model.h"

#include <opencv2/core.hpp>

namespace facefactor {
namespace {

constexpr ScorePrior dlibScorePrior{
    .nonMatedCosine = 0.8431F,
    .averagingGain = 0.0137F,
    .nearestIntercept = -0.0212,
    .nearestSlope = 0.1603,
    .threshold = {.tailIntercept = 0.0320, .tailSlope = 0.1926, .matedMedian = 0.7308, .matedScale = 0.0637},
    .samePersonScore = 0.72F,
    .sameSessionScore = 0.92F,
    .maxLookalikeThreshold = 0.66F,
    .duplicateCosine = 0.998F,
    .linkageCosine = 0.931F};

class DlibEmbeddingModel final : public EmbeddingModel {
public:
    DlibEmbeddingModel()
        : EmbeddingModel("Face network (dlib)",
                         {.id = "dlib",
                          .sha256 = std::string(embeddingFile.sha256),
                          .inputSize = {chipSide, chipSide},
                          .dimension = embeddingLength,
                          .alignment = dlibAlignmentTemplate,
                          .scorePrior = dlibScorePrior},
                         {.files = {embeddingFile, landmarkFile, detectorFile},
                          .credit = "The network and the landmarks are by Davis King, who put them in the public "
                                    "domain. The detector, YuNet, is by Shiqi Yu and others, under the MIT licence."},
                         getMultiscaleDetector()) {}

    [[nodiscard]] Vector embed(const cv::Mat& crop) const override { return computeResnetEmbedding(crop); }
    [[nodiscard]] bool isSensitiveToAlignment() const override { return true; }
    [[nodiscard]] int getFeatureMapSide() const override { return resnetMapSide; }
    [[nodiscard]] Matrix computeFeatureMaps(const cv::Mat& crop) const override {
        return computeResnetFeatureMaps(crop);
    }
};

} // namespace

const EmbeddingModel& getDlibEmbeddingModel() {
    static const DlibEmbeddingModel model;
    return model;
}

} // namespace facefactor
