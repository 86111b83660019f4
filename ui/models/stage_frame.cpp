#include "ui/models/stage_frame.h"

#include "core/base/parallel.h"
#include "core/data/image_operations.h"
#include "core/io/images/color_preview.h"
#include "core/io/images/file_identification.h"
#include "core/report/inspection/match_explanation.h"
#include "core/vision/embedding_model.h"
#include "ui/models/photo_identification.h"

#include <algorithm>
#include <ranges>

namespace facefactor {
namespace {

struct StageFrameOptions {
    /// The size of the region that is kept of a photo, in face widths.
    float cropWidth = 1.8F;
    float cropHeight = 2.25F;
    int basisImageCount = 16;
    int neighborThumbnailCount = 5;
    int candidateCount = 4;
};
constexpr StageFrameOptions stageFrameOptions;

QImage renderStagePhoto(const Photo& photo, float scale) {
    const ImageSize size = getImageSize(photo.gray);
    return photo.colors ? toColorQImage(photo.colors, {qRound(scale * size.width), qRound(scale * size.height)})
                        : toQImage(toBytes(photo.gray));
}

StagePhoto cropAroundFace(const Photo& photo, FaceBox face) {
    // A small face is taken from the color image, whose resolution may exceed the gray image's.
    const float scale = std::max(
        1.0F, std::min(maxStagePhotoSide / (stageFrameOptions.cropHeight * face.width), computeColorScale(photo)));
    const QImage image = renderStagePhoto(photo, scale);
    face = scaleBox(face, scale);
    QRectF region(0, 0, stageFrameOptions.cropWidth * face.width, stageFrameOptions.cropHeight * face.width);
    region.moveCenter({face.x, face.y});
    const QRect crop = region.toAlignedRect() & image.rect();
    if (crop.isEmpty())
        return {};
    face.x -= static_cast<float>(crop.x());
    face.y -= static_cast<float>(crop.y());
    return {image.copy(crop), face};
}

QImage getPersonThumbnail(const Model& model, int person) {
    const std::vector<GalleryImage>& images = model.gallery.getImages();
    const auto image = std::ranges::find(images, person, &GalleryImage::person);
    return image == images.end() ? QImage() : toQImage(image->thumbnail);
}

std::vector<StageNeighbor> listStageNeighbors(const Model& model, const Image& input) {
    const LabeledFeatures& gallery = model.gallery.getState().features;
    const Vector probe = model.pipeline.transform(input.reshaped());
    Vector distances = Vector::Constant(gallery.classCount, std::numeric_limits<float>::max());
    for (Index column = 0; column < gallery.features.cols(); ++column) {
        float& distance = distances(gallery.labels[column]);
        distance = std::min(distance, (gallery.features.col(column) - probe).squaredNorm());
    }
    distances /= std::max(distances.maxCoeff(), std::numeric_limits<float>::min());
    std::vector<StageNeighbor> neighbors;
    neighbors.reserve(gallery.classCount);
    for (int person = 0; person < gallery.classCount; ++person)
        neighbors.push_back({person, distances(person)});
    std::ranges::stable_sort(neighbors, {}, &StageNeighbor::distance);
    for (StageNeighbor& neighbor : neighbors | std::views::take(stageFrameOptions.neighborThumbnailCount))
        neighbor.thumbnail = getPersonThumbnail(model, neighbor.person);
    return neighbors;
}

void addFaceRepresentation(StageFrame& frame, const AlignedFace& face) {
    const FittedPipeline& pipeline = frame.model->pipeline;
    const BasisImages& bases = pipeline.getFitResult().bases;
    const Image input = pipeline.getPreprocessor().transform(face);
    if (bases.images.size() == 0 || !pipeline.getExtractor().getTraits().outputsImage) {
        frame.neighbors = listStageNeighbors(*frame.model, input);
        return;
    }
    const std::optional<OcclusionMask>& mask = frame.result.occlusion;
    const Image& encoded = mask && mask->getOccludedFraction() > 0 ? mask->reconstruction : input;
    frame.encoding = encodeFace(bases, encoded.reshaped());
    for (const int basis : frame.encoding.order | std::views::take(stageFrameOptions.basisImageCount))
        frame.topBases.push_back(renderBasisImage(*frame.model, basis));
}

void addCandidateImages(StageFrame& frame, const AlignedFace& face) {
    for (const Candidate& candidate : frame.result.candidates | std::views::take(stageFrameOptions.candidateCount))
        frame.candidates.push_back(
            {getPersonThumbnail(*frame.model, candidate.person), formatPersonName(*frame.model, candidate.person)});
    for (const int image : findBestMatchImages(*frame.model, face, frame.result, 1))
        frame.candidates.front().image = toQImage(frame.model->gallery.getImages()[image].thumbnail);
}

} // namespace

StagePhoto loadStagePhoto(const Model& model, const StageSource& source) {
    const Photo photo = source.read(getPhotoDetail(model, true)).photo;
    std::optional<FaceBox> face = source.face;
    if (const auto faces = face ? std::vector<FaceBox>() : FaceIdentifier(model).locateFaces(photo); !faces.empty())
        face = faces.front();
    const bool isFullImage = face == makeFullImageBox(getImageSize(photo.gray));
    StagePhoto result = face && source.cropsAroundFace && !isFullImage ? cropAroundFace(photo, *face) : StagePhoto{};
    // A fallback would take a crop of its training size for one whole face.
    if (result.image.isNull() || (model.fallback && hasTrainingSize(model.fallback->cropGeometry,
                                                                    {result.image.width(), result.image.height()})))
        result = {renderStagePhoto(photo, 1), face};
    QImage& image = result.image;
    if (const int width = image.width(); std::max(width, image.height()) > maxStagePhotoSide) {
        image = image.scaled(maxStagePhotoSide, maxStagePhotoSide, Qt::KeepAspectRatio, Qt::SmoothTransformation);
        if (result.face)
            result.face = isFullImage ? makeFullImageBox({image.width(), image.height()})
                                      : scaleBox(*result.face, static_cast<float>(image.width()) / width);
    }
    image.convertTo(QImage::Format_RGB32);
    image.convertTo(image.allGray() ? QImage::Format_Grayscale8 : QImage::Format_RGB888);
    return result;
}

StageFrame computeStageFrame(const std::shared_ptr<const Model>& model, const StagePhoto& photo,
                             const PhotoDegradation& degradation, const IdentificationOptions& options) {
    StageFrame frame{.photo = photo};
    if (!photo.face)
        return frame;
    frame.photo.image = degradePhoto(photo.image, *photo.face, degradation);
    const FaceIdentifier identifier(*model, options);
    std::vector faces{
        identifier.extractFace(convertToPhoto(frame.photo.image, getPhotoDetail(*model)).photo, *photo.face)};
    frame.result = std::move(identifier.identify(faces).front());
    frame.model = frame.result.isFromFallback ? model->fallback : model;
    const AlignedFace face = frame.result.isFromFallback ? AlignedFace{faces.front().fallbackImage} : faces.front();
    frame.alignedFace = toQImage(toBytes(face.image));
    // The two tasks write different members of `frame`.
    parallelFor(2,
                [&](Index task) { task == 0 ? addFaceRepresentation(frame, face) : addCandidateImages(frame, face); });
    return frame;
}

QImage renderPartialReconstruction(const StageFrame& frame, int basisCount) {
    const FittedPipeline& pipeline = frame.model->pipeline;
    const BasisEncoding& encoding = frame.encoding;
    const Vector sum = reconstructFace(pipeline.getFitResult().bases, encoding.coefficients,
                                       std::span(encoding.order).first(std::min(basisCount, frame.getBasisCount())));
    const float low = encoding.face.minCoeff();
    const float range = std::max(encoding.face.maxCoeff() - low, std::numeric_limits<float>::min());
    return toQImage(toBytes(reshapeToImage(((sum.array() - low) / range).matrix(), pipeline.getInputSize())));
}

} // namespace facefactor
