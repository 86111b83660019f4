// Deep feature factorization (Collins, Achanta and Suesstrunk, ECCV 2018): the feature maps of several faces form one
// non-negative matrix of channels x positions. Each basis of its NMF is a part, and its codes locate that part.
#include "core/report/inspection/feature_map_parts.h"

#include "core/base/parallel.h"
#include "core/data/image_operations.h"
#include "core/estimators/metrics/identification.h"
#include "core/experiment/planning/pipeline_parser.h"
#include "core/vision/color_image.h"
#include "core/vision/embedding_model.h"

#include <opencv2/core/mat.hpp>

#include <algorithm>
#include <set>

namespace facefactor {

bool hasFeatureMaps(const Model& model) {
    const FaceExtractor& extractor = model.pipeline.getExtractor();
    return !extractor.getTraits().outputsImage && extractor.getEmbeddingModel()->getFeatureMapSide() > 0;
}

FeatureMapParts factorizeFeatureMaps(const Model& model) {
    constexpr std::size_t maxFaceCount = 40;
    const EmbeddingModel& network = *model.pipeline.getExtractor().getEmbeddingModel();
    network.requireInstalled();
    const int mapSide = network.getFeatureMapSide();
    const Index positionCount = Index{mapSide} * mapSide;
    FeatureMapParts parts;
    // The first round takes one image per person.
    std::set<int> seenPeople;
    for (const bool isFirstRound : {true, false}) {
        for (int i = 0; i < std::ssize(model.gallery.getImages()) && parts.images.size() < maxFaceCount; ++i) {
            if (model.gallery.getImages()[i].thumbnail.size() > 0 && !std::ranges::contains(parts.images, i) &&
                (seenPeople.insert(model.gallery.getImages()[i].person).second || !isFirstRound))
                parts.images.push_back(i);
        }
    }
    if (parts.images.empty())
        return parts;

    std::vector<Matrix> featureMaps(parts.images.size());
    parallelFor(std::ssize(featureMaps), [&](Index i) {
        const Image face =
            restoreFace(model.gallery.getImages()[parts.images[i]].thumbnail, network.getSpec().inputSize);
        featureMaps[i] = network.computeFeatureMaps(toColorImage(face));
    });
    const auto channels = static_cast<int>(featureMaps.front().rows());
    const Index columns = positionCount * std::ssize(featureMaps);
    TrainingSet set{Preprocessor({}, {1, channels}), Matrix(channels, columns), {}, {}, Vector::Ones(columns)};
    for (Index i = 0; i < std::ssize(featureMaps); ++i)
        set.x.middleCols(i * positionCount, positionCount) = featureMaps[i];
    // A channel's mean activation carries no spatial information.
    set.x = (set.x.colwise() - Vector(set.x.rowwise().mean())).cwiseMax(0.0F);

    const PipelineSpec nmf = parsePipeline({"nmf", {{"rank", std::to_string(FeatureMapParts::partCount)}}});
    Matrix codes = fitModel(nmf, set, Random(1), Monitor::silent()).pipeline.getFitResult().codes;
    // Each part's mean is removed too; otherwise the broadest part would hide the others.
    codes = (codes.colwise() - Vector(codes.rowwise().mean())).cwiseMax(0.0F);
    codes.array().colwise() /= 4 * codes.array().square().rowwise().mean().sqrt().max(1e-12F).eval();
    const Vector rowOfColumn = Vector::NullaryExpr(columns, [&](Index j) {
        const Index row = j % positionCount / mapSide;
        return static_cast<float>(row);
    });
    const Vector verticalCentroids = (codes * rowOfColumn).array() / codes.rowwise().sum().array().max(1e-12F);
    for (Index i = 0; i < std::ssize(featureMaps); ++i) {
        std::vector<Image>& maps = parts.maps.emplace_back();
        for (const int part : findTopIndices(-verticalCentroids, FeatureMapParts::partCount))
            maps.emplace_back(Vector(codes.row(part).segment(i * positionCount, positionCount))
                                  .reshaped(mapSide, mapSide)
                                  .transpose());
    }
    return parts;
}

} // namespace facefactor
