#pragma once

#include "core/vision/aligned_face.h"
#include "core/vision/face_detector.h"
#include "core/vision/network_files.h"
#include "core/vision/score_prior.h"

#include <string>

namespace facefactor {

/// What identifies an embedding model and gives meaning to its output. A model file stores it.
struct EmbeddingModelSpec {
    /// The name that `findEmbeddingModel` takes, such as "sface".
    std::string id{};
    /// The hash of the weights file.
    std::string sha256{};
    /// The size of the aligned crop, in pixels.
    ImageSize inputSize{};
    /// The length of an embedding.
    int dimension = 0;
    AlignmentTemplate alignment{};
    ScorePrior scorePrior{};
};

/// The files of an embedding model and of its detector.
struct EmbeddingModelSource {
    std::vector<NetworkFile> files;
    /// Their authors and terms, in whole sentences.
    std::string credit;
};

/// A pretrained network that maps a face to a vector: detect, align, embed. Implementations are thread-safe, and load
/// their files on first use. To add one, derive from this class and add a line to embedding_model_list.inc.
class EmbeddingModel {
public:
    /// `title` names it in tables and captions. `detector` must outlive the model.
    EmbeddingModel(std::string title, EmbeddingModelSpec spec, EmbeddingModelSource source,
                   const FaceDetector& detector);
    virtual ~EmbeddingModel() = default;

    [[nodiscard]] const std::string& getTitle() const { return title_; }
    [[nodiscard]] const EmbeddingModelSpec& getSpec() const { return spec_; }
    [[nodiscard]] const EmbeddingModelSource& getSource() const { return source_; }
    [[nodiscard]] const FaceDetector& getDetector() const { return detector_; }
    [[nodiscard]] bool isInstalled() const { return areNetworkFilesInstalled(source_.files); }
    /// Throws an Error that says how to get the files, unless they are installed.
    void requireInstalled() const { requireNetworkFiles(source_.files); }

    /// The aligned crop of each face, in the pixels of the gray image. The largest, most central face comes first.
    [[nodiscard]] std::vector<FaceBox> findFaces(const Photo& photo, FaceSelection selection) const;
    /// The aligned crop of a photo that is one tightly cropped face, whether or not the detector finds it.
    [[nodiscard]] FaceBox alignWholePhoto(const Photo& photo) const;
    /// Crops `box` from the photo's colors and embeds it.
    [[nodiscard]] AlignedFace embedFace(const Photo& photo, const FaceBox& box) const;
    /// The embedding of that crop's mirror image.
    [[nodiscard]] Vector embedMirroredFace(const Photo& photo, const FaceBox& box) const;
    /// For an aligned gray face of any size. A constant image gives zeros, and needs none of the files.
    [[nodiscard]] Vector embedGrayFace(const Image& face) const;

    /// `crop` is an aligned 8-bit BGR image of the spec's `inputSize`. Returns `dimension` values.
    [[nodiscard]] virtual Vector embed(const cv::Mat& crop) const = 0;

    /// Whether averaging the embeddings of perturbed crops improves verification enough to pay for its time.
    [[nodiscard]] virtual bool isSensitiveToAlignment() const { return false; }

    /// The side of the maps that `computeFeatureMaps` returns; 0 if the model exposes none.
    [[nodiscard]] virtual int getFeatureMapSide() const { return 0; }
    /// The non-negative activations of an inner layer for such a crop: channels x positions, row by row.
    [[nodiscard]] virtual Matrix computeFeatureMaps(const cv::Mat& /*crop*/) const { return {}; }

private:
    std::string title_;
    EmbeddingModelSpec spec_;
    EmbeddingModelSource source_;
    const FaceDetector& detector_;
};

/// The built-in embedding models.
const std::vector<const EmbeddingModel*>& getEmbeddingModels();

/// `name` is the id of a built-in model, or an ONNX file as `loadUserNetwork` takes it. Throws an Error for any other.
const EmbeddingModel& findEmbeddingModel(std::string_view name = defaultNetwork);

/// The width of the photo's color image divided by that of its gray image; 1 without a color image.
float computeColorScale(const Photo& photo);

} // namespace facefactor
