#include "core/report/inspection/match_explanation.h"

#include "core/biometrics/scoring.h"
#include "core/estimators/classifiers/similarity.h"
#include "core/estimators/metrics/identification.h"

#include <algorithm>

namespace facefactor {

Indices rankGalleryImages(const Model& model, const Matrix& galleryFeatures, const Vector& probe) {
    const Parameters& parameters = model.pipeline.getSpec().parameters;
    const Vector similarities = parameters.contains(setting::metric.key)
                                    ? Vector(computeSimilarities(parameters, galleryFeatures, probe))
                                    : Vector(-(galleryFeatures.colwise() - probe).colwise().squaredNorm());
    Indices images;
    std::vector<bool> isListed(model.gallery.getImages().size());
    for (const int column : findTopIndices(similarities, similarities.size())) {
        if (const int image = model.gallery.getState().imageOfColumn[column]; !isListed[image]) {
            isListed[image] = true;
            images.push_back(image);
        }
    }
    return images;
}

Indices findNearestGalleryImages(const Model& model, const Image& input, Index count,
                                 const std::optional<OcclusionMask>& occlusion, const Image& alignedFace) {
    const FaceGallery::State& gallery = model.gallery.getState();
    Indices images;
    if (gallery.coder && occlusion && occlusion->getOccludedFraction() > 0) {
        const VisibleFeatures features = computeVisibleFeatures(*gallery.coder, input, occlusion->visible);
        images = rankGalleryImages(model, features.gallery, features.probe);
    } else if (gallery.descriptors && alignedFace.size() > 0) {
        const Matrix descriptor = applySteps(model.pipeline.getSpec().descriptor, alignedFace).reshaped();
        images = rankGalleryImages(model, gallery.descriptors->gallery.features,
                                   reduceDescriptors(*gallery.descriptors, descriptor));
    } else {
        images = rankGalleryImages(model, gallery.features.features, model.pipeline.transform(input.reshaped()));
    }
    images.resize(std::min(std::ssize(images), count));
    return images;
}

Indices findBestMatchImages(const Model& model, const AlignedFace& face, const IdentificationResult& identification,
                            Index count) {
    const std::vector<GalleryImage>& galleryImages = model.gallery.getImages();
    const Indices nearest = findNearestGalleryImages(model, model.pipeline.getPreprocessor().transform(face),
                                                     std::ssize(galleryImages), identification.occlusion, face.image);
    Indices images;
    for (const Candidate& candidate : identification.candidates) {
        for (const int image : nearest) {
            if (std::ssize(images) >= count)
                return images;
            if (galleryImages[image].person == candidate.person)
                images.push_back(image);
        }
    }
    return images;
}

Image computeOcclusionSensitivity(const Model& model, const Image& alignedFace, int person) {
    constexpr Index gridSize = 6;
    const auto occludeCell = [&](Index cell) {
        const auto makeCellRange = [](Index index, Index extent) {
            return Eigen::seq(index * extent / gridSize, (index + 1) * extent / gridSize - 1);
        };
        Image occluded = alignedFace;
        if (cell < gridSize * gridSize)
            occluded(makeCellRange(cell % gridSize, alignedFace.rows()),
                     makeCellRange(cell / gridSize, alignedFace.cols()))
                .setConstant(alignedFace.mean());
        return occluded;
    };
    const Vector scores = scoreWithoutOcclusionHandling(model, gridSize * gridSize + 1, occludeCell).row(person);
    const Vector scoreDrops = (scores(gridSize * gridSize) - scores.head(gridSize * gridSize).array()).max(0.0F);
    return scoreDrops.reshaped(gridSize, gridSize) / std::max(scoreDrops.maxCoeff(), 1e-20F);
}

} // namespace facefactor
