// SFace (Zhong, Deng, Hu, Zhao, Li and Wen, "SFace: Sigmoid-Constrained Hypersphere Loss for Robust Face Recognition",
// IEEE Transactions on Image Processing 30, 2021), as OpenCV Zoo publishes it, with the YuNet-n detector.
#include "core/base/try_invoke.h"
#include "core/vision/embedding_model.h"
#include "core/vision/sface_network.h"
#include "core/vision/yunet_detector.h"

namespace facefactor {

namespace {

constexpr NetworkFile sfaceFile{"face_recognition_sface_2021dec.onnx",
                                "https://github.com/opencv/opencv_zoo/raw/48b10fa505aeb51fbd127fc60a5c660040e823b7/"
                                "models/face_recognition_sface/",
                                "0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79", 38'696'353};

constexpr ScorePrior sfaceScorePrior{
    .nonMatedCosine = 0.0873F,
    .averagingGain = 0.0206F,
    .nearestIntercept = -0.0023,
    .nearestSlope = 0.0834,
    .threshold = {.tailIntercept = -0.1212, .tailSlope = 0.1612, .matedMedian = 0.649, .matedScale = 0.0797},
    .samePersonScore = 0.55F,
    .sameSessionScore = 0.9F,
    // Mated scores among bare, frontal gallery photos say nothing of what a masked or turned probe can afford.
    .maxLookalikeThreshold = 0,
    .duplicateCosine = 0.99F,
    .linkageCosine = 0.425F,
    .quality = QualityPrior{.minNorm = 11.3F, .slope = 0.068F, .cohortWeight = 1},
    .maxThresholdReduction = 0.02F};

const SfaceNetwork& getSfaceNetwork() {
    requireNetworkFiles({&sfaceFile, 1});
    static const std::unique_ptr network = [] {
        auto loaded = tryInvoke([] { return std::make_unique<SfaceNetwork>(getNetworkDirectory() / sfaceFile.name); });
        if (!loaded)
            throwDamagedNetworkFile(sfaceFile);
        return std::move(*loaded);
    }();
    return *network;
}

class SfaceModel final : public EmbeddingModel {
public:
    SfaceModel()
        : EmbeddingModel("Face network (SFace)",
                         {.id = "sface",
                          .sha256 = std::string(sfaceFile.sha256),
                          .inputSize = arcFaceCropSize,
                          .dimension = SfaceNetwork::embeddingLength,
                          .alignment = arcFaceTemplate,
                          .scorePrior = sfaceScorePrior},
                         {.files = {sfaceFile, yunetFile},
                          .credit = "The network, SFace, is by Yaoyao Zhong and others, through OpenCV Zoo, under the "
                                    "Apache licence 2.0; its training data is not stated. The detector, YuNet-n, is by "
                                    "Shiqi Yu and others, under the 3-clause BSD licence."},
                         getYunetDetector()) {}

    [[nodiscard]] Vector embed(const cv::Mat& crop) const override { return getSfaceNetwork().embed(crop); }

    [[nodiscard]] int getFeatureMapSide() const override { return SfaceNetwork::featureMapSide; }

    [[nodiscard]] Matrix computeFeatureMaps(const cv::Mat& crop) const override {
        return getSfaceNetwork().computeFeatureMaps(crop).cwiseMax(0.0F);
    }
};

} // namespace

const EmbeddingModel& getSfaceModel() {
    static const SfaceModel model;
    return model;
}

} // namespace facefactor
