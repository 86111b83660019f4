#pragma once

#include "core/data/dataset.h"
#include "core/vision/aligned_face.h"

namespace facefactor {

class EmbeddingModel;

/// What callers may rely on. The defaults describe resizing the whole image.
struct FaceExtractorTraits {
    bool detectsFaces = false;
    /// It reads the photo's color image, at full resolution.
    bool usesColor = false;
    /// Its features are the pixels of the face.
    bool outputsImage = true;
    /// Its features have both signs, whatever the input's values.
    bool outputsNegatives = false;
    /// Its features separate people without training: they suit ordinary photos and a gallery of one person, and are
    /// meaningless for anything but a detected face.
    bool isPretrained = false;
    /// Names its features in titles, such as "Face network (dlib)"; empty for pixels.
    std::string featureTitle{};
};

struct MainFace {
    /// The whole image if no face was detected.
    AlignedFace face{};
    /// The number of detected faces that are at least three quarters as wide as the main one.
    int largeFaceCount = 0;
};

/// The first stage of preprocessing: from a photo of any size to a face of a fixed size, and from that face to the
/// features that later steps receive. This base class resizes the whole image. It is thread-safe.
class FaceExtractor {
public:
    /// `getCacheKey` is equal for extractors that return the same faces, whatever their features.
    explicit FaceExtractor(ImageSize faceSize, FaceExtractorTraits traits = {}, std::string cacheKey = {})
        : faceSize_(faceSize), traits_(std::move(traits)), cacheKey_(std::move(cacheKey)) {}
    virtual ~FaceExtractor() = default;

    [[nodiscard]] ImageSize getFaceSize() const { return faceSize_; }
    [[nodiscard]] const FaceExtractorTraits& getTraits() const { return traits_; }
    [[nodiscard]] const std::string& getCacheKey() const { return cacheKey_; }
    /// The model that fills `AlignedFace::embedding`; null if none does.
    [[nodiscard]] virtual const EmbeddingModel* getEmbeddingModel() const { return nullptr; }
    /// Throws an Error that says how to get a file that the extractor needs, if one is missing.
    virtual void requireInstalled() const {}

    /// The crop of every detected face, the main one first.
    [[nodiscard]] virtual std::vector<FaceBox> findFaces(const Photo& /*photo*/) const { return {}; }
    /// Crops `box`, in the pixels of `photo.gray`, to `getFaceSize()`.
    [[nodiscard]] virtual AlignedFace extractFace(const Photo& photo, const FaceBox& box) const;
    /// The face that stands for a training or test image.
    [[nodiscard]] virtual MainFace extractMainFace(const Photo& photo) const;
    /// The same for a sample, whose colors are read only if they are used.
    [[nodiscard]] MainFace extractSampleFace(const Sample& sample) const;
    /// For a face of `getFaceSize()` that did not come from a photo, such as a corrupted one.
    [[nodiscard]] virtual AlignedFace makeFace(Image image) const { return {std::move(image)}; }
    /// The input of the next step. An embedding that `face` lacks is computed if it is needed.
    [[nodiscard]] virtual Image computeFeatures(AlignedFace face) const { return std::move(face.image); }

protected:
    /// `MainFace::largeFaceCount` for boxes whose first is the main face.
    static int countLargeFaces(const std::vector<FaceBox>& faces);

private:
    ImageSize faceSize_;
    FaceExtractorTraits traits_;
    std::string cacheKey_;
};

} // namespace facefactor
