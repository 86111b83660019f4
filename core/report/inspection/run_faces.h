#pragma once

#include "core/experiment/run.h"

namespace facefactor {

/// Thumbnail: the copy stored in the model, used if the run has no dataset.
enum class FaceRole { Test, Training, Thumbnail };

/// A face image to which a run's model can be applied.
struct RunFace {
    std::string name;
    /// Empty if the image is unlabeled.
    std::string person;
    std::shared_ptr<const StoredImage> image;
    FaceRole role = FaceRole::Test;
};

/// The name of the person in the gallery image with index `image`; empty if it is unlabeled.
std::string getGalleryPersonName(const Model& model, int image);

/// The first split's test faces, starting at a typical probe, and then its training faces. Without a dataset, the
/// model's thumbnails.
std::vector<RunFace> listRunFaces(const Run& run);

/// The flattened, preprocessed `face`, without corruption.
Vector preprocessRunFace(const Model& model, const RunFace& face);

} // namespace facefactor
