#pragma once

#include "core/biometrics/face_identifier.h"
#include "core/io/images/image_reader.h"
#include "core/report/inspection/reconstruction.h"
#include "ui/models/photo_degradation.h"
#include "ui/style/images.h"

namespace facefactor {

/// The longest side of a photo on the stage, in pixels. It bounds the time of a frame.
inline constexpr int maxStagePhotoSide = 560;

struct StageSource {
    /// Called in a worker thread.
    std::function<DecodedPhoto(PhotoDetail)> read;
    /// In the pixels of the gray image; unset for the main face.
    std::optional<FaceBox> face{};
    /// False for a camera frame, since that crop would jitter between frames.
    bool cropsAroundFace = true;
};

/// A photo before degradation. Its sides are at most `maxStagePhotoSide`.
struct StagePhoto {
    /// Grayscale8 or RGB888.
    QImage image{};
    /// Unset if no face was found.
    std::optional<FaceBox> face{};
};

struct StageNeighbor {
    int person;
    /// The squared distance from the probe's features to the person's nearest, relative to the farthest person's.
    float distance;
    /// Null for all but the nearest few people.
    QImage thumbnail{};
};

/// Everything that the stage shows for one degraded photo.
struct StageFrame {
    /// The degraded photo.
    StagePhoto photo{};
    /// The remaining members are set only if the photo has a face.
    QImage alignedFace{};
    IdentificationResult result{};
    /// The model that answered, which is the fallback if `result.isFromFallback`.
    std::shared_ptr<const Model> model{};
    /// Its `order` is empty unless the model has basis images of faces.
    BasisEncoding encoding{};
    /// The first bases of `encoding.order`.
    std::vector<QImage> topBases{};
    /// Without basis images: the gallery's people, nearest first.
    std::vector<StageNeighbor> neighbors{};
    /// An image and the name of each of the first candidates.
    std::vector<CaptionedImage> candidates{};

    [[nodiscard]] int getBasisCount() const { return static_cast<int>(encoding.order.size()); }
};

/// Reads the photo and locates its face.
StagePhoto loadStagePhoto(const Model& model, const StageSource& source);

/// Degrades `photo`, then extracts and identifies its face. The face's box remains that of the clean photo.
StageFrame computeStageFrame(const std::shared_ptr<const Model>& model, const StagePhoto& photo,
                             const PhotoDegradation& degradation, const IdentificationOptions& options = {});

/// The sum of the `basisCount` bases that weigh most, on the gray scale of the encoded face.
QImage renderPartialReconstruction(const StageFrame& frame, int basisCount);

} // namespace facefactor
